"""What holds for the whole process: its settings, and the store that it uses by default."""
