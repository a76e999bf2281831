abidsl: 1
name: incomplete
# ^7 error[missing-key]: missing `data_layout` and `arguments`, which only an abstract spec may lack
local_memory: {predictable: false}
# ^1 error[missing-key]: missing `address_space`, which only an abstract spec may lack
annotations:
  keys:
    kernel: {key: kernel, marks: function}
    # ^19 error[missing-key]: an annotation's `key` needs `annotations.metadata`
    formless: {marks: function}
    # ^5 error[missing-key]: missing `key`, `attribute` or `calling_convention`
records:
  packet: {size: 8}
  # ^3 error[missing-key]: missing `align` and `fields`, which only an abstract spec may lack
examples:
  - {name: idle, parameters: [i32]}
  # ^12 error[missing-key]: missing `offsets`, `sizes`, `kinds`, `size`, `implicit` or `refused`
  - {name: idle, parameters: [i32], size: 4}
  # ^12 error[duplicate-name]: an example named 'idle' is already on line 16
