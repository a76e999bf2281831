# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: rusticl
extends: spir64
doc: >-
  Mesa's rusticl on a 64-bit device, whatever the GPU. Its optimiser decides which arguments and
  implicit values a kernel keeps, so the offsets are known once a caller states that.
evidence: driver
source:
  - src/gallium/frontends/rusticl/core/kernel.rs (Mesa 26.1.6)
  - the input buffers of Mesa 22.3.6 and 26.1.6, on llvmpipe

versions:
  of: Mesa
  known: ["22.3", "26.1"]

# Its modules are those of spir64, so nothing detects the target. A struct is aligned as its
# members are, whatever its `align` attribute says.
remove: [detect, arguments.queue, placement.slots.inline, pipes]

arguments:
  - name: pipe
    doc: rusticl has no pipes and no device-side queues.
    when: {any: [{qualifier: pipe}, {type_name: [queue_t, opencl.queue_t]}]}
    then: {refuse: the target has no pipes or queues}
  - name: local-pointer
    doc: >-
      The slot of a pointer to local memory holds an offset. rusticl aligns a block to its size, up
      to 128, which suits every type.
    when: {pointer_to: local}
    then: {kind: local_buffer, pointee_align: 128}

placement:
  offsets: stated
  slots:
    - name: texture
      before: handle
      doc: >-
        A read-only image becomes a texture, which the driver binds but which still takes 8 bytes.
        An image counts as dead if the kernel only asks for its channel order or data type.
      since: "26.1"
      when: {image: true, access: read_only, dead: false}
      then: {as_pointer_to: global}
    - name: image
      after: texture
      doc: The driver binds an image, even a dead one.
      when: {image: true}
      then: {bound: true, align: 1}
    - name: dead-sampler
      after: image
      doc: A sampler keeps its 8 bytes even when it is dead.
      since: "26.1"
      when: {type_name: sampler_t, dead: true}
      then: {as_pointer_to: global}
    - name: dead
      after: dead-sampler
      doc: The optimiser removes an argument that the kernel never reads, and the rest close up.
      when: {dead: true}
      then: {dropped: true}
    - name: sampler
      after: dead
      doc: >-
        The driver binds a sampler too, but a live one still takes 8 bytes, which nothing reads. A
        sampler that the program defines counts as a parameter after the declared ones.
      when: {type_name: sampler_t}
      then: {as_pointer_to: global}

trailing_arguments:
  global_offset:
    doc: The global ID of the first work-item. Mesa 22.3 passes it to every kernel.
    when: {stated: global_offset}
    type: u64
    lanes: [x, y, z]
    align: 32
    value: global_offset
  global_size:
    doc: The number of work-items in the launch.
    since: "26.1"
    when: {stated: global_size}
    type: u64
    lanes: [x, y, z]
    align: 32
    value: global_size
  group_offset:
    doc: The ID of the first work-group, which is 0 unless a launch is split to fit the device.
    since: "26.1"
    when: {stated: group_offset}
    type: u64
    lanes: [x, y, z]
    align: 32
    value: supplied
  num_groups:
    doc: The number of work-groups in the whole launch.
    since: "26.1"
    when: {stated: num_groups}
    type: u32
    lanes: [x, y, z]
    align: 16
    value: groups
  constant_buffer:
    doc: The address of the program's constants.
    when: {stated: constant_buffer}
    type: u64
    points_to: constant
    value: supplied
  printf_buffer:
    doc: The address of the buffer that printf writes to.
    when: {stated: printf_buffer}
    type: u64
    points_to: global
    value: supplied
  texture_format:
    doc: OpenCL's number for the channel data type of each image that is only read.
    for_each: &texture {image: true, access: read_only}
    type: u16
    value: supplied
  image_format:
    doc: OpenCL's number for the channel data type of each other image.
    for_each: &writable {image: true, not: {access: read_only}}
    type: u16
    value: supplied
  unused_format:
    doc: The array of formats has room for each sampler too, even in a kernel with no image.
    since: "26.1"
    for_each: &sampler {type_name: sampler_t}
    type: u16
    value: 0
  texture_order:
    doc: OpenCL's number for the channel order of each image that is only read.
    for_each: *texture
    type: u16
    value: supplied
  image_order:
    doc: OpenCL's number for the channel order of each other image.
    for_each: *writable
    type: u16
    value: supplied
  unused_order:
    doc: The array of orders has room for each sampler too, even in a kernel with no image.
    since: "26.1"
    for_each: *sampler
    type: u16
    value: 0
  work_dim:
    doc: The number of dimensions in the launch, from 1 to 3.
    when: {stated: work_dim}
    type: u8
    value: dimensions

examples:
  - name: the-rest-close-up
    source: Mesa 22.3.6
    parameters: [i64, i8, i32, ptr addrspace(1), i16, ptr addrspace(1)]
    dead: [2, 3]
    stated: global_offset
    offsets: [0, 8, null, null, 10, 16]
    implicit: {global_offset_x: 32, work_dim: null}
  - name: three-lanes-take-the-room-of-four
    source: Mesa 22.3.6
    parameters: [i64, ptr addrspace(1)]
    stated: [global_offset, work_dim]
    implicit: {global_offset_z: 48, work_dim: 64}
