# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: portable
extends: opencl
abstract: true
doc: SPIR and SPIR-V, where the compiler that consumes a module chooses the offsets.
source:
  - llvm/docs/SPIRVUsage.rst
  - clang 14 to 22, and llvm-spirv 15

address_spaces:
  private: {number: 0}
  global: {number: 1}
  constant: {number: 2}
  local: {number: 3}
  generic: {number: 4}
  global_device: {number: 5}
  global_host: {number: 6}

kernels:
  doc: Before clang 3.9, a named list held the kernels and their argument metadata.
  named_metadata: opencl.kernels

spellings:
  extension-image:
    doc: Target extension types, from clang 17. The numbers are Dim, Depth, Arrayed and MS.
    type: 'target("spirv.Image", void, {type}, 0, 0, {access})'
    type_name: &operands
      image1d_t: 0, 0, 0, 0
      image1d_array_t: 0, 0, 1, 0
      image1d_buffer_t: 5, 0, 0, 0
      image2d_t: 1, 0, 0, 0
      image2d_array_t: 1, 0, 1, 0
      image2d_depth_t: 1, 1, 0, 0
      image2d_array_depth_t: 1, 1, 1, 0
      image2d_msaa_t: 1, 0, 0, 1
      image2d_array_msaa_t: 1, 0, 1, 1
      image2d_msaa_depth_t: 1, 1, 0, 1
      image2d_array_msaa_depth_t: 1, 1, 1, 1
      image3d_t: 2, 0, 0, 0
    access: &access {read_only: "0", write_only: "1", read_write: "2"}
  extension-image-without-access:
    doc: The access operand is optional.
    type: 'target("spirv.Image", void, {type}, 0, 0{access})'
    type_name: *operands
    access: {read_only: ""}
  translated-image:
    doc: What llvm-spirv -r --spirv-target-env=SPV-IR names the same types.
    type: "%spirv.Image._void_{type}_0_0_{access}"
    type_name:
      image1d_t: "0_0_0_0"
      image1d_array_t: "0_0_1_0"
      image1d_buffer_t: "5_0_0_0"
      image2d_t: "1_0_0_0"
      image2d_array_t: "1_0_1_0"
      image2d_depth_t: "1_1_0_0"
      image2d_array_depth_t: "1_1_1_0"
      image2d_msaa_t: "1_0_0_1"
      image2d_array_msaa_t: "1_0_1_1"
      image2d_msaa_depth_t: "1_1_0_1"
      image2d_array_msaa_depth_t: "1_1_1_1"
      image3d_t: "2_0_0_0"
    access: *access
  extension-object:
    type: ['target("spirv.{type}")', "%spirv.{type}"]
    type_name: {sampler_t: Sampler, queue_t: Queue}
  extension-pipe:
    type: ['target("spirv.Pipe", {access})', "%spirv.Pipe._{access}"]
    access: {read_only: "0", write_only: "1"}
    qualifier: pipe

arguments:
  - name: other-opaque
    before: local-pointer
    doc: A kernel cannot take an event, a reservation, or an image that OpenCL has no name for.
    when: {type: opaque}
    then: {refuse: an OpenCL kernel cannot take this type}

placement:
  offsets: consumer
  slots:
    - name: handle
      doc: LLVM gives a target extension type, such as an image, the size of a pointer.
      when: {type: opaque}
      then: {as_pointer_to: private}
    - name: inline
      doc: The `align` attribute of a byval or byref parameter carries the source type's alignment.
      when: {attribute: [byval, byref]}
      then: {align: attribute}

local_memory:
  address_space: local
  allocator: unknown
