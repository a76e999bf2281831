"""The files that Triton keeps in its cache for each compiled kernel."""
