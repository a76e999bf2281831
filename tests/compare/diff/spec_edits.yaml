# Each case: a shipped spec, the text of a spec that extends it, and every code that diff must give.
# `replace` edits copies of the shipped files instead, as [file, old text, new text].

# No change.
- [amdhsa-v5, "{doc: Other words., source: elsewhere}", []]
- [amdhsa-v5, "address_spaces: {global: {number: 1, doc: A doc., source: a book}}", []]
- [amdhsa-v5, {replace: [[amdgcn, "  global: {number: 1}\n", ""], [amdgcn, "  private:", "  global: {number: 1}\n  private:"]]}, []]
- [spir, "data_layout: e-i64:64-p:32:32-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1", []]
- [nvptx-cuda, {replace: [[nvptx, "[internal, private]", "[private, internal]"]]}, []]
- [nvptx-cuda, {replace: [[nvptx, "largest:", "greatest:"]]}, []]
- [spir, "images: {image3d_t: {dimensions: 3, access: [read_write, write_only, read_only]}}", []]
- [spir, "arguments: [{name: queue, before: sampler, when: {type_name: [opencl.queue_t, queue_t]}, then: {kind: queue}}]", []]
- - amdhsa-v4
  - |
    implicit_arguments:
      fields:
        hostcall_buffer:
          offset: 24
          type: u64
          value: supplied
          when: {all: [{not: {function_attribute: amdgpu-no-hostcall-ptr}}, {not: {module_calls: printf}}, {not: {named_metadata: llvm.printf.fmts}}]}
  - []
- - intel-neo-v0
  - |
    remove: [records.local_id.fields]
    records: {local_id: {fields: {z: {offset: 4, type: u16}, y: {offset: 2, type: u16}, x: {offset: 0, type: u16}}}}
  - []

# Compatible.
- [spir, "evidence: source", [description-changed]]
- [spir, "address_spaces: {scratch: {number: 9}}", [entry-added]]
- [clover-r600, "images: {image1d_t: {dimensions: 1, access: [read_only]}}", [entry-added]]
- [clover-r600, "images: {image2d_t: {dimensions: 2, access: [read_only, write_only, read_write]}}", [entry-added]]
- [amdhsa-v5, "pipes: {specialize: {sizes: [1, 2, 4, 8, 16, 32, 64, 128, 256]}}", [entry-added]]
- [nvptx-cuda, "processors: {families: {hopper: {names: [sm_90, sm_90a, sm_91]}}}", [entry-added]]
- [nvptx-cuda, "processors: {default: sm_86}", [description-changed]]
- [nvptx-cuda, "placement: {limits: {largest: {size: 65536}}}", [limit-loosened]]
- [nvptx-cuda, "remove: [placement.slots.empty]", [now-accepted]]
- [spir, "arguments: [{name: any-integer, before: value, when: {type: integer}, then: {kind: value}}]", [restated]]
- [spir, {replace: [[spir, "-G1", "-n32-G1"]]}, [restated]]
- [nvptx-cuda, {replace: [[nvptx, hopper, ninety]]}, [restated]]
- [amdhsa-v5, "implicit_arguments: {fields: {reserved: {offset: 24, type: u32, value: 0}}}", [field-in-padding]]
- [intel-neo-v0, "records: {implicit_args: {fields: {spare_ptr: {offset: 112, type: u64}}}}", [field-in-padding]]

# Names only.
- [spir, "abstract: true", [now-abstract]]
- [amdhsa-v5, {replace: [[amdgcn, "  private: {", "  scratch: {"]]}, [renamed]]
- [nvptx-cuda, {replace: [[nvptx, "  shared: {", "  lds: {"], [nvptx, ": shared", ": lds"]]}, [renamed]]
- [nvptx-cuda, {replace: [[nvptx, read_only_image, texture_image]]}, [renamed]]
- [amdhsa-v5, {replace: [[amdhsa-v5, "heap_v1:", "heap:"]]}, [renamed]]
- [amdhsa-v5, {replace: [[amdhsa, "barrier:", "fence:"]]}, [renamed]]
- [intel-vc, {replace: [[intel, local_id_table_ptr, table], [intel-vc, local_id_table_ptr, table]]}, [renamed]]
- [intel-vc, {replace: [[intel, "  implicit_args:", "  buffer:"], [intel-vc, implicit_args, buffer]]}, [renamed]]
- [intel-vc, {replace: [[intel-vc, "on_register:", "in_registers:"]]}, [renamed]]
- [intel-vc, "records: {local_id: {type_name: ids}}", [renamed]]
- [clover-r600, {replace: [[clover-r600, "[data_type, order]", "[format, order]"]]}, [renamed]]

# The binary.
- [spir, "address_spaces: {global: {number: 2}, constant: {number: 1}}", [address-space-changed]]
- [spir, "address_spaces: {local: {number: 3, null_value: -1}}", [address-space-changed]]
- [spir, "remove: [address_spaces.global_host]", [entry-removed]]
- [spir, {replace: [[spir, "i64:64", "i64:32"]]}, [data-layout-changed]]
- [spir, {replace: [[spir, "e-p:32:32", "E-p:32:32"]]}, [data-layout-changed]]
- [clover-r600-2016, {replace: [[clover-r600-2016, "n32:64", "n32"], [clover-r600-2016, "[i8 signext, i8 zeroext, i16 signext, i64,", "[i8,"]]}, [data-layout-changed]]
- [amdhsa-v5, "implicit_arguments: {size: 264}", [size-changed]]
- [amdhsa-v5, "placement: {min_align: 16}", [alignment-changed]]
- [amdhsa-v5, "implicit_arguments: {fields: {grid_dims: {offset: 66, type: u16, value: dimensions}}}", [field-moved]]
- [amdhsa-v5, "implicit_arguments: {fields: {grid_dims: {offset: 64, type: u32, value: dimensions}}}", [field-retyped]]
- [amdhsa-v5, {replace: [[amdhsa-v5, "value: full_groups", "value: groups"]]}, [field-value-changed]]
- [amdhsa-v5, {replace: [[amdhsa-v5, "[x, y, z]\n      value: remainder", "[y, x, z]\n      value: remainder"]]}, [field-moved, field-value-changed]]
- [amdhsa-v5, {replace: [[amdhsa-v5, "grid_dims:", "spare:"], [amdhsa-v5, "value: dimensions", "value: 0"]]}, [renamed, field-value-changed]]
- [amdhsa-v5, "remove: [implicit_arguments.fields.heap_v1]", [field-removed]]
- [amdhsa-v5, "implicit_arguments: {fields: {tool: {offset: 24, type: u64, value: supplied}}}", [field-added]]
- [amdhsa-v5, "implicit_arguments: {fields: {dims: {offset: 24, type: u8, value: dimensions}}}", [field-added]]
- [intel-neo-v0, "records: {implicit_args: {fields: {magic: {offset: 112, type: u8, value: 7}}}}", [field-added]]
- [intel-neo-v0, "records: {implicit_args: {size: 160, fields: {far: {offset: 128, type: u8}}}}", [size-changed, field-added]]
- [amdhsa-v5, {replace: [[amdhsa-v5, amdgpu-no-heap-ptr, amdgpu-no-heap]]}, [condition-changed]]
- [clover-r600, {replace: [[clover-r600, "[kernel_arg_addr_space, kernel_arg_access_qual,", "[kernel_arg_access_qual, kernel_arg_addr_space,"]]}, [condition-changed]]
- [clover-r600, {replace: [[clover-r600, "[data_type, order]", "[order, data_type]"]]}, [fact-changed]]
- [spir, "arguments: [{name: image, before: pipe, when: {image: true}, then: {kind: image}}]", [rule-changed]]
- [spir, "remove: [arguments.local-pointer]", [rule-changed]]
- [spir, "arguments: [{name: no-half, before: value, when: {type: float, bits: 16}, then: {refuse: no halves}}]", [now-refused]]
- [amdhsa-v5, "remove: [placement.slots.byref]", [rule-changed]]
- [nvptx-cuda, "placement: {origins: {blackwell: {base: 0x380}}}", [fact-changed]]
- [nvptx-cuda, "placement: {limits: {largest: {size: 8192}}}", [limit-tightened]]
- [nvptx-cuda, "placement: {limits: {before-ptx-81: {size: 4352, feature: ptx, below: 90}}}", [limit-tightened]]
- [nvptx-cuda, "processors: {default: sm_90}", [processor-moved]]
- [nvptx-cuda, "processors: {families: {hopper: {names: [sm_90]}}}", [processor-moved]]
- [nvptx-cuda, "processors: {families: {hopper: {names: [sm_90, sm_90a, sm_101]}}}", [processor-moved, entry-added]]
- [amdhsa-v5, "pipes: {specialize: {sizes: [1, 2]}}", [entry-removed]]
- [amdhsa-v5, "pipes: {specialize: {symbol: '{function}.{size}'}}", [fact-changed]]
- [intel-vc, {replace: [[intel-vc, "clear_low_bits: 6", "clear_low_bits: 5"]]}, [fact-changed]]
# Nested records, unions, bit fields and enums.
- [ring, {replace: [[ring, "head: {offset: 0", "head: {offset: 4"], [ring, "tail: {offset: 4", "tail: {offset: 0"]]}, [field-moved]]
- [ring, {replace: [[ring, " index", " cursor"]]}, [renamed]]
- [ring, {replace: [[ring, "  kind: {type", "  sort: {type"], [ring, "enum: kind", "enum: sort"]]}, [renamed]]
- [ring, {replace: [[ring, "low:", "first:"], [ring, "high:", "second:"]]}, [renamed]]
- [ring, {replace: [[ring, "shift: 3", "shift: 4"]]}, [field-moved]]
- [ring, {replace: [[ring, "width: 5", "width: 6"]]}, [field-retyped]]
- [ring, {replace: [[ring, "[2, 3]", "[3, 2]"]]}, [field-retyped]]
- [ring, {replace: [[ring, "record: index", "record: signal"]]}, [field-retyped]]
- [ring, {replace: [[ring, "enum: kind", "enum: access"]]}, [field-retyped]]
- [ring, {replace: [[ring, ", enum: kind", ""]]}, [redeclared]]
- [ring, {replace: [[ring, ", anonymous: true", ""]]}, [redeclared]]
- [ring, {replace: [[ring, ", volatile: true", ""]]}, [redeclared]]
- [ring, {replace: [[ring, ", volatile: true", ", volatile: true, spelling: _status"]]}, [redeclared]]
- [ring, {replace: [[ring, "user: 0, system: 1", "system: 1, user: 0"]]}, []]
- [ring, {replace: [[ring, "system: 1", "system: 2"]]}, [field-value-changed]]
- [ring, {replace: [[ring, "system: 1", "kernel: 1"]]}, [renamed]]
- [ring, {replace: [[ring, "system: 1", "system: 1, debug: 2"]]}, [entry-added]]
- [ring, {replace: [[ring, ", system: 1", ""]]}, [entry-removed]]
- [ring, {replace: [[ring, "      value:", "      small: {offset: 0, type: u8}\n      value:"]]}, [entry-added]]
- [ring, {replace: [[ring, "      grid:", "      more: {offset: 4, type: u32, shift: 8, width: 1}\n      grid:"]]}, [field-in-padding]]
- [ring, {replace: [[ring, "      grid:", "      more: {offset: 48, record: index}\n      grid:"]]}, [field-added]]
# Formulas and leading arguments.
- [abacus, {replace: [[abacus, "[alloc, store, 1]", "[1, store, alloc]"]]}, []]
- [abacus, {replace: [[abacus, "[global_size_x, global_size_y,", "[global_size_y, global_size,"]]}, []]
- [abacus, {replace: [[abacus, "[alloc, alloc, alloc]", "[alloc, alloc]"]]}, [rule-changed]]
- [abacus, {replace: [[abacus, "[store, 3]}\n", "[3, store]}\n"]]}, [rule-changed]]
- [abacus, {replace: [[abacus, "[global_size, 64]", "[global_size_x, 64]"]]}, [field-value-changed]]
- [abacus, {replace: [[abacus, "value: block_size", "kind: local_buffer"], [abacus, "kind: local_buffer, kind", "kind"]]}, [rule-changed]]
- [abacus, {replace: [[abacus, "before_first: {type: float}", "before_first: {type: integer}"]]}, [condition-changed]]
- [abacus, {replace: [[abacus, "  marker:", "  #"]]}, [fact-changed]]
- [abacus, {replace: [[abacus, "boundary: 16", "boundary: 32"]]}, [fact-changed]]
