"""Finding data files, opening them, and the limits on their size."""
