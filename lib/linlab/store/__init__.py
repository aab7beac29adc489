"""Records, and the files that hold them: archives, CSV tables and their paths."""
