"""What a caller asks for: to open, run, submit or repeat a transaction, or to send it a message."""
