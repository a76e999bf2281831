abidsl: 1
name: intel-neo-v2
extends: intel-neo-v0
doc: Intel's compute runtime with version 2 of the implicit arguments, which drops the SIMD width.
evidence: source
source: shared/source/kernel/definitions/implicit_args.h (intel/compute-runtime e37c60bf2a)

remove: [records.implicit_args.fields.simd_width]

records:
  implicit_args:
    doc: The runtime copies struct_size bytes, and keeps 160 for them in the payload.
    size: 160
    version: 2
    fields:
      struct_size:
        doc: The number of bytes of this record that the runtime fills in.
        offset: 0
        type: u8
        value: 156
      struct_version:
        doc: The version of this record's layout.
        offset: 1
        type: u8
        value: 2
      sync_buffer_ptr:
        doc: The address of the buffer with which work-groups synchronise.
        offset: 112
        type: u64
      enqueued_local_size:
        doc: The local size that the caller asked for, even in a partial group.
        offset: 120
        type: u32
        lanes: [x, y, z]
        value: local_size
