"""What the report says, one subject to a module."""
