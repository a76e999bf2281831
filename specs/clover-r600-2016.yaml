# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: clover-r600-2016
extends: clover-r600
doc: >-
  AMD's R600 to Northern Islands GPUs under Clover as of July 2016, which widened small integers
  and advanced by store size. Its faults are left out: a byval struct has its own size here, not
  a pointer's, and what crashed it is refused.
evidence: source
source:
  - src/gallium/state_trackers/clover/llvm/invocation.cpp and core/kernel.cpp (Mesa 7da2c1ff0f)
  - lib/Basic/Targets.cpp (clang 2d0926345d)

detect:
  triple: r600-*
  priority: 0

data_layout: e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64

remove: [address_spaces, placement.slots]

address_spaces:
  private: {number: 0}
  global: {number: 1}
  constant: {number: 2}
  local: {number: 3}
  generic: {number: 4}

arguments:
  - name: sampler
    doc: Clover passed a sampler as a 4-byte scalar, with no kind of its own.
    when: {type_name: sampler_t}
    then: {kind: value}
  - name: local-pointer
    doc: >-
      The slot of a pointer to local memory holds the running total of local memory, which is never
      aligned.
    when: {pointer_to: local}
    then: {kind: local_buffer, pointee_align: 1}

placement:
  inline: [byval, byref]
  slots:
    - name: wide-integer
      doc: An integer wider than 64 bits has no legal integer to be widened to.
      when: {type: integer, bits_above: 64}
      then: {refuse: the target has no integer wider than 64 bits}
    - name: signed-integer
      doc: A signed integer takes the smallest legal width. Only the `signext` attribute marks it as signed.
      when: {type: integer, attribute: signext}
      then: {widen: true, size: store, api_size: {power_of_two: store}, extension: sign}
    - name: integer
      doc: An integer without `signext` takes the smallest legal width, and is extended with zeros.
      when: {type: integer}
      then: {widen: true, size: store, api_size: {power_of_two: store}, extension: zero}
    - name: plain
      doc: >-
        An argument takes its store size, so a 3-vector takes three lanes although its caller passes
        four.
      then: {size: store, api_size: {power_of_two: store}, extension: zero}

examples:
  - name: widened
    source: worked out from make_kernel_args
    parameters: [i8 signext, i8 zeroext, i16 signext, i64, <3 x float>, <3 x i8>, ptr addrspace(1)]
    offsets: [36, 40, 44, 52, 68, 80, 84]
    size: 104
