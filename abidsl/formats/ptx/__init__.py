"""PTX, NVIDIA's assembly language."""
