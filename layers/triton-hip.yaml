# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: triton-hip
extends: amdhsa-v5
doc: Kernels that Triton compiles for AMD GPUs. It appends up to two pointers to each.
evidence: compiler
source: triton/backends/amd/driver.py and driver.c (Triton 3.1 to 3.9)

versions:
  of: Triton
  known: ["3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7", "3.8", "3.9"]
  writes_files: true

arguments:
  - name: no-scratch
    before: pipe
    since: "3.5"
    when: {position: [-2, -1], not: {pointer_to: [generic, global]}}
    then: {refuse: "Triton 3.5 and later pass a scratch pointer here"}
  - name: global-scratch
    after: no-scratch
    doc: >-
      Memory that the kernel uses for itself. It may be null where the compiled kernel's
      `global_scratch_size` is 0.
    since: "3.5"
    when: {position: -2}
    then: {kind: implicit, name: global_scratch}
  - name: profile-scratch
    after: global-scratch
    doc: Memory for a profiler's records. It may be null where `profile_scratch_size` is 0.
    since: "3.5"
    when: {position: -1}
    then: {kind: implicit, name: profile_scratch}
  - name: no-single-scratch
    after: profile-scratch
    since: "3.3"
    until: "3.4"
    when: {position: -1, not: {pointer_to: [generic, global]}}
    then: {refuse: "Triton 3.3 and 3.4 pass a scratch pointer here"}
  - name: single-scratch
    after: no-single-scratch
    doc: Memory that the kernel uses for itself. These versions have no pointer for a profiler.
    since: "3.3"
    until: "3.4"
    when: {position: -1}
    then: {kind: implicit, name: global_scratch}

examples:
  - name: a-pointer-and-a-count
    since: "3.5"
    parameters: [ptr addrspace(1), i32, ptr addrspace(1), ptr addrspace(1)]
    function_attributes: [amdgpu-no-implicitarg-ptr]
    offsets: [0, 8]
    implicit: {global_scratch: 16, profile_scratch: 24}
    size: 32
  - name: one-scratch-pointer
    since: "3.3"
    until: "3.4"
    parameters: [i32, ptr addrspace(1), ptr addrspace(1)]
    function_attributes: [amdgpu-no-implicitarg-ptr]
    offsets: [0, 8]
    implicit: {global_scratch: 16, profile_scratch: null}
    size: 24
