"""From the model of a spec to files. Each folder here is a back end; registry.py lists them."""
