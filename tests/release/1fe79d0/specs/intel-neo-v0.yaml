abidsl: 1
name: intel-neo-v0
extends: intel
doc: >-
  Intel's compute runtime with version 0 of the implicit arguments, as it has been since July 2023.
  The version byte was 0 before that too, with a struct_size of 96 and then 128. A module does not
  say which version it will meet, so name this target.
evidence: source
source: shared/source/helpers/local_id_gen.inl (intel/compute-runtime e37c60bf2a)

triple: spir64-unknown-unknown
data_layout: e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1

placement:
  limits:
    largest: {size: 2048, source: ocloc 22.43}

records:
  implicit_args:
    doc: The runtime copies struct_size bytes, and keeps 128 for them in the payload.
    size: 128
    align: 32
    fields:
      struct_size:
        doc: The number of bytes of this record that the runtime fills in.
        offset: 0
        type: u8
        value: 112
      rt_global_buffer_ptr:
        doc: The address of the global data for ray tracing.
        offset: 96
        type: u64
      assert_buffer_ptr:
        doc: The address of the buffer that a failed assertion writes to.
        offset: 104
        type: u64

  local_ids_simd16:
    doc: One hardware thread's entry in the local-ID table at SIMD8 and SIMD16.
    size: 96
    align: 2
    fields:
      ids:
        doc: The local IDs of the thread's work-items, with one row for each dimension.
        offset: 0
        type: u16
        length: 16
        lanes: [x, y, z]

  local_ids_simd32:
    doc: One hardware thread's entry in the local-ID table at SIMD32.
    size: 192
    align: 2
    fields:
      ids:
        doc: The local IDs of the thread's work-items, with one row for each dimension.
        offset: 0
        type: u16
        length: 32
        lanes: [x, y, z]
