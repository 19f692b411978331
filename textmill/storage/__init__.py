"""Local and gs:// paths."""
