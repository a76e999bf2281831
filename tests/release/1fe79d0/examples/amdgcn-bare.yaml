abidsl: 1
name: amdgcn-bare
extends: amdgcn
doc: AMD GCN GPUs with no system in the triple, under a runtime that appends one word.
evidence: compiler

triple: amdgcn--

placement:
  header:
    doc: llc leaves nine words before the arguments.
    size: 36

implicit_arguments:
  align: 4
  size: 4
  fields:
    grid_dimension: {offset: 0, type: u32, value: dimensions}

examples:
  - name: shifted-past-the-header
    source: llc 22
    parameters: [i8, i64]
    offsets: [36, 44]
    implicit: {grid_dimension: 52}
