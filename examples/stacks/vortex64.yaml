abidsl: 1
name: vortex64
extends: vortex32
doc: The Vortex RISC-V GPU with 64-bit pointers, under its port of PoCL.
evidence: source

triple: riscv64-unknown-elf
data_layout: e-m:e-p:64:64-i64:64-i128:128-n32:64-S128

placement:
  size_multiple: 8

leading_arguments:
  local_size:
    doc: The bytes of all the local blocks, which the kernel allocates in one piece.
    before_first: {type: pointer, any: [{source_space: 3}, {qualifier: local_variable}]}
    type: u32
    align: 8
    value: local_blocks_size

examples:
  - name: no-type-is-aligned
    parameters: [i8, i32, "<3 x float>", "ptr byval([9 x i8]) align 1", i16]
    offsets: [0, 8, 16, 32, 48]
    size: 56
