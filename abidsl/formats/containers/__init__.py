"""Files that hold several modules: listing them, choosing some, and reading those as one."""
