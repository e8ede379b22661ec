"""A bot's side of a league's port: `connect` and `join`."""
