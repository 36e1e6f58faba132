"""The one boundary that every stored value crosses."""
