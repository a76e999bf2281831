abidsl: 1
name: pocl-device
extends: opencl
abstract: true
doc: What the devices of PoCL that have one address space, and take a buffer of arguments, share.
source: lib/llvmopencl/AutomaticLocals.cc and LLVMUtils.cc (pocl/pocl)

remove: [arguments.queue, arguments.image, arguments.sampler, constants, pipes]

address_spaces:
  generic: {number: 0}

argument_metadata:
  source_space: kernel_arg_addr_space

arguments:
  - name: pipe
    when: {any: [{qualifier: pipe}, {image: true}, {type_name: [sampler_t, queue_t]}]}
    then: {refuse: "the target has no images, samplers, pipes or queues"}
  - name: buffer
    doc: OpenCL numbers global memory 1 and constant memory 2.
    when: {type: pointer, source_space: [1, 2]}
    then: {kind: buffer}
  - name: other-pointer
    after: buffer
    when: {type: pointer}
    then: {refuse: "kernel_arg_addr_space does not say that it is global, constant or local"}
  - name: local-pointer
    doc: PoCL turns each local variable of a kernel into one more pointer to local memory.
    when: {type: pointer, any: [{source_space: 3}, {qualifier: local_variable}]}
    then: {kind: local_buffer}

placement:
  appends_local_variables: true
  inline: byval
