"""How the sample bots play Belt."""
