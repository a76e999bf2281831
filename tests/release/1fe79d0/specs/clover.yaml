abidsl: 1
name: clover
extends: opencl
abstract: true
doc: How Mesa's Clover runtime passes arguments, whatever the GPU.
source: src/gallium/frontends/clover/llvm/codegen/common.cpp and core/kernel.cpp (Mesa 25.0.7)

remove: [images, arguments.queue]

images:
  image2d_t: {dimensions: 2, access: [read_only, write_only]}
  image3d_t: {dimensions: 3, access: [read_only, write_only]}

arguments:
  - name: other-image
    after: image
    doc: Clover took an image of any other type or access for a buffer, or crashed on it.
    when: {type_name: [image1d*_t, image2d*_t, image3d*_t], type: [pointer, opaque]}
    then: {refuse: the target lacks this image type or access}
  - name: pipe
    doc: Clover has no pipes and no device-side queues.
    when: {any: [{qualifier: pipe}, {type_name: queue_t}]}
    then: {refuse: the target has no pipes or queues}
  - name: buffer
    doc: Clover binds a pointer as a global buffer, even if it points to constant memory.
    when: {type: pointer}
    then: {kind: buffer}

placement:
  slots:
    - name: byref
      doc: The `align` attribute of a byref parameter replaces its type's alignment, upwards or downwards.
      when: {attribute: byref}
      then: {align: attribute, api_size: alloc, extension: zero}
    - name: signed
      after: byref
      doc: Only the `signext` attribute tells Clover that a scalar is signed.
      when: {attribute: signext}
      then: {api_size: alloc, extension: sign}
    - name: plain
      after: signed
      doc: Clover fills the rest of a slot with zeros.
      then: {api_size: alloc, extension: zero}

companions:
  image_size:
    doc: The image's width, height and depth, in pixels.
    type_name: __llvm_image_size
    type: u32
    lanes: [x, y, z]
    extension: zero
  image_format:
    doc: OpenCL's numbers for the image's channel data type and channel order.
    type_name: __llvm_image_format
    type: u32
    lanes: [data_type, order]
    extension: zero

implicit_arguments:
  align: 4
  size: 16
  extension: zero
  fields:
    grid_dimension:
      doc: The number of dimensions in the launch, from 1 to 3.
      offset: 0
      type: u32
      value: dimensions
    grid_offset:
      doc: The global ID of the first work-item.
      offset: 4
      type: u32
      lanes: [x, y, z]
      value: global_offset
