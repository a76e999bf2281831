abidsl: 1
name: triton-cuda
extends: triton-cuda
doc: The installed layer of this name, for a project whose kernels all come from Triton 3.5 or later.
evidence: compiler

versions:
  known: ["3.5", "3.6", "3.7", "3.8", "3.9"]
