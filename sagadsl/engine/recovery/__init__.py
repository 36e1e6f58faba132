"""Taking up one stored transaction: loading it, and then finishing, resuming or only checking it."""
