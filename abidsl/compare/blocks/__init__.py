"""`verify` and `conform` for targets whose kernels take blocks."""
