abidsl: 1
name: intel
extends: portable
abstract: true
doc: Intel GPUs under the compute runtime, whose compilers order and split arguments themselves.
source: shared/source/kernel/implicit_args_base.h and implicit_args_helper.cpp (intel/compute-runtime e37c60bf2a)

arguments:
  - name: generic-pointer
    before: buffer
    doc: The compiler rejects a parameter that points to the generic space, unless the kernel is a vector one.
    source: ocloc 22.43
    when:
      type: pointer
      holds: ptr addrspace(4)
      not: {any: [{attribute: [byval, byref]}, {function_attribute: [VCFunction, CMGenxMain]}]}
    then: {refuse: "a kernel cannot take a generic pointer; point to global, constant or local memory"}

records:
  implicit_args:
    doc: What a function that is not inlined reads in place of its kernel's payload.
    size: 96
    align: 8
    version: 0
    fields:
      struct_size:
        doc: The number of bytes of this record that the runtime fills in.
        offset: 0
        type: u8
        value: 96
      struct_version:
        doc: The version of this record's layout.
        offset: 1
        type: u8
        value: 0
      num_work_dim:
        doc: The number of dimensions in the launch, from 1 to 3.
        offset: 2
        type: u8
        value: dimensions
      simd_width:
        doc: The number of work-items that one hardware thread runs.
        offset: 3
        type: u8
      local_size:
        doc: The number of work-items in a work-group.
        offset: 4
        type: u32
        lanes: [x, y, z]
        value: local_size
      global_size:
        doc: The number of work-items in the whole launch.
        offset: 16
        type: u64
        lanes: [x, y, z]
        value: global_size
      printf_buffer_ptr:
        doc: The address of the buffer that printf writes to.
        offset: 40
        type: u64
      global_offset:
        doc: The global ID of the first work-item.
        offset: 48
        type: u64
        lanes: [x, y, z]
        value: global_offset
      local_id_table_ptr:
        doc: The address of the table that gives each hardware thread its local IDs.
        offset: 72
        type: u64
      group_count:
        doc: The number of work-groups.
        offset: 80
        type: u32
        lanes: [x, y, z]
        value: groups

  local_id:
    doc: One work-item's entry in the local-ID table at SIMD1. The first dimension runs fastest.
    size: 6
    align: 2
    fields:
      x:
        doc: The work-item's local ID in the first dimension.
        offset: 0
        type: u16
      y:
        doc: The work-item's local ID in the second dimension.
        offset: 2
        type: u16
      z:
        doc: The work-item's local ID in the third dimension.
        offset: 4
        type: u16
