abidsl: 1
name: amdhsa-v4
extends: amdhsa
doc: AMD GPUs under the HSA runtime, code object version 4.
evidence: compiler

detect:
  triple: amdgcn-*-amdhsa*
  module_flag: {amdhsa_code_object_version: 400}

implicit_arguments:
  size: 56
  omit_past_size: true
  fields:
    global_offset: {offset: 0, type: u64, lanes: [x, y, z], value: global_offset}
    printf_buffer:
      doc: The back end adds the metadata itself if it finds calls to printf, as it does after -flto.
      offset: 24
      type: u64
      value: supplied
      when: &prints {any: [{named_metadata: llvm.printf.fmts}, {module_calls: printf}]}
    hostcall_buffer:
      doc: It shares the printf buffer's slot, and gives way to it.
      offset: 24
      type: u64
      value: supplied
      when: {not: {any: [*prints, {function_attribute: amdgpu-no-hostcall-ptr}]}}
    default_queue: {offset: 32, type: u64, value: supplied, when: {not: {function_attribute: amdgpu-no-default-queue}}}
    completion_action: {offset: 40, type: u64, value: supplied, when: {not: {function_attribute: amdgpu-no-completion-action}}}
    multigrid_sync_arg: {offset: 48, type: u64, value: supplied, when: {not: {function_attribute: amdgpu-no-multigrid-sync-arg}}}

examples:
  - name: block-after-odd-size
    source: llc 22
    parameters: [ptr addrspace(1), i8]
    offsets: [0, 8]
    size: 72
