# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: opencl
abstract: true
doc: How clang presents OpenCL C kernels in LLVM IR, whatever the device.
source: clang 14 to 23, -cl-std=CL2.0 -emit-llvm

kernels:
  calling_conventions: {spir_kernel: 76}

argument_metadata:
  doc: Only kernel_arg_base_type sees through a typedef, and old modules may lack it.
  name: kernel_arg_name
  type_name: [kernel_arg_base_type, kernel_arg_type]
  declared_type: kernel_arg_type
  access: kernel_arg_access_qual
  qualifiers: kernel_arg_type_qual

images:
  image1d_t: {dimensions: 1, access: &any [read_only, write_only, read_write]}
  image1d_array_t: {dimensions: 1, access: *any}
  image1d_buffer_t: {dimensions: 1, access: *any}
  image2d_t: {dimensions: 2, access: *any}
  image2d_array_t: {dimensions: 2, access: *any}
  image2d_depth_t: {dimensions: 2, access: *any}
  image2d_array_depth_t: {dimensions: 2, access: *any}
  image2d_msaa_t: {dimensions: 2, access: *any}
  image2d_array_msaa_t: {dimensions: 2, access: *any}
  image2d_msaa_depth_t: {dimensions: 2, access: *any}
  image2d_array_msaa_depth_t: {dimensions: 2, access: *any}
  image3d_t: {dimensions: 3, access: *any}

spellings:
  typed-image:
    doc: Typed pointers, up to clang 15. The oldest leave the access to metadata.
    type: ["%opencl.{type}_{access}_t", "%opencl.{type}_t"]
    type_name:
      image1d_t: image1d
      image1d_array_t: image1d_array
      image1d_buffer_t: image1d_buffer
      image2d_t: image2d
      image2d_array_t: image2d_array
      image2d_depth_t: image2d_depth
      image2d_array_depth_t: image2d_array_depth
      image2d_msaa_t: image2d_msaa
      image2d_array_msaa_t: image2d_array_msaa
      image2d_msaa_depth_t: image2d_msaa_depth
      image2d_array_msaa_depth_t: image2d_array_msaa_depth
      image3d_t: image3d
    access: {read_only: ro, write_only: wo, read_write: rw}
  typed-object:
    type: "%opencl.{type}_t"
    type_name: {sampler_t: sampler, queue_t: queue}
  typed-pipe:
    type: ["%opencl.pipe_{access}_t", "%opencl.pipe_t"]
    access: {read_only: ro, write_only: wo}
    qualifier: pipe

arguments:
  - name: pipe
    doc: A pipe is recognised by its qualifier, because its type name is that of its packets.
    when: {qualifier: pipe}
    then: {kind: pipe}
  - name: image
    doc: An image is recognised by its type name, because in IR it may be any pointer.
    when: {image: true}
    then: {kind: image}
  - name: sampler
    doc: A sampler is recognised by its type name, because old modules pass it as an integer.
    when: {type_name: sampler_t}
    then: {kind: sampler}
  - name: queue
    doc: >-
      A device-side queue is recognised by its type name. A round trip through SPIR-V gives it the
      second name.
    when: {type_name: [queue_t, opencl.queue_t]}
    then: {kind: queue}
  - name: local-pointer
    doc: The slot of a pointer to local memory holds an offset into the work-group's local memory.
    when: {pointer_to: local}
    then: {kind: local_buffer}
  - name: buffer
    doc: The slot of a pointer holds an address.
    when: {type: pointer}
    then: {kind: buffer}
  - name: value
    doc: An argument that no other rule takes is copied into its slot. This includes a vector of pointers.
    then: {kind: value}

placement:
  # The caller passes a struct's bytes, although IR shows a pointer to them.
  inline: [byval, byref]

launch_bounds:
  required_threads: {metadata: reqd_work_group_size}

constants:
  address_spaces: constant

pipes:
  doc: Every builtin takes the packet's size and alignment, each an i32, after these operands.
  builtins:
    __read_pipe_2: &move {operands: [pipe, packet], returns: i32}
    __write_pipe_2: *move
    __read_pipe_4: &move_reserved {operands: [pipe, reservation, index, packet], returns: i32}
    __write_pipe_4: *move_reserved
    __reserve_read_pipe: &reserve {operands: [pipe, count], returns: reservation}
    __reserve_write_pipe: *reserve
    __work_group_reserve_read_pipe: *reserve
    __work_group_reserve_write_pipe: *reserve
    __sub_group_reserve_read_pipe: *reserve
    __sub_group_reserve_write_pipe: *reserve
    __commit_read_pipe: &commit {operands: [pipe, reservation], returns: void}
    __commit_write_pipe: *commit
    __work_group_commit_read_pipe: *commit
    __work_group_commit_write_pipe: *commit
    __sub_group_commit_read_pipe: *commit
    __sub_group_commit_write_pipe: *commit
    __get_pipe_num_packets_ro: &query {operands: [pipe], returns: i32}
    __get_pipe_num_packets_wo: *query
    __get_pipe_max_packets_ro: *query
    __get_pipe_max_packets_wo: *query
