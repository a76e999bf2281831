abidsl: 1
name: abacus
extends: spir64
doc: An invented device whose rules use every operator, and some of which can be refused.

argument_metadata: {omitted: abacus_omitted}

arguments:
  - name: sized
    before: local-pointer
    when: {pointer_to: local, attribute: align}
    then: {kind: local_buffer, value: block_size}
  - name: tiles
    before: pipe
    when: {name: tiles}
    then: {kind: implicit, dimension: 1, value: {divide: [groups, remainder_x]}}

placement:
  offsets: fixed
  slots:
    - name: squared
      before: handle
      when: {type: array}
      then: {size: {product: [alloc, alloc, alloc]}, align: 4}
    - name: shrunk
      before: handle
      when: {type: vector}
      then:
        size: {subtract: [store, 3]}
        align: {divide: [natural, {modulo: [store, 3]}]}
        api_size: {round_up: [store, align_attribute]}
    - name: chosen
      before: handle
      when: {type: struct}
      then:
        size: {if_less: [alloc, 16], then: {subtract: [16, alloc]}, else: {sum: [alloc, store, 1]}}
        align: {if_equal: [stack_align_attribute, 0], then: alloc, else: stack_align_attribute}
    - name: words
      before: handle
      when: {type: [integer, float]}
      then:
        size: {round_up: [{divide: [{sum: [bits, 7]}, 8]}, pointer_size]}
        align: {max: [1, {min: [{power_of_two: alloc}, 128]}]}

leading_arguments:
  scratch_size: {type: u32, align: 8, value: local_blocks_size, before_first: {pointer_to: local}}
  marker: {type: u8, value: 7, before_first: {type: float}}

implicit_arguments:
  align: 8
  size: 32
  fields:
    items: {offset: 0, type: u64, value: {product: [global_size_x, global_size_y, global_size_z]}}
    padded: {offset: 8, type: u32, lanes: [x, y], value: {round_up: [global_size, 64]}}
    spare: {offset: 16, type: u64, value: {subtract: [{power_of_two: local_size_x}, dimensions]}}
    last:
      offset: 24
      type: u64
      value: {if_equal: [remainder_x, 0], then: local_size_x, else: {sum: [global_offset_x, remainder_x]}}

records:
  summary:
    size: 16
    align: 8
    fields:
      wide:
        offset: 8
        type: u64
        value: {min: [{if_less: [local_size_x, 64], then: 2147483648, else: 64}, global_size_x]}
      group: {offset: 0, type: u32, value: {product: [local_size_x, local_size_y, local_size_z]}}
      waves: {offset: 4, type: i16, value: {divide: [{round_up: [local_size_x, 32]}, 32]}}

block_layouts:
  rows: {vector_align: element, min_array_align: 16, min_matrix_align: 16, min_struct_align: 16, final_padding: false, boundary: 16}
