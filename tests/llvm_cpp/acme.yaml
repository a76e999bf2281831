abidsl: 1
name: acme
extends: spir64
doc: An invented big-endian target, whose names are also those of LLVM's classes and of the headers' own.
evidence: source
triple: powerpc64-acme-none
detect:
  triple: powerpc64-acme-*
data_layout: E-m:e-Fi64-i64:64-i128:128-n32:64

kernels:
  annotation: entry

placement:
  limits:
    largest: {size: 16}

companions:
  extent:
    type_name: extent_t
    type: u32
    lanes: [x, y, z]
    inserted_when: {declared_type: image2d_t}

annotations:
  metadata: acme.marks
  keys:
    entry: {key: start, marks: function}
    target: {key: aim, marks: [function, variable], encoding: count}
    value: {key: worth, marks: parameter, encoding: indexed_value}

records:
  module:
    size: 16
    align: 8
    fields:
      next: {offset: 8, type: u64}
    routes:
      masked:
        address_space: global
        base: {call: acme.state, returns: ptr}
        clear_low_bits: 4
