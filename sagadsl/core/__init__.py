"""The rules of a saga, with no I/O but sleep."""
