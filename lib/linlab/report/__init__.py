"""The report stage. Python turns the tables into sentences; the .typ files set them in type."""
