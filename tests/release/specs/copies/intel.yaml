abidsl: 1
name: intel
extends: portable
abstract: true
doc: Intel GPUs under the compute runtime, whose compilers order and split arguments themselves.
source: shared/source/kernel/implicit_args_base.h and implicit_args_helper.cpp (intel/compute-runtime e37c60bf2a)

records:
  implicit_args:
    doc: What a function that is not inlined reads in place of its kernel's payload.
    size: 96
    align: 8
    version: 0
    fields:
      struct_size: {offset: 0, type: u8, value: 96}
      struct_version: {offset: 1, type: u8, value: 0}
      num_work_dim: {offset: 2, type: u8, value: dimensions}
      simd_width: {offset: 3, type: u8}
      local_size: {offset: 4, type: u32, lanes: [x, y, z], value: local_size}
      global_size: {offset: 16, type: u64, lanes: [x, y, z], value: global_size}
      printf_buffer_ptr: {offset: 40, type: u64}
      global_offset: {offset: 48, type: u64, lanes: [x, y, z], value: global_offset}
      local_id_table_ptr: {offset: 72, type: u64}
      group_count: {offset: 80, type: u32, lanes: [x, y, z], value: groups}

  local_id:
    doc: One work-item's entry in the local-ID table at SIMD1. The first dimension runs fastest.
    size: 6
    align: 2
    fields:
      x: {offset: 0, type: u16}
      y: {offset: 2, type: u16}
      z: {offset: 4, type: u16}
