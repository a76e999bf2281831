"""From YAML to the frozen model of a spec."""
