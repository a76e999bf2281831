"""The kernels of one file, and finding them by name."""
