abidsl: 1
name: beignet
extends: spir
doc: >-
  Intel GPUs under Beignet, which compiled 32-bit SPIR. Constants follow the data layout. Beignet's
  own arithmetic dropped a struct's tail padding, ignored packing and at first sized a 3-vector as
  three lanes; none of that is reproduced.
evidence: source
source: backend/src/llvm/llvm_gen_backend.cpp and llvm_passes.cpp (intel/beignet 912f7a4e, f72309a5)

detect:
  triple: spir-*
  priority: 0

remove: [address_spaces.global_device, address_spaces.global_host]

address_spaces:
  generic: {number: 4, doc: Early releases used this number for images.}
