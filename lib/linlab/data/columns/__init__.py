"""What each column is for: the label, the roles of the others, and their encoding as numbers."""
