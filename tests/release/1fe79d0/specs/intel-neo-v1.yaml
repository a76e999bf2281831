abidsl: 1
name: intel-neo-v1
extends: intel-neo-v0
doc: >-
  Intel's compute runtime with version 1 of the implicit arguments, as redefined in July 2025.
  For five months before, version 1 had no simd_width and a struct_size of 112.
evidence: source

records:
  implicit_args:
    doc: The runtime copies struct_size bytes, and keeps 192 for them in the payload.
    size: 160
    version: 1
    fields:
      struct_size:
        doc: The number of bytes of this record that the runtime fills in.
        offset: 0
        type: u8
        value: 140
      struct_version:
        doc: The version of this record's layout.
        offset: 1
        type: u8
        value: 1
      scratch_ptr:
        doc: The address of the scratch memory.
        offset: 112
        type: u64
      sync_buffer_ptr:
        doc: The address of the buffer with which work-groups synchronise.
        offset: 120
        type: u64
      enqueued_local_size:
        doc: The local size that the caller asked for, even in a partial group.
        offset: 128
        type: u32
        lanes: [x, y, z]
        value: local_size
