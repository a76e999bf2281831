"""Files that hold several modules: listing them, and choosing among them."""
