abidsl: 1
name: pocl-argbuffer
extends: pocl-device
doc: >-
  PoCL's launcher `<kernel>_workgroup_argbuffer` for a 32-bit device that allocates its own local
  blocks. A driver asks for it with `arg_buffer_launcher` and `device_alloca_locals`.
evidence: compiler
source: lib/llvmopencl/Workgroup.cc (pocl/pocl), and that pass in PoCL 3.1

triple: riscv32-unknown-elf
data_layout: e-m:e-p:32:32-i64:64-n32-S128

arguments:
  - name: local-pointer
    doc: The slot holds the size of the block, which the launcher aligns to 128.
    when: {type: pointer, any: [{source_space: 3}, {qualifier: local_variable}]}
    then: {kind: local_buffer, value: block_size, pointee_align: 128}

placement:
  slots:
    - name: empty
      when: {empty: true}
      then: {refuse: the pass stops at an argument without bytes}
    - name: power-of-two
      doc: A 3-vector takes three lanes. Any argument is aligned to the power of two that holds it.
      then: {size: store, align: {power_of_two: store}}

examples:
  - name: sizes-decide
    source: PoCL 3.1
    parameters: [i8, "<3 x float>", "ptr byval({i32, i32, i32})", i32, i16]
    offsets: [0, 16, 32, 44, 48]
