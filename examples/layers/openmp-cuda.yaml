abidsl: 1
name: openmp-cuda
extends: openmp-cuda
doc: The installed layer of this name, ready for rules of your own.
evidence: compiler
