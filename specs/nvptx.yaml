# yaml-language-server: $schema=../abidsl/spec/schema.json
abidsl: 1
name: nvptx
extends: opencl
abstract: true
doc: NVIDIA GPUs through LLVM's 64-bit NVPTX back end and ptxas.
source:
  - llvm/include/llvm/Support/NVPTXAddrSpace.h
  - llvm/lib/Target/NVPTX/NVPTXUtilities.cpp
  - llc 22; ptxas 13, and ptxas 12.9 for processors before sm_75

remove: [kernels]

data_layout: e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64

address_spaces:
  generic: {number: 0}
  global: {number: 1}
  shared: {number: 3, doc: OpenCL's local memory.}
  constant: {number: 4}
  local: {number: 5, doc: OpenCL's private memory.}
  tensor: {number: 6}
  shared_cluster: {number: 7}
  param: {number: 101}

kernels:
  doc: spir_kernel alone makes an ordinary function.
  calling_conventions: {ptx_kernel: 71}
  annotation: kernel

annotations:
  doc: >-
    LLVM 21 and 22 turn the keys that have an attribute or a convention into it while parsing.
    Each count has the name of the launch bound that it states.
  metadata: nvvm.annotations
  keys:
    kernel: {key: kernel, marks: function, calling_convention: ptx_kernel}
    read_only_image: {key: rdoimage, marks: parameter}
    write_only_image: {key: wroimage, marks: parameter}
    read_write_image: {key: rdwrimage, marks: parameter}
    sampler: {key: sampler, marks: [parameter, variable]}
    texture: {key: texture, marks: variable}
    surface: {key: surface, marks: variable}
    managed: {key: managed, marks: variable}
    alignment: {key: align, marks: parameter, encoding: indexed_value, attribute: alignstack}
    grid_constant: {key: grid_constant, marks: parameter, encoding: index_list, attribute: nvvm.grid_constant}
    max_threads: {key: maxntid, lanes: [x, y, z], marks: function, encoding: count, attribute: nvvm.maxntid}
    required_threads: {key: reqntid, lanes: [x, y, z], marks: function, encoding: count, attribute: nvvm.reqntid}
    cluster_size: {key: cluster_dim_, lanes: [x, y, z], marks: function, encoding: count, attribute: nvvm.cluster_dim}
    min_blocks: {key: minctasm, marks: function, encoding: count, attribute: nvvm.minctasm}
    max_registers: {key: maxnreg, marks: function, encoding: count, attribute: nvvm.maxnreg}
    max_cluster_rank: {key: [maxclusterrank, cluster_max_blocks], marks: function, encoding: count, attribute: nvvm.maxclusterrank}
    blocks_are_clusters: {marks: function, attribute: nvvm.blocksareclusters}

processors:
  default: sm_80
  families:
    maxwell_to_pascal: {names: [sm_50, sm_52, sm_53, sm_60, sm_61, sm_62]}
    volta_to_ada: {names: [sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_88, sm_89]}
    hopper: {names: [sm_90, sm_90a]}
    blackwell: {names: ["sm_10?", "sm_10??", sm_110, "sm_110?", "sm_12?", "sm_12??"]}

arguments:
  - name: annotated-sampler
    before: pipe
    doc: >-
      A parameter that is annotated as a sampler becomes a .samplerref, whether it is an i64 or a
      pointer.
    when: {annotation: sampler}
    then: {kind: sampler}
  - name: read-only-image
    after: annotated-sampler
    doc: A parameter that is annotated as a read-only image becomes a .texref.
    when: {annotation: read_only_image}
    then: {kind: image, access: read_only}
  - name: write-only-image
    after: read-only-image
    doc: A parameter that is annotated as a write-only image becomes a .surfref.
    when: {annotation: write_only_image}
    then: {kind: image, access: write_only}
  - name: read-write-image
    after: write-only-image
    doc: A parameter that is annotated as a read-write image becomes a .surfref.
    when: {annotation: read_write_image}
    then: {kind: image, access: read_write}
  - name: byval
    after: read-write-image
    doc: The bytes of a byval parameter lie in the buffer, even when they are a pointer's.
    when: {attribute: byval}
    then: {kind: value}
  - name: local-pointer
    doc: The slot of a pointer to shared memory holds an offset into the block's shared memory.
    when: {pointer_to: shared}
    then: {kind: local_buffer}

placement:
  doc: byref is ignored, so such a parameter is a plain pointer.
  inline: byval
  slots:
    - name: handle
      doc: An annotated image or sampler is a 64-bit handle, whatever its type.
      when: {annotation: [sampler, read_only_image, write_only_image, read_write_image]}
      then: {as_pointer_to: generic}
    - name: empty
      doc: For a parameter with no bytes, llc aborts or prints an empty array, which ptxas rejects.
      when: {empty: true}
      then: {refuse: PTX has no zero-sized parameters}
    - name: scalar
      doc: >-
        A pointer, or a scalar of a common width, has a PTX type of its own and ignores every
        alignment attribute.
      when:
        not: {attribute: byval}
        any:
          - {type: pointer}
          - {type: integer, bits: [1, 8, 16, 32, 64]}
          - {type: float, bits: [32, 64]}
      then: {}
    - name: odd-scalar
      doc: For a scalar of an unusual width, llc crashes or prints a type such as .u24, which ptxas rejects.
      when:
        type: [integer, float]
        not: {any: [{attribute: byval}, {bits: 16}, {bits_above: 127}]}
      then: {refuse: "PTX has no scalar of this width; use 8, 16, 32, 64 or 128 bits"}
    - name: stack-aligned
      doc: >-
        The `alignstack` attribute sets the alignment of a parameter that PTX passes as a byte
        array, even below its type's.
      when: {attribute: alignstack}
      then:
        align: {if_equal: [stack_align_attribute, 0], then: natural, else: stack_align_attribute}
    - name: internal
      doc: >-
        When nothing outside the module can call the kernel, the back end aligns each byte array for
        wide loads.
      when: {linkage: [internal, private], address_taken: false}
      then: {align: {max: [align_attribute, {min: [natural, 128]}, 16]}}
    - name: bytes
      doc: >-
        PTX passes any other parameter as a byte array. Its type's alignment is capped, but an
        `align` attribute is not.
      then: {align: {max: [align_attribute, {min: [natural, 128]}]}}
  origins:
    volta_to_ada:
      doc: ptxas aligns the address in the constant bank, not the offset. An alignment above 32 shows this.
      base: 0x160
      up_to: 4352
    hopper:
      doc: ptxas aligns the address in the constant bank. An alignment above 16 shows this, even on a first parameter.
      base: 0x210
  limits:
    before-volta: {size: 4352, processor: maxwell_to_pascal}
    before-ptx-81: {size: 4352, feature: ptx, below: 81}
    largest: {size: 32764}

launch_bounds:
  blocks_are_clusters:
    doc: The grid of a launch counts clusters, and not blocks.
    flag_attribute: nvvm.blocksareclusters

local_memory:
  doc: ptxas lays out shared variables, and drops the ones that it finds unused.
  address_space: shared
  allocator: unknown
  reserved:
    doc: From sm_90 on, a block's own shared memory starts at address 1024.
    size: 1024
    cpus: ["sm_9?", "sm_???", "sm_????"]
