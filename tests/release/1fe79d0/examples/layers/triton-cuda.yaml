abidsl: 1
name: triton-cuda
extends: nvptx-cuda
doc: Kernels that Triton 3.5 or later compiles for NVIDIA GPUs. It appends two pointers to each.
evidence: compiler
source: triton/backends/nvidia/driver.c (Triton 3.9)

arguments:
  - name: no-scratch
    before: annotated-sampler
    when: {position: [-2, -1], not: {pointer_to: [generic, global]}}
    then: {refuse: "Triton 3.5 and later pass a scratch pointer here"}
  - name: global-scratch
    after: no-scratch
    doc: >-
      Memory that the kernel uses for itself. It may be null where the compiled kernel's
      `global_scratch_size` is 0.
    when: {position: -2}
    then: {kind: implicit, name: global_scratch}
  - name: profile-scratch
    after: global-scratch
    doc: Memory for a profiler's records. It may be null where `profile_scratch_size` is 0.
    when: {position: -1}
    then: {kind: implicit, name: profile_scratch}

examples:
  - name: a-pointer-and-a-count
    parameters: [ptr addrspace(1), i32, ptr addrspace(1), ptr addrspace(1)]
    cpu: sm_80
    offsets: [0, 8]
    implicit: {global_scratch: 16, profile_scratch: 24}
    size: 32
