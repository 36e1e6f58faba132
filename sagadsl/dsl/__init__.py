"""What users write: `@step`, `@saga` and the class that they make."""
