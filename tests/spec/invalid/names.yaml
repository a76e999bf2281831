abidsl: 1
name: names
extends: amdhsa-v5
address_spaces:
  buffer-resource: {number: 21}
  # ^3 error[name-collision]: 'buffer_resource' and 'buffer-resource' are both BufferResource in code
annotations:
  keys:
    big: {attribute: big, marks: function}
    is_big: {attribute: is-big, marks: function, encoding: count}
    # ^5 error[name-collision]: 'big' and 'is_big' both give the name 'is_big'
implicit_arguments:
  fields:
    group_size_x: {offset: 208, type: u32, value: supplied}
    # ^5 error[name-collision]: 'group_size' and 'group_size_x' both give the name 'group_size_x'
records:
  target:
    size: 16
    align: 4
    fields:
      launch: {offset: 0, type: u32}
      # ^7 error[reserved-name]: 'launch' is a parameter of every record's `pack`; choose another name
