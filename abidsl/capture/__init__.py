"""Captured buffers, for `abidsl decode`."""
