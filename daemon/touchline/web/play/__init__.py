"""Playing on the page: against a bot, or against a friend who is invited by a link."""
