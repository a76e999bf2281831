abidsl: 1
name: amdhsa-v4
extends: amdhsa
doc: AMD GPUs under the HSA runtime, code object version 4.
evidence: compiler

detect:
  triple: [amdgcn-*-amdhsa*, amdgpu*-*-amdhsa*]
  module_flag: {amdhsa_code_object_version: 400}

implicit_arguments:
  size: 56
  omit_past_size: true
  fields:
    global_offset:
      doc: The global ID of the first work-item.
      offset: 0
      type: u64
      lanes: [x, y, z]
      value: global_offset
    printf_buffer:
      doc: >-
        The address of the buffer that printf writes to. The back end also lists this field if it
        finds calls to printf without the metadata, as it does after -flto.
      offset: 24
      type: u64
      value: supplied
      when: &prints {any: [{named_metadata: llvm.printf.fmts}, {module_calls: printf}]}
    hostcall_buffer:
      doc: >-
        The address of the buffer through which the kernel calls services on the host. It shares a
        slot with the printf buffer, and is left out when that is present.
      offset: 24
      type: u64
      value: supplied
      when: {not: {any: [*prints, {function_attribute: amdgpu-no-hostcall-ptr}]}}
    default_queue:
      doc: The address of the default queue for kernels that this one enqueues.
      offset: 32
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-default-queue}}
    completion_action:
      doc: The address of the object that links an enqueued kernel to its parent.
      offset: 40
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-completion-action}}
    multigrid_sync_arg:
      doc: The address of the object with which grids on several devices synchronise.
      offset: 48
      type: u64
      value: supplied
      when: {not: {function_attribute: amdgpu-no-multigrid-sync-arg}}

examples:
  - name: block-after-odd-size
    source: llc 22
    parameters: [ptr addrspace(1), i8]
    offsets: [0, 8]
    size: 72
