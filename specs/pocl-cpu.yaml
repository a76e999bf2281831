# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: pocl-cpu
extends: opencl
doc: >-
  PoCL's driver for x86-64 processors. It compiles a kernel to a function that runs one work-group,
  `_pocl_kernel_<name>_workgroup(void **arguments, context *, group x, group y, group z)`.
evidence: driver
source:
  - lib/llvmopencl/AutomaticLocals.cc and include/pocl_context.h (pocl/pocl)
  - the work-group functions of PoCL 3.1, 5.0, 6.0 and 7.1

versions:
  of: PoCL
  known: ["3.1", "5", "6", "7"]

# Every host module has this triple, so nothing detects the target.
triple: x86_64-pc-linux-gnu

data_layout: e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128

remove: [arguments.queue, constants, pipes]

address_spaces:
  generic: {number: 0, doc: "Global, constant and local memory are all the process's own."}

argument_metadata:
  source_space: kernel_arg_addr_space

arguments:
  - name: pipe
    doc: The driver has no pipes and no device-side queues.
    when: {any: [{qualifier: pipe}, {type_name: queue_t}]}
    then: {refuse: the target has no pipes or queues}
  - name: local-pointer
    doc: >-
      Only the metadata tells a pointer to local memory, which OpenCL numbers 3. The driver aligns
      its block for the widest vector.
    when: {type: pointer, source_space: 3}
    then: {kind: local_buffer, pointee_align: 128}
  - name: buffer
    doc: OpenCL numbers global memory 1 and constant memory 2.
    when: {type: pointer, source_space: [1, 2]}
    then: {kind: buffer}
  - name: other-pointer
    after: buffer
    doc: Without the metadata, a local buffer would be taken for a global one.
    when: {type: pointer}
    then: {refuse: "kernel_arg_addr_space does not say that it is global, constant or local"}

placement:
  offsets: indirect
  appends_local_variables: true
  inline: byval
  slots:
    - name: byval
      doc: The kernel reads a struct where the array points, and relies on its `align` attribute.
      when: {attribute: byval}
      then: {align: larger}

records:
  context:
    doc: The launch, as PoCL 5.0 to 7.1 read it.
    since: "5"
    size: 112
    align: 8
    fields:
      num_groups: &num_groups
        doc: The number of work-groups.
        offset: 0
        type: u64
        lanes: [x, y, z]
        value: groups
      global_offset: &global_offset
        doc: The global ID of the first work-item.
        offset: 24
        type: u64
        lanes: [x, y, z]
        value: global_offset
      local_size: &local_size
        doc: The number of work-items in a work-group.
        offset: 48
        type: u64
        lanes: [x, y, z]
        value: local_size
      printf_buffer: &printf_buffer
        doc: The buffer that printf writes to.
        offset: 72
        type: u64
        points_to: generic
      printf_buffer_position: &printf_buffer_position
        doc: It points to a u32, which counts the bytes that printf has written.
        offset: 80
        type: u64
        points_to: generic
      printf_buffer_capacity: &printf_buffer_capacity
        doc: The size of printf's buffer.
        offset: 88
        type: u32
      global_var_buffer:
        doc: The memory of the program's global variables.
        offset: 96
        type: u64
        points_to: generic
      work_dim:
        doc: The number of dimensions in the launch, from 1 to 3.
        offset: 104
        type: u32
        value: dimensions
      execution_failed:
        doc: The launcher clears it, and a work-group that fails sets it. Before PoCL 7 it is padding.
        since: "7"
        offset: 108
        type: u32

  context_v3:
    doc: The launch, as PoCL 3.1 reads it.
    size: 96
    align: 8
    fields:
      num_groups: *num_groups
      global_offset: *global_offset
      local_size: *local_size
      printf_buffer: *printf_buffer
      printf_buffer_position: *printf_buffer_position
      printf_buffer_capacity: *printf_buffer_capacity
      work_dim:
        doc: The number of dimensions in the launch, from 1 to 3.
        offset: 92
        type: u32
        value: dimensions

examples:
  - name: a-pointer-needs-its-metadata
    parameters: [ptr]
    refused: kernel_arg_addr_space
