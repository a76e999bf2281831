abidsl: 1
name: openmp-amdhsa
extends: openmp-amdhsa
doc: The installed layer of this name, ready for rules of your own.
evidence: compiler
