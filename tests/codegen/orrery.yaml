abidsl: 1
name: orrery-2
doc: An invented big-endian device, unlike any shipped target.
triple: orrery-acme-none
data_layout: E-p:32:32-p5:16:16-p9:64:64-i16:16-i32:16-i64:32-f64:32-v128:32-a:16-n16:32

address_spaces:
  main: {number: 0}
  scratch: {number: 5, null_value: -1}
  far-memory: {number: 9, null_value: 0x1000}

images:
  tile_t: {dimensions: 2, access: [write_only]}

kernels:
  function_attribute: orrery-entry

processors:
  default: mk1
  families:
    early: {names: [mk1, mk2]}
    late: {names: ["mk3*"]}

arguments:
  - {name: tile, when: {image: true}, then: {kind: image}}
  - {name: clock, when: {name: "clock*"}, then: {kind: implicit}}
  - {name: rows, when: {position: [5, -6]}, then: {kind: implicit, name: rows, value: groups, dimension: 1}}
  - {name: mark, when: {name: mark}, then: {kind: implicit, value: -3}}
  - {name: no-doubles, when: {holds: double}, then: {refuse: there is no double unit}}
  - {name: scratch, when: {pointer_to: scratch}, then: {kind: local_buffer, pointee_align: 32}}
  - {name: pointer, when: {type: pointer}, then: {kind: buffer}}
  - {name: rest, then: {kind: value}}

placement:
  inline: byval
  min_align: 2
  size_multiple: 16
  header:
    size: 6
    fields:
      magic: {offset: 0, type: u16, value: 0xABCD}
      rank: {offset: 4, type: u8, value: dimensions}
  slots:
    - {name: small, when: {type: integer, not: {bits_above: 16}}, then: {widen: true, extension: sign}}
    - {name: inline, when: {attribute: byval}, then: {align: 8}}
  origins:
    late: {base: 4}
  limits:
    all: {size: 100}

implicit_arguments:
  when: {not: {function_attribute: bare}}
  align: 4
  size: 12
  fields:
    tiles: {offset: 0, type: u16, lanes: [across, down], value: groups}
    spill: {offset: 8, type: u32, value: supplied, when: {any_parameter: {pointer_to: scratch}}}

pipes:
  builtins:
    take: {operands: [pipe, packet], returns: i32}
  specialize: {functions: [take], sizes: [2, 32], symbol: "fast{size}_{function}"}

records:
  doorbell:
    size: 24
    align: 8
    fields:
      state: {offset: 0, type: i8, value: -2}
      count: {offset: 4, type: u32}
      history: {offset: 10, type: u16, length: 3}
      level: {offset: 16, type: f32}
