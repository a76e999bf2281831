abidsl: 1
name: clover-r600
extends: opencl
doc: >-
  AMD's R600 to Northern Islands GPUs under the last releases of Mesa's Clover. Where Clover and
  llc disagree this follows llc: a 3-vector takes four lanes, a sampler has a slot, and a byref
  struct lies inline.
evidence: compiler
source:
  - src/gallium/frontends/clover/llvm/codegen/common.cpp and core/kernel.cpp (Mesa 25.0.7)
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
  doc: Arguments are aligned from 0 and then moved past the header, so a long can lie at 44.
  inline: byref
  min_align: 4
  header:
    size: 36
    fields:
      group_count: {offset: 0, type: u32, lanes: [x, y, z], value: groups}
      global_size: {offset: 12, type: u32, lanes: [x, y, z], value: padded_global_size}
      local_size: {offset: 24, type: u32, lanes: [x, y, z], value: local_size}
  slots:
    - name: byval
      doc: LLVM's verifier rejects it.
      when: {attribute: byval}
      then: {refuse: "a kernel cannot take a byval parameter; use byref, or the target clover-r600-2016"}
    - name: byref
      doc: The `align` attribute replaces the type's alignment, upwards or downwards.
      when: {attribute: byref}
      then: {align: attribute, api_size: alloc, extension: zero}
    - name: signed
      doc: Only `signext` tells Clover that a scalar is signed.
      when: {attribute: signext}
      then: {api_size: alloc, extension: sign}
    - name: plain
      then: {api_size: alloc, extension: zero}

companions:
  image_size:
    doc: >-
      Width, height and depth. llc inserts both companions only for a kernel that
      !opencl.kernels lists with exactly these keys, and does not see through a typedef.
    source: llvm/lib/Target/AMDGPU/R600OpenCLImageTypeLoweringPass.cpp
    type_name: __llvm_image_size
    type: u32
    lanes: [x, y, z]
    extension: zero
    inserted_when: &lowered
      declared_type: [image2d_t, image3d_t]
      listed_with: [kernel_arg_addr_space, kernel_arg_access_qual, kernel_arg_type, kernel_arg_base_type, kernel_arg_type_qual]
  image_format:
    type_name: __llvm_image_format
    type: u32
    lanes: [data_type, order]
    extension: zero
    inserted_when: *lowered

implicit_arguments:
  align: 4
  size: 16
  extension: zero
  fields:
    grid_dimension: {offset: 0, type: u32, value: dimensions}
    grid_offset: {offset: 4, type: u32, lanes: [x, y, z], value: global_offset}

local_memory:
  doc: The driver, not the compiler, decides how a kernel's own variables and its blocks share it.
  address_space: local
  predictable: false

examples:
  - name: shifted-past-the-header
    source: llc 14, 19 and 22
    parameters: [i8, i8, i16, i64, <3 x float>, <3 x i8>, ptr addrspace(1)]
    offsets: [36, 37, 38, 44, 52, 68, 72]
