"""What a user asks for: league files, flags, openings and submissions."""
