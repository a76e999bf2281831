abidsl: 1
name: formulas
extends: spir64
placement:
  slots:
    - {name: a, before: handle, when: {name: a}, then: {size: {sum: [alloc, groups_x]}}}
    # ^77 error[bad-value]: `sum` cannot be 'groups_x'; the choices are alloc, store, natural, bits, align_attribute, stack_align_attribute, pointer_size, pointer_align
    - {name: b, before: handle, when: {name: b}, then: {size: {maximum: [alloc, 4]}}}
    # ^64 error[unknown-key]: unknown key 'maximum'; did you mean 'max'?
    - {name: c, before: handle, when: {name: c}, then: {size: {subtract: [alloc]}}}
    # ^74 error[bad-value]: `subtract` needs at least 2 items
    - {name: d, before: handle, when: {name: d}, then: {size: {min: [alloc, 4], max: [alloc, 2]}}}
    # ^81 error[conflicting-keys]: `min` and `max` cannot be used together; put one inside the other
    - {name: e, before: handle, when: {name: e}, then: {align: {if_less: [alloc, 4], then: 4}}}
    # ^57 error[missing-key]: missing `else`
    - {name: f, before: handle, when: {name: f}, then: {size: {sum: [alloc, {divide: [4, 0]}]}}}
    # ^77 error[out-of-range]: a formula divides by zero
    - {name: g, before: handle, when: {name: g}, then: {size: {sum: [alloc, -1]}}}
    # ^77 error[out-of-range]: `sum` must be at least 0, not -1
leading_arguments:
  h: {type: u32, value: {product: [alloc, 2]}, before_first: {type: pointer}}
  # ^36 error[bad-value]: `product` cannot be 'alloc'; the choices are global_size, global_size_x, global_size_y, global_size_z, global_offset, global_offset_x, global_offset_y, global_offset_z, local_size, local_size_x, local_size_y, local_size_z, groups, groups_x, groups_y, groups_z, full_groups, full_groups_x, full_groups_y, full_groups_z, remainder, remainder_x, remainder_y, remainder_z, padded_global_size, padded_global_size_x, padded_global_size_y, padded_global_size_z, dimensions, dynamic_local_size, pointer_size, pointer_align
  i: {type: u32, value: block_size, before_first: {type: pointer}}
  # ^25 error[conflicting-keys]: `block_size` needs `kind: local_buffer`
