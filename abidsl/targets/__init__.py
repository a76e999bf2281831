"""Finding a target, and running its generated Python."""
