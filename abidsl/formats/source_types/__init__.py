"""Where a file keeps its kernels' source types. Nothing is read until `Kernel.typed` asks."""
