"""Comparing layouts: with a compiler's, and with each other."""
