abidsl: 1
name: ring
doc: The structs of tests/cases/55_ring.h.

enums:
  ring_kind:
    doc: What a ring's packets are for.
    scoped: false
    values: {compute: 0, copy: 2}

records:
  ring_span:
    size: 16
    align: 8
    natural_padding: true
    fields:
      address: {offset: 0, type: u64}
      length: {offset: 8, type: u32}

  ring_bell:
    union: true
    size: 8
    align: 8
    fields:
      doorbell: {offset: 0, type: u64}
      doorbell_words: {offset: 0, type: u32, length: 2}

  ring:
    doc: A queue of packets that the host writes and the device reads.
    size: 128
    align: 64
    natural_padding: true
    fields:
      packets: {offset: 0, record: ring_span}
      kind: {offset: 16, type: u32, enum: ring_kind}
      priority: {offset: 20, type: u32, width: 3}
      paused: {offset: 20, type: u32, shift: 3, width: 1}
      bell: {offset: 24, record: ring_bell, anonymous: true}
      read_index: {offset: 32, type: u64, volatile: true}
      write_index: {offset: 40, type: u64, volatile: true}
      scratch: {offset: 48, record: ring_span, length: 2}
