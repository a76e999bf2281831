abidsl: 1
name: amdpal
extends: amdgcn
doc: Kernels for AMD's Platform Abstraction Library. Shaders take their arguments in registers instead.
evidence: compiler

triple: amdgcn-amd-amdpal

examples:
  - name: from-the-first-byte
    source: llc 22
    parameters: [i8, i64]
    offsets: [0, 8]
