abidsl: 1
name: openmp-amdhsa
extends: amdhsa-v6
doc: OpenMP target regions that clang 19 to 22 compiles for AMD GPUs. It puts a pointer first in each.
evidence: compiler

arguments:
  - name: no-environment
    before: pipe
    when: {position: 0, not: {pointer_to: [generic, global]}}
    then: {refuse: "clang 19 to 22 pass dyn_ptr here"}
  - name: environment
    after: no-environment
    doc: The address of the launch's environment, which the OpenMP runtime fills.
    when: {position: 0}
    then: {kind: implicit, name: dyn_ptr}

examples:
  - name: a-count-and-an-array
    doc: A scalar is passed in 64 bits, whatever its type.
    parameters: [ptr, i64, ptr]
    offsets: [8, 16]
    implicit: {dyn_ptr: 0}
