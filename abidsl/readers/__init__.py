"""From a file or bytes to its kernels."""
