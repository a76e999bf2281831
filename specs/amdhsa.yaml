# yaml-language-server: $schema=../abidsl/spec/schema.json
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

enums:
  packet_type:
    doc: What a queue entry asks for.
    source: hsa_packet_type_t in hsa.h (ROCR 5.2.3)
    type: u8
    values:
      vendor_specific: 0
      invalid: 1
      kernel_dispatch: 2
      barrier_and: 3
      agent_dispatch: 4
      barrier_or: 5
  fence_scope:
    doc: How far the memory fence before or after a packet reaches.
    source: hsa_fence_scope_t in hsa.h (ROCR 5.2.3)
    type: u8
    values: {none: 0, agent: 1, system: 2}
  float_round_mode:
    doc: How floating-point results are rounded when a wavefront starts.
    source: &descriptor llvm/include/llvm/Support/AMDHSAKernelDescriptor.h (LLVM 22)
    type: u8
    values: {near_even: 0, plus_infinity: 1, minus_infinity: 2, zero: 3}
  float_denorm_mode:
    doc: Which denormal operands and results become zero.
    source: *descriptor
    type: u8
    values: {flush_src_dst: 0, flush_dst: 1, flush_src: 2, flush_none: 3}
  system_vgpr_workitem_id:
    doc: Which of a work-item's IDs the kernel gets in vector registers.
    source: *descriptor
    type: u8
    values: {x: 0, x_y: 1, x_y_z: 2, undefined: 3}

records:
  dispatch_packet:
    doc: The queue entry that launches a kernel.
    source: hsa_kernel_dispatch_packet_t in hsa.h (ROCR 5.2.3)
    size: 64
    align: 8
    fields:
      header:
        doc: The packet's type, which is 2 for a dispatch, and its fences.
        offset: 0
        type: u16
        bits:
          type: {shift: 0, width: 8, enum: packet_type}
          barrier: {shift: 8, width: 1}
          acquire_scope: {shift: 9, width: 2, enum: fence_scope}
          release_scope: {shift: 11, width: 2, enum: fence_scope}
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
    source: *descriptor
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
        bits:
          gfx90a_accum_offset: {shift: 0, width: 6, variant: gfx90a}
          gfx90a_tg_split: {shift: 16, width: 1, variant: gfx90a}
          gfx10_gfx11_shared_vgpr_count: {shift: 0, width: 4, variant: gfx10_gfx11}
          gfx11_inst_pref_size: {shift: 4, width: 6, variant: gfx11}
          gfx11_trap_on_start: {shift: 10, width: 1, variant: gfx11}
          gfx11_trap_on_end: {shift: 11, width: 1, variant: gfx11}
          gfx12_plus_inst_pref_size: {shift: 4, width: 8, variant: gfx12_plus}
          gfx12_plus_glg_en: {shift: 13, width: 1, variant: gfx12_plus}
          gfx125_named_bar_cnt: {shift: 14, width: 3, variant: gfx125}
          gfx125_enable_dynamic_vgpr: {shift: 17, width: 1, variant: gfx125}
          gfx125_tcp_split: {shift: 18, width: 3, variant: gfx125}
          gfx125_enable_didt_throttle: {shift: 21, width: 1, variant: gfx125}
          gfx11_plus_image_op: {shift: 31, width: 1, variant: gfx11_plus}
      compute_pgm_rsrc1:
        doc: >-
          The value for the COMPUTE_PGM_RSRC1 register, which has register counts and floating-point
          modes.
        offset: 48
        type: u32
        bits:
          granulated_workitem_vgpr_count: {shift: 0, width: 6}
          granulated_wavefront_sgpr_count: {shift: 6, width: 4}
          priority: {shift: 10, width: 2}
          float_round_mode_32: {shift: 12, width: 2, enum: float_round_mode}
          float_round_mode_16_64: {shift: 14, width: 2, enum: float_round_mode}
          float_denorm_mode_32: {shift: 16, width: 2, enum: float_denorm_mode}
          float_denorm_mode_16_64: {shift: 18, width: 2, enum: float_denorm_mode}
          priv: {shift: 20, width: 1}
          gfx6_gfx11_enable_dx10_clamp: {shift: 21, width: 1, variant: gfx6_gfx11}
          gfx12_plus_enable_wg_rr_en: {shift: 21, width: 1, variant: gfx12_plus}
          debug_mode: {shift: 22, width: 1}
          gfx6_gfx11_enable_ieee_mode: {shift: 23, width: 1, variant: gfx6_gfx11}
          gfx12_plus_disable_perf: {shift: 23, width: 1, variant: gfx12_plus}
          bulky: {shift: 24, width: 1}
          cdbg_user: {shift: 25, width: 1}
          gfx9_plus_fp16_ovfl: {shift: 26, width: 1, variant: gfx9_plus}
          gfx125_flat_scratch_is_nv: {shift: 27, width: 1, variant: gfx125}
          gfx10_plus_wgp_mode: {shift: 29, width: 1, variant: gfx10_plus}
          gfx10_plus_mem_ordered: {shift: 30, width: 1, variant: gfx10_plus}
          gfx10_plus_fwd_progress: {shift: 31, width: 1, variant: gfx10_plus}
      compute_pgm_rsrc2:
        doc: The value for the COMPUTE_PGM_RSRC2 register, which says what IDs the kernel gets in registers.
        offset: 52
        type: u32
        bits:
          enable_private_segment: {shift: 0, width: 1}
          gfx6_gfx120_user_sgpr_count: {shift: 1, width: 5, variant: gfx6_gfx120}
          gfx6_gfx11_enable_trap_handler: {shift: 6, width: 1, variant: gfx6_gfx11}
          gfx120_enable_dynamic_vgpr: {shift: 6, width: 1, variant: gfx120}
          gfx125_user_sgpr_count: {shift: 1, width: 6, variant: gfx125}
          enable_sgpr_workgroup_id_x: {shift: 7, width: 1}
          enable_sgpr_workgroup_id_y: {shift: 8, width: 1}
          enable_sgpr_workgroup_id_z: {shift: 9, width: 1}
          enable_sgpr_workgroup_info: {shift: 10, width: 1}
          enable_vgpr_workitem_id: {shift: 11, width: 2, enum: system_vgpr_workitem_id}
          enable_exception_address_watch: {shift: 13, width: 1}
          enable_exception_memory: {shift: 14, width: 1}
          granulated_lds_size: {shift: 15, width: 9}
          enable_exception_ieee_754_fp_invalid_operation: {shift: 24, width: 1}
          enable_exception_fp_denormal_source: {shift: 25, width: 1}
          enable_exception_ieee_754_fp_division_by_zero: {shift: 26, width: 1}
          enable_exception_ieee_754_fp_overflow: {shift: 27, width: 1}
          enable_exception_ieee_754_fp_underflow: {shift: 28, width: 1}
          enable_exception_ieee_754_fp_inexact: {shift: 29, width: 1}
          enable_exception_int_divide_by_zero: {shift: 30, width: 1}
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
