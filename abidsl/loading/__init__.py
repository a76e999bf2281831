"""Joining a reader's facts, a target, its layers and source types into kernels."""
