# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: openmp-cuda
extends: nvptx-cuda
doc: OpenMP target regions that clang compiles for NVIDIA GPUs. It adds a pointer to each.
evidence: compiler
source: clang 19, 22 and 23, -fopenmp --offload-device-only

versions:
  of: clang
  known: ["19", "20", "21", "22", "23"]
  writes_files: true

arguments:
  - name: no-environment
    before: annotated-sampler
    until: "22"
    when: {position: 0, not: {pointer_to: [generic, global]}}
    then: {refuse: "clang 19 to 22 pass dyn_ptr here"}
  - name: environment
    after: no-environment
    doc: The address of the launch's environment, which the OpenMP runtime fills.
    until: "22"
    when: {position: 0}
    then: {kind: implicit, name: dyn_ptr}
  - name: no-last-environment
    after: environment
    since: "23"
    when: {position: -1, not: {pointer_to: [generic, global]}}
    then: {refuse: "clang 23 passes dyn_ptr here"}
  - name: last-environment
    after: no-last-environment
    doc: The address of the launch's environment, which the OpenMP runtime fills.
    since: "23"
    when: {position: -1}
    then: {kind: implicit, name: dyn_ptr}

examples:
  - name: a-count-and-an-array
    doc: A scalar is passed in 64 bits, whatever its type.
    until: "22"
    parameters: [ptr, i64, ptr]
    offsets: [8, 16]
    implicit: {dyn_ptr: 0}
  - name: the-pointer-comes-last
    since: "23"
    parameters: [i64, ptr, ptr]
    offsets: [0, 8]
    implicit: {dyn_ptr: 16}
