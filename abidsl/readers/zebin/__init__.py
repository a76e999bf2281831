"""Intel zebins."""
