"""What a stored league has to tell, for the terminal and the page alike."""
