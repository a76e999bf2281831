abidsl: 1
name: amdhsa-v5
extends: amdhsa
doc: AMD GPUs under the HSA runtime, code object version 5.
evidence: compiler
source: rocclr/device/rocm/rocvirtual.cpp (ROCm/clr f9f995c6d), for the values

detect:
  triple: [amdgcn-*-amdhsa*, amdgpu*-*-amdhsa*]
  module_flag: {amdhsa_code_object_version: 500}

implicit_arguments:
  size: 256
  fields:
    block_count:
      doc: The number of whole work-groups. A partial group at the edge is not counted.
      offset: 0
      type: u32
      lanes: [x, y, z]
      value: full_groups
    group_size:
      doc: The number of work-items in a work-group.
      offset: 12
      type: u16
      lanes: [x, y, z]
      value: local_size
    remainder:
      doc: The number of work-items in the partial group at the edge, or 0 if there is none.
      offset: 18
      type: u16
      lanes: [x, y, z]
      value: remainder
    global_offset:
      doc: The global ID of the first work-item.
      offset: 40
      type: u64
      lanes: [x, y, z]
      value: global_offset
    grid_dims:
      doc: The number of dimensions in the launch, from 1 to 3.
      offset: 64
      type: u16
      value: dimensions
    printf_buffer:
      doc: >-
        The address of the buffer that printf writes to. The back end also lists this field if it
        finds calls to printf without the metadata, as it does after -flto.
      offset: 72
      type: u64
      value: supplied
      when: {any: [{named_metadata: llvm.printf.fmts}, {module_calls: printf}]}
    hostcall_buffer:
      doc: The address of the buffer through which the kernel calls services on the host.
      offset: 80
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-hostcall-ptr}}
    multigrid_sync_arg:
      doc: The address of the object with which grids on several devices synchronise.
      offset: 88
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-multigrid-sync-arg}}
    heap_v1:
      doc: The address of the initialised heap that malloc uses on the device.
      offset: 96
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-heap-ptr}}
    default_queue:
      doc: The address of the default queue for kernels that this one enqueues.
      offset: 104
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-default-queue}}
    completion_action:
      doc: The address of the object that links an enqueued kernel to its parent.
      offset: 112
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-completion-action}}
    dynamic_lds_size:
      doc: The bytes of the kernel's unsized local array. Local buffers do not count.
      offset: 120
      type: u32
      value: dynamic_local_size
      when:
        any:
          - any_parameter: {pointer_to: local, not: {attribute: byref}}
          - uses_dynamic_local: true
    private_base:
      doc: The upper 32 bits of the private aperture's address.
      offset: 192
      type: u32
      value: supplied
      when: {processor: no_aperture_registers}
    shared_base:
      doc: The upper 32 bits of the local aperture's address.
      offset: 196
      type: u32
      value: supplied
      when: {processor: no_aperture_registers}
    queue_ptr:
      doc: The address of the amd_queue_t that the kernel was dispatched on.
      offset: 200
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-queue-ptr}}

examples:
  - name: three-lanes-take-four
    source: llc 22
    parameters: [i8, <3 x float>, ptr addrspace(3)]
    offsets: [0, 16, 32]
    kinds: [value, value, local_buffer]
    size: 296
