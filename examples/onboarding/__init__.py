"""A flow that provisions a tenant, and outlives kills and deploys."""
