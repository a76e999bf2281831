abidsl: 1
name: crate
extends: spir64
doc: &text >-
  Its names are reserved in C or in Rust, its rules use every condition, and its text would like to
  be code: */ int broken; /* ??/ <T> [link] {{ 7 * 7 }} ``` größe https://example.org/a_b \
data_layout: e-p:64:64-p3:32:32-i64:64-n8:32

address_spaces:
  self: {number: 20, doc: "- 1. *text"}
  restrict: {number: 21, doc: "1. A list, and a line that goes on for so long that it has to be broken, with more after it."}
  None: {number: 22, doc: "    let indented = 1;"}
  farMemory: {number: 23}

annotations:
  metadata: crate.annotations
  keys:
    rdoimage: {key: rdoimage, marks: parameter}

processors:
  default: one
  families:
    unknown: {names: [one, "o ?e"], doc: *text}
    self: {names: ["two*x*"]}

arguments:
  - {name: fn, before: pipe, when: {attribute: '"*/\'}, then: {refuse: '*/ "{x}" ??/ \ größe'}, doc: *text}
  - {name: a, before: pipe, when: {annotation: rdoimage, not: {access: [read_only, write_only]}}, then: {kind: image, access: read_only}}
  - {name: b, before: pipe, when: {passed_to: "llvm.sample.*", not: {type: [vector, array]}}, then: {kind: sampler}}
  - {name: c, before: pipe, when: {declared_type: "my_*_t", not: {empty: true}}, then: {kind: queue}}
  - {name: d, before: pipe, when: {holds: [half, i1, "ptr addrspace(21)", "ptr*"], address_taken: true, linkage: [internal, weak]}, then: {kind: queue}}
  - {name: e, before: pipe, when: {bits: [8, 16], processor: self, not: {attribute: align}}, then: {kind: sampler}}
  - {name: match, before: pipe, when: {name: "x?z", not: {linkage: external}}, then: {kind: implicit, value: local_size, dimension: 2}}
  - {name: f, before: pipe, when: {pointer_to: [self, None], any_parameter: {position: [3, -5]}}, then: {kind: local_buffer}}
  - {name: g, before: pipe, when: {type: float, any: [{listed_with: [kernel, align]}, {named_metadata: a.b, module_calls: [f, g.h]}]}, then: {kind: pipe}}
  - {name: h, before: pipe, when: {position: 1, type: integer, uses_dynamic_local: false, not: {any_parameter: {type: struct}}}, then: {kind: implicit, name: Self, value: -2}}

placement:
  offsets: fixed
  inline: byval
  slots:
    - {name: wide, before: handle, when: {type: integer, not: {bits_above: 32}, function_attribute: zero}, then: {widen: true, extension: zero}}
    - {name: signed, before: handle, when: {type: integer, not: {bits_above: 32}, function_attribute: sign}, then: {size: 8, extension: sign}}
    - {name: lanes, before: handle, when: {type: vector}, then: {size: store, api_size: {power_of_two: store}, align: {max: [align_attribute, {min: [natural, 8]}]}}}
    - {name: stack, before: handle, when: {attribute: alignstack}, then: {align: stack_attribute, min_align: 2}}
    - {name: unused, before: handle, when: {qualifier: volatile}, then: {bound: true}}

implicit_arguments:
  when: {any: [{function_attribute: "a-b"}, {not: {function_attribute: a_b}}]}
  size: 24
  align: 8
  fields:
    self: {offset: 0, type: i8, value: local_size, doc: *text}
    Supplied: {offset: 2, type: i16, value: -5}
    type: {offset: 8, type: u64, value: padded_global_size, when: {any_parameter: {name: fn}}}

block_layouts: {16-byte: {min_struct_align: 16}, std140.relaxed: {}, a+b: {}}

records:
  layout:
    size: 1
    align: 1
    fields:
      x: {offset: 0, type: u8}
  Option:
    doc: *text
    size: 64
    align: 16
    fields:
      fn: {offset: 0, type: u32, doc: *text, bits: {self: {shift: 0, width: 31}, type: {shift: 31, width: 1}}}
      restrict: {offset: 4, type: i16, value: groups}
      I: {offset: 6, type: u8, value: dimensions}
      near: {offset: 8, type: i64, value: -9223372036854775808}
      self: {offset: 16, type: u64, value: 0xffffffffffffffff}
      blockDim: {offset: 24, type: i8, length: 3}
      padding_27: {offset: 28, type: u8, length: 2}
      complex: {offset: 32, type: f64}
      uint8_t: {offset: 40, type: u8}
      class: {offset: 41, type: u8}
      errno: {offset: 42, type: u8}
      new: {offset: 43, type: u8}
      a_name_that_is_long_enough_to_push_each_line_that_holds_it_past_the_width_of_a_page: {offset: 48, type: u32, value: global_size}
  kernel:
    size: 4
    align: 4
    fields:
      x: {offset: 0, type: u32, value: 7}
  launch:
    size: 2
    align: 1
    fields:
      r: {offset: 0, type: u8, value: remainder}
