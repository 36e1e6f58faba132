"""The rules of an operator's actions: from a history and a request to events, or to a refusal."""
