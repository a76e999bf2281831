abidsl: 1
name: intel-fpga
extends: spir64
doc: Intel's runtime for OpenCL on FPGAs, which copies the arguments end to end into a launch's image.
evidence: source
source: l_copy_and_adjust_arguments_for_device in src/acl_kernel.cpp (intel/fpga-runtime-for-opencl)

remove: [detect, arguments.queue, arguments.image, arguments.sampler, placement.slots, pipes]

arguments:
  - name: pipe
    when: {any: [{qualifier: pipe}, {image: true}, {type_name: [sampler_t, queue_t]}]}
    then: {refuse: "this spec does not describe images, samplers, pipes or queues"}
  - name: local-pointer
    doc: >-
      The compiler gives local pointers separate memories, and only its report says which share one.
      So the caller passes the offset, which the runtime keeps at a multiple of 1024.
    when: {pointer_to: local}
    then: {kind: value}

placement:
  offsets: fixed
  slots:
    - name: local-offset
      when: {pointer_to: local}
      then: {size: 4, align: 1}
    - name: unaligned
      then: {align: 1}

examples:
  - name: end-to-end
    parameters: [i8, ptr addrspace(1), ptr addrspace(3), "<3 x float>", i16]
    offsets: [0, 1, 9, 13, 29]
    size: 31
