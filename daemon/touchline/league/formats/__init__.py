"""Who meets whom. A format gives meetings, and hears their results."""
