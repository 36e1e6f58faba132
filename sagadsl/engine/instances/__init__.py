"""The attributes of the sagas in a transaction, recorded so that each undo gets the right ones."""
