abidsl: 1
name: amdhsa
extends: amdgcn
abstract: true
doc: What the code object versions of the HSA runtime share.
source: llvm/lib/Target/AMDGPU/AMDGPUHSAMetadataStreamer.cpp

triple: amdgcn-amd-amdhsa

argument_metadata:
  doc: The back end reads only the base type, so without it an image is a plain pointer.
  type_name: kernel_arg_base_type

arguments:
  - name: queue
    doc: A device-side queue. The back end knows it by this name alone.
    when: {type_name: queue_t}
    then: {kind: queue}

placement:
  doc: The alignment is the one in the metadata. A runtime aligns its buffer to at least 16 anyway.
  min_align: 4

implicit_arguments:
  doc: clang's optimiser adds the amdgpu-no-* attributes. Before LLVM 19, llc inferred them itself.
  when: {not: {function_attribute: amdgpu-no-implicitarg-ptr}}
  align: 8
  size_attribute: amdgpu-implicitarg-num-bytes
  since_llvm: 19
  route:
    address_space: constant
    base: {call: llvm.amdgcn.implicitarg.ptr, returns: ptr}

records:
  dispatch_packet:
    doc: The queue entry that launches a kernel.
    source: hsa_kernel_dispatch_packet_t in hsa.h (ROCR 5.2.3)
    size: 64
    align: 8
    fields:
      header:
        doc: The type of a dispatch is 2. A scope is 0 for none, 1 for agent, 2 for system.
        offset: 0
        type: u16
        bits:
          type: {shift: 0, width: 8}
          barrier: {shift: 8, width: 1}
          acquire_scope: {shift: 9, width: 2}
          release_scope: {shift: 11, width: 2}
      setup: {offset: 2, type: u16, value: dimensions}
      workgroup_size: {offset: 4, type: u16, lanes: [x, y, z], value: local_size}
      grid_size: {offset: 12, type: u32, lanes: [x, y, z], value: global_size}
      private_segment_size: {offset: 24, type: u32}
      group_segment_size: {offset: 28, type: u32, doc: Static and dynamic local memory together.}
      kernel_object: {offset: 32, type: u64}
      kernarg_address: {offset: 40, type: u64}
      completion_signal: {offset: 56, type: u64}
    routes:
      intrinsic:
        address_space: constant
        base: {call: llvm.amdgcn.dispatch.ptr, returns: ptr}

  kernel_descriptor:
    doc: The symbol `<kernel>.kd` of a code object.
    source: llvm/include/llvm/Support/AMDHSAKernelDescriptor.h
    size: 64
    align: 64
    fields:
      group_segment_fixed_size: {offset: 0, type: u32}
      private_segment_fixed_size: {offset: 4, type: u32}
      kernarg_size: {offset: 8, type: u32}
      kernel_code_entry_byte_offset: {offset: 16, type: i64, doc: It is 0 until the object is linked.}
      compute_pgm_rsrc3: {offset: 44, type: u32}
      compute_pgm_rsrc1: {offset: 48, type: u32}
      compute_pgm_rsrc2: {offset: 52, type: u32}
      kernel_code_properties:
        offset: 56
        type: u16
        bits:
          private_segment_buffer: {shift: 0, width: 1}
          dispatch_ptr: {shift: 1, width: 1}
          queue_ptr: {shift: 2, width: 1}
          kernarg_segment_ptr: {shift: 3, width: 1}
          dispatch_id: {shift: 4, width: 1}
          flat_scratch_init: {shift: 5, width: 1}
          private_segment_size: {shift: 6, width: 1}
          wavefront_size32: {shift: 10, width: 1}
          dynamic_stack: {shift: 11, width: 1}
      kernarg_preload:
        offset: 58
        type: u16
        bits:
          length: {shift: 0, width: 7}
          offset: {shift: 7, width: 9}
