"""Starting, watching, confining and ending a program. Nothing here knows of bots."""
