"""From a target's rules to each argument's kind, size and offset."""
