"""The durable record: one small interface, two databases, and the codec for values."""
