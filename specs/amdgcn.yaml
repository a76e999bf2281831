# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: amdgcn
extends: opencl
abstract: true
doc: AMD's GCN, CDNA and RDNA GPUs, under any runtime.
source:
  - llvm/docs/AMDGPUUsage.rst (LLVM 22)
  - llvm/include/llvm/Support/AMDGPUAddrSpace.h

data_layout: e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9

address_spaces:
  generic: {number: 0, doc: AMD's documents call it flat.}
  global: {number: 1}
  region: {number: 2, null_value: -1}
  local: {number: 3, null_value: -1}
  constant: {number: 4}
  private: {number: 5, null_value: -1}
  constant_32bit: {number: 6}
  buffer_fat_pointer: {number: 7}
  buffer_resource: {number: 8}
  buffer_strided_pointer: {number: 9}

kernels:
  calling_conventions: {amdgpu_kernel: 91, spir_kernel: 76}

processors:
  default: gfx900
  families:
    no_aperture_registers:
      doc: Before gfx9, a kernel has to be told where local and private memory lie in flat addresses.
      names: ["gfx6??", "gfx7??", "gfx8??", generic, generic-hsa, bonaire, carrizo, fiji, hainan,
              hawaii, iceland, kabini, kaveri, mullins, oland, pitcairn, polaris10, polaris11,
              stoney, tahiti, tonga, tongapro, verde]
    aperture_registers:
      names: ["gfx9??", "gfx1???", "gfx*-generic", "gfx*-strict"]
  # Since LLVM 23. These are what clang 23 and Triton 3.9 compile each triple for.
  in_triple:
    "amdgpu?.??": "gfx???"
    "amdgpu??.??": "gfx????"
    "amdgpu??.??s": "gfx????-strict"
    "amdgpu?.?": "gfx?-?-generic"
    "amdgpu??.?": "gfx??-?-generic"
    "amdgpu??": "gfx??-generic"
    amdgpu9: gfx9-generic
    amdgpu8: gfx801
    amdgpu7: gfx700
    amdgpu6: gfx600

arguments:
  - name: byval
    before: pipe
    doc: LLVM's verifier rejects a kernel that has a byval parameter.
    when: {attribute: byval}
    then: {refuse: "a kernel cannot take a byval parameter; use byref"}
  - name: preloaded
    after: byval
    doc: >-
      The back end appends parameters with this attribute when it preloads implicit arguments into
      registers.
    when: {attribute: amdgpu-hidden-argument}
    then: {refuse: "the back end added this parameter; use IR from before code generation, or the code object"}
  - name: fat-pointer
    before: buffer
    doc: >-
      A buffer fat pointer is a value, because the back end turns it into a struct of a resource and
      an offset.
    when: {pointer_to: buffer_fat_pointer}
    then: {kind: value}

placement:
  inline: byref
  size_multiple: 4
  slots:
    - name: fat-pointer
      doc: >-
        The metadata puts a buffer fat pointer at a multiple of 16, but the code of LLVM 19 and 22
        reads it at a multiple of 32.
      when: {pointer_to: buffer_fat_pointer, not: {attribute: byref}}
      then: {align: 16, read_align: 32}
    - name: nested-fat-pointer
      doc: >-
        The back end rewrites a buffer fat pointer inside another type, and that moves the members
        around it.
      when: {holds: ptr addrspace(7)}
      then: {refuse: "the back end lays out a buffer fat pointer anew inside another type; pass it on its own"}
    - name: byref
      doc: The `align` attribute of a byref parameter replaces its type's alignment, upwards or downwards.
      when: {attribute: byref}
      then: {align: attribute}

local_memory:
  address_space: local
  allocator: least_padding
  raise_align_up_to: 16
  source: llvm/lib/Target/AMDGPU/AMDGPULowerModuleLDSPass.cpp

launch_bounds:
  max_threads:
    doc: The back end budgets registers for a group of this size.
    range_attribute: amdgpu-flat-work-group-size
    default: 1024
  uniform_groups:
    doc: The compiler drops the code that finds the size of a partial group.
    flag_attribute: uniform-work-group-size
  cluster_size:
    doc: The back end writes it to `.cluster_dims`. The largest numbers say that a launch chooses.
    list_attribute: amdgpu-cluster-dims
    unset: [1024, 1024, 1024]

pipes:
  specialize:
    doc: >-
      The sizes that the device library defines. LLVM's pass has no upper bound, and makes
      calls such as __read_pipe_2_256 that do not link.
    source: opencl.bc of rocm-device-libs 5.2.3; llvm/lib/Target/AMDGPU/AMDGPULibCalls.cpp
    functions: [__read_pipe_2, __read_pipe_4, __write_pipe_2, __write_pipe_4]
    sizes: [1, 2, 4, 8, 16, 32, 64, 128]
    symbol: "{function}_{size}"
