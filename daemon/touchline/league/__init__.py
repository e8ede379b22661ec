"""Many games: who meets whom, where they play, the store, and what the results say."""
