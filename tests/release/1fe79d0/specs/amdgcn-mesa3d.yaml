abidsl: 1
name: amdgcn-mesa3d
extends: amdgcn
include: clover
doc: >-
  AMD GCN GPUs under Mesa's Clover. Where Clover and llc disagree this follows llc: a 3-vector
  takes four lanes, and a sampler has a slot.
evidence: compiler
source: libclc/amdgcn/lib/workitem/get_work_dim.cl and get_global_offset.cl

triple: amdgcn-mesa-mesa3d
detect:
  triple: [amdgcn-*-mesa3d*, amdgpu*-*-mesa3d*]

placement:
  min_align: 16
  slots:
    - name: fat-pointer
      doc: llc reads a buffer fat pointer at a multiple of 32, but sizes the buffer as if it lay at a multiple of 16.
      when: {pointer_to: buffer_fat_pointer, not: {attribute: byref}}
      then: {refuse: the back end has two layouts for a buffer fat pointer}

implicit_arguments:
  when: {not: {function_attribute: amdgpu-no-implicitarg-ptr}}
  since_llvm: 19
  route:
    address_space: constant
    base: {call: llvm.amdgcn.implicitarg.ptr, returns: ptr}
