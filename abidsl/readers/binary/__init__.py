"""What compilers wrote into their output: kernels' layouts, and variables' bytes."""
