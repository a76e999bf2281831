abidsl: 1
name: comet
extends: orrery.yaml
doc: An invented device whose trailing arguments follow a header and a block.

placement:
  offsets: stated
  slots:
    - {name: dead, before: small, when: {dead: true}, then: {dropped: true}}

trailing_arguments:
  flag: {type: u8, value: 7}
  origin: {type: u16, lanes: [x, y, z], align: 8, value: global_offset, when: {stated: moves}}
  pitch: {type: u16, lanes: [row, slice], value: supplied, for_each: {type: pointer, dead: false}}
  heap: {type: u64, points_to: far-memory, value: supplied, when: {not: {stated: small}}}

examples:
  - name: alignment-counts-from-the-header
    parameters: [i64, i32, ptr]
    dead: [0]
    stated: moves
    offsets: [null, 6, 10]
    implicit: {flag: 26, origin_z: 34, arg2_pitch_row: 38, arg2_pitch_slice: 40, heap: 46}
    size: 64
