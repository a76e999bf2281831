"""From a spec to a small program that holds all its rules. Every language prints that program."""
