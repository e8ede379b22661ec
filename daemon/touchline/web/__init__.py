"""The web page: standings, live games, replays, and play against a bot."""
