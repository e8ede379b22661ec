"""A bot as the referee talks to it: its settings, clock, link and log, the pool, and the lobby."""
