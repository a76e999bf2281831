abidsl: 1
name: linux
# ^7 error[reserved-name]: 'linux' is a name that Python or C++ reserves; choose another
extends: amdhsa-v5
address_spaces:
  none: {number: 20}
  # ^3 error[reserved-name]: 'none' is None in code, a name that Python or C++ reserves; choose another
  buffer-resource: {number: 21}
  # ^3 error[name-collision]: 'buffer_resource' and 'buffer-resource' are both BufferResource in code
annotations:
  keys:
    of: {attribute: of, marks: function, encoding: count}
    # ^5 error[reserved-name]: 'of' is a name that generated code uses; choose another
    big: {attribute: big, marks: function}
    is_big: {attribute: is-big, marks: function, encoding: count}
    # ^5 error[name-collision]: 'big' and 'is_big' both give the name 'is_big'
implicit_arguments:
  fields:
    group_size_x: {offset: 208, type: u32, value: supplied}
    # ^5 error[name-collision]: 'group_size' and 'group_size_x' both give the name 'group_size_x'
records:
  target:
  # ^3 error[reserved-name]: 'target' is Target in code, a name that generated code uses; choose another
    size: 16
    align: 4
    fields:
      class: {offset: 0, type: u32}
      # ^7 error[reserved-name]: 'class' is a name that Python or C++ reserves; choose another
      lambda: {offset: 4, type: u32}
      # ^7 error[reserved-name]: 'lambda' is a name that Python or C++ reserves; choose another
      padding_8: {offset: 8, type: u32}
      # ^7 error[reserved-name]: 'padding_8' is a name that generated code uses; choose another
