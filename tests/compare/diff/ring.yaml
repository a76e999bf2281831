# Records with each of the things that no shipped spec has.
abidsl: 1
name: ring
enums:
  kind: {type: u32, values: {user: 0, system: 1}}
  access: {type: u32, flags: true, values: {read: 1, write: 2}}
records:
  index:
    size: 8
    align: 4
    fields:
      head: {offset: 0, type: u32}
      tail: {offset: 4, type: u32}
  signal:
    size: 8
    align: 8
    union: true
    fields:
      value: {offset: 0, type: u64}
      address: {offset: 0, type: u64, pointer: mutable}
  queue:
    size: 64
    align: 8
    fields:
      kind: {offset: 0, type: u32, enum: kind}
      low: {offset: 4, type: u32, shift: 0, width: 3}
      high: {offset: 4, type: u32, shift: 3, width: 5}
      indices: {offset: 8, record: index, length: 2}
      doorbell: {offset: 24, record: signal, anonymous: true}
      grid: {offset: 32, type: u16, extents: [2, 3]}
      status: {offset: 44, type: u32, volatile: true, bits: {mode: {shift: 0, width: 2, enum: access}}}
