"""From the model of a spec to files: views, rendering and the writer."""
