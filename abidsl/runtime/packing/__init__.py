"""A kernel's pack plan: making it, running it, reading a buffer back and checking host types."""
