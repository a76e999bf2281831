abidsl: 1
name: vortex32
extends: pocl-device
doc: The Vortex RISC-V GPU with 32-bit pointers, under its port of PoCL.
evidence: source
source: vortex_utils.cc, pocl-vortex.c and kernel_args.h (vortexgpgpu/pocl a95780715f)

triple: riscv32-unknown-elf
data_layout: e-m:e-p:32:32-i64:64-n32-S128

placement:
  size_multiple: 4
  slots:
    - name: local-offset
      doc: The slot of a local block is its offset, as a u32. The blocks follow with no padding.
      when: &local {type: pointer, any: [{source_space: 3}, {qualifier: local_variable}]}
      then: {size: 4, align: pointer_size}
    - name: word
      doc: A slot starts at a multiple of the pointer size. No type's own alignment counts.
      then: {align: pointer_size}

leading_arguments:
  local_size:
    doc: The bytes of all the local blocks, which the kernel allocates in one piece.
    before_first: *local
    type: u32
    align: 4
    value: local_blocks_size

records:
  kernel_args:
    doc: It stands before the arguments, which start at the next multiple of the pointer size.
    size: 44
    align: 4
    fields:
      work_dim: {offset: 0, type: u32, value: dimensions}
      num_groups: {offset: 4, type: u32, lanes: [x, y, z], value: groups}
      local_size: {offset: 16, type: u32, lanes: [x, y, z], value: local_size}
      global_offset: {offset: 28, type: u32, lanes: [x, y, z], value: global_offset}
      kernel_id: {offset: 40, type: u32}

examples:
  - name: no-type-is-aligned
    parameters: [i8, i64, "<3 x float>", "ptr byval([5 x i8]) align 1", i16]
    offsets: [0, 4, 12, 28, 36]
    size: 40
