"""NVIDIA cubins. The format is unpublished: this was learnt by varying ptxas's input."""
