abidsl: 1
name: clover-r600
extends: clover
doc: >-
  AMD's R600 to Northern Islands GPUs under the last releases of Mesa's Clover. Where Clover and
  llc disagree this follows llc: a 3-vector takes four lanes, a sampler has a slot, and a byref
  struct lies inline.
evidence: compiler
source:
  - src/gallium/drivers/r600/evergreen_compute.c (Mesa)
  - llc 14, 19 and 22, -mtriple=r600 -mcpu=cypress

triple: r600--
detect:
  triple: r600-*
  priority: 1

data_layout: e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1

address_spaces:
  generic: {number: 0}
  global: {number: 1}
  local: {number: 3, null_value: -1}
  constant: {number: 4}
  private: {number: 5, null_value: -1}

kernels:
  calling_conventions: {amdgpu_kernel: 91, spir_kernel: 76}
  named_metadata: opencl.kernels

placement:
  doc: Arguments are aligned from 0 and then moved past the header, so a long can lie at 44.
  inline: byref
  min_align: 4
  header:
    size: 36
    fields:
      group_count:
        doc: The number of work-groups.
        offset: 0
        type: u32
        lanes: [x, y, z]
        value: groups
      global_size:
        doc: The number of work-groups times the local size.
        offset: 12
        type: u32
        lanes: [x, y, z]
        value: padded_global_size
      local_size:
        doc: The number of work-items in a work-group.
        offset: 24
        type: u32
        lanes: [x, y, z]
        value: local_size
  slots:
    - name: byval
      before: byref
      doc: LLVM's verifier rejects a kernel that has a byval parameter.
      when: {attribute: byval}
      then: {refuse: "a kernel cannot take a byval parameter; use byref, or the target clover-r600-2016"}

companions:
  image_size:
    doc: >-
      The image's width, height and depth, in pixels. llc inserts both companions only for a kernel
      that !opencl.kernels lists with exactly these keys, and it does not see through a typedef.
    source: llvm/lib/Target/AMDGPU/R600OpenCLImageTypeLoweringPass.cpp
    type_name: __llvm_image_size
    type: u32
    lanes: [x, y, z]
    extension: zero
    inserted_when: &lowered
      declared_type: [image2d_t, image3d_t]
      listed_with: [kernel_arg_addr_space, kernel_arg_access_qual, kernel_arg_type, kernel_arg_base_type, kernel_arg_type_qual]
  image_format:
    doc: OpenCL's numbers for the image's channel data type and channel order.
    type_name: __llvm_image_format
    type: u32
    lanes: [data_type, order]
    extension: zero
    inserted_when: *lowered

local_memory:
  doc: The driver, not the compiler, divides local memory between a kernel's variables and its local buffers.
  address_space: local
  allocator: unknown

examples:
  - name: shifted-past-the-header
    source: llc 14, 19 and 22
    parameters: [i8, i8, i16, i64, <3 x float>, <3 x i8>, ptr addrspace(1)]
    offsets: [36, 37, 38, 44, 52, 68, 72]
