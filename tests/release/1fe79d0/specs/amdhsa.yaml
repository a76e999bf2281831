abidsl: 1
name: amdhsa
extends: amdgcn
abstract: true
doc: What the code object versions of the HSA runtime share.
source: llvm/lib/Target/AMDGPU/AMDGPUHSAMetadataStreamer.cpp

triple: amdgcn-amd-amdhsa

argument_metadata:
  doc: The back end reads only kernel_arg_base_type, so without that an image is a plain pointer.
  type_name: kernel_arg_base_type

arguments:
  - name: queue
    doc: The back end recognises a device-side queue by this type name alone.
    when: {type_name: queue_t}
    then: {kind: queue}

placement:
  doc: The metadata may ask for an alignment of only 4, but the compiled code assumes 16.
  min_align: 4
  buffer_align: 16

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
        doc: >-
          The packet's type, which is 2 for a dispatch, and its fences. A scope is 0 for none, 1 for
          agent and 2 for system.
        offset: 0
        type: u16
        bits:
          type: {shift: 0, width: 8}
          barrier: {shift: 8, width: 1}
          acquire_scope: {shift: 9, width: 2}
          release_scope: {shift: 11, width: 2}
      setup:
        doc: The number of dimensions in the launch, from 1 to 3.
        offset: 2
        type: u16
        value: dimensions
      workgroup_size:
        doc: The number of work-items in a work-group.
        offset: 4
        type: u16
        lanes: [x, y, z]
        value: local_size
      grid_size:
        doc: The number of work-items in the whole launch.
        offset: 12
        type: u32
        lanes: [x, y, z]
        value: global_size
      private_segment_size:
        doc: The bytes of private memory for each work-item.
        offset: 24
        type: u32
      group_segment_size:
        doc: The bytes of local memory for each work-group, static and dynamic together.
        offset: 28
        type: u32
      kernel_object:
        doc: The address of the kernel's descriptor.
        offset: 32
        type: u64
      kernarg_address:
        doc: The address of the argument buffer.
        offset: 40
        type: u64
      completion_signal:
        doc: The handle of the signal that is decremented when the kernel ends, or 0 for none.
        offset: 56
        type: u64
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
      group_segment_fixed_size:
        doc: The bytes of local memory that the kernel's own variables take in each work-group.
        offset: 0
        type: u32
      private_segment_fixed_size:
        doc: The bytes of private memory that each work-item needs, apart from a dynamic stack.
        offset: 4
        type: u32
      kernarg_size:
        doc: The size of the argument buffer in bytes, or 0 if it is not specified.
        offset: 8
        type: u32
      kernel_code_entry_byte_offset:
        doc: >-
          The distance in bytes from this descriptor to the kernel's code. It is 0 until the object
          is linked.
        offset: 16
        type: i64
      compute_pgm_rsrc3:
        doc: The value for the COMPUTE_PGM_RSRC3 register, whose meaning depends on the processor.
        offset: 44
        type: u32
      compute_pgm_rsrc1:
        doc: >-
          The value for the COMPUTE_PGM_RSRC1 register, which has register counts and floating-point
          modes.
        offset: 48
        type: u32
      compute_pgm_rsrc2:
        doc: The value for the COMPUTE_PGM_RSRC2 register, which says what IDs the kernel gets in registers.
        offset: 52
        type: u32
      kernel_code_properties:
        doc: >-
          Flags for the values that the kernel expects in scalar registers, its wavefront size and
          its stack.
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
        doc: Which part of the argument buffer is loaded into scalar registers, in 4-byte words.
        offset: 58
        type: u16
        bits:
          length: {shift: 0, width: 7}
          offset: {shift: 7, width: 9}
