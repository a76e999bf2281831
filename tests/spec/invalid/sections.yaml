abidsl: 1
name: faulty-sections
extends: spir
address_spaces:
  scratch: {number: 3}
  # ^21 error[duplicate-number]: the address spaces 'local' and 'scratch' are both number 3
  wide_null: {number: 9, null_value: 0x100000000}
  # ^38 error[out-of-range]: 4294967296 does not fit in a pointer of 32 bits
annotations:
  metadata: marks
  keys:
    size_x: {key: sizex, marks: function}
    size: {key: size, lanes: [x, y], marks: function, encoding: count}
    # ^17 error[duplicate-name]: the annotations 'size_x' and 'size' both read 'sizex'
    flags: {key: flags, lanes: [a, b], marks: function}
    # ^32 error[bad-lanes]: an annotation with `lanes` needs `encoding: count`
    listed: {key: listed, marks: variable, encoding: index_list}
    # ^54 error[conflicting-keys]: the encoding index_list needs `marks: parameter`
placement:
  slots:
    - name: handle
      when: {type: integer}
      then: {widen: true}
      # ^21 error[bad-data-layout]: `widen` needs legal integers in the data layout, such as n32:64
companions:
  width: {type_name: extent, type: u32}
  height: {type_name: extent, type: u32}
  # ^23 error[duplicate-name]: the companions 'width' and 'height' are both 'extent'
