"""A block or a savepoint: the way of a step through it, and what happens when it is left."""
