abidsl: 1
name: construction-kit
extends: spir64
doc: >-
  The oneAPI Construction Kit on a 64-bit device. Its wrapper for a kernel reads the arguments from
  one struct, which is not packed, and allocates each local block itself.
evidence: source
source: add_kernel_wrapper_pass.cpp (uxlfoundation/oneapi-construction-kit 035a289116)

remove: [detect, placement.slots.inline]

arguments:
  - name: local-pointer
    doc: The slot holds the size of the block, which the wrapper aligns to 128.
    when: {pointer_to: local}
    then: {kind: local_buffer, value: block_size, pointee_align: 128}

placement:
  offsets: fixed
  slots:
    - name: empty
      after: handle
      doc: The pass counts an empty struct as a byte, but gives it none.
      when: {empty: true}
      then: {refuse: the wrapper miscounts an empty struct}
    - name: power-of-two
      after: empty
      doc: An argument is aligned to the smallest power of two that holds it, and to at most 128.
      then: {align: {min: [{power_of_two: alloc}, 128]}}

examples:
  - name: a-struct-is-aligned-by-its-size
    parameters: [i8, "ptr byval({i32, i32, i32}) align 4", i16, ptr addrspace(3), "<3 x float>"]
    offsets: [0, 16, 28, 32, 48]
    sizes: [1, 12, 2, 8, 16]
  - name: alignment-stops-at-128
    parameters: [i8, "ptr byval([200 x i8]) align 1", ptr addrspace(1)]
    offsets: [0, 128, 328]
