"""Random kernels, put to a spec and to the real compiler."""
