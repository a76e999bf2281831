abidsl: 1
name: traced
extends: amdhsa-v5
remove: [arguments.queue, images.image3d_t, implicit_arguments.fields.heap_v1]

arguments:
  - {name: no-halves, before: local-pointer, when: {holds: half}, then: {refuse: no halves}}
placement:
  slots:
    - {name: wide-bytes, after: byref, when: {type: integer, bits: 8}, then: {align: 4}}
local_memory: {predictable: true, raise_align_up_to: 16}
implicit_arguments:
  fields:
    trace_buffer: {offset: 208, type: u64, value: supplied}
