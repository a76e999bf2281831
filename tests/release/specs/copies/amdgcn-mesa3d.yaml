abidsl: 1
name: amdgcn-mesa3d
extends: amdgcn
doc: >-
  AMD GCN GPUs under Mesa's Clover. Where Clover and llc disagree this follows llc: a 3-vector
  takes four lanes, and a sampler has a slot.
evidence: compiler
source:
  - src/gallium/frontends/clover/llvm/codegen/common.cpp and core/kernel.cpp (Mesa 25.0.7)
  - libclc/amdgcn/lib/workitem/get_work_dim.cl and get_global_offset.cl

triple: amdgcn-mesa-mesa3d
detect:
  triple: amdgcn-*-mesa3d*

remove: [images, arguments.queue]

images:
  image2d_t: {dimensions: 2, access: [read_only, write_only]}
  image3d_t: {dimensions: 3, access: [read_only, write_only]}

arguments:
  - name: other-image
    after: image
    doc: Clover itself took these for buffers, or crashed.
    when: {type_name: [image1d*_t, image2d*_t, image3d*_t], type: [pointer, opaque]}
    then: {refuse: the target lacks this image type or access}
  - name: pipe
    doc: Clover has no pipes and no device-side queues.
    when: {any: [{qualifier: pipe}, {type_name: queue_t}]}
    then: {refuse: the target has no pipes or queues}
  - name: buffer
    doc: Any other pointer is bound as a global buffer, a constant one too.
    when: {type: pointer}
    then: {kind: buffer}

placement:
  min_align: 16
  slots:
    - name: fat-pointer
      doc: llc's code reads it at a multiple of 32, but sizes the buffer as if it were at one of 16.
      when: {pointer_to: buffer_fat_pointer, not: {attribute: byref}}
      then: {refuse: the back end has two layouts for a buffer fat pointer}
    - name: byref
      doc: The `align` attribute replaces the type's alignment, upwards or downwards.
      when: {attribute: byref}
      then: {align: attribute, api_size: alloc, extension: zero}
    - name: signed
      after: byref
      doc: Only `signext` tells Clover that a scalar is signed.
      when: {attribute: signext}
      then: {api_size: alloc, extension: sign}
    - name: plain
      after: signed
      then: {api_size: alloc, extension: zero}

companions:
  image_size: {type_name: __llvm_image_size, type: u32, lanes: [x, y, z], extension: zero}
  image_format: {type_name: __llvm_image_format, type: u32, lanes: [data_type, order], extension: zero}

implicit_arguments:
  when: {not: {function_attribute: amdgpu-no-implicitarg-ptr}}
  align: 4
  size: 16
  extension: zero
  since_llvm: 19
  route:
    address_space: constant
    base: {call: llvm.amdgcn.implicitarg.ptr, returns: ptr}
  fields:
    grid_dimension: {offset: 0, type: u32, value: dimensions}
    grid_offset: {offset: 4, type: u32, lanes: [x, y, z], value: global_offset}
