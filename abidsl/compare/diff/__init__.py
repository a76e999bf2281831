"""What changed between two specs, or two builds of the same kernels, and whom it breaks."""
