abidsl: 1
name: spirv64
extends: portable
doc: LLVM IR on its way to OpenCL's SPIR-V, with 64-bit pointers.
evidence: compiler

triple: spirv64-unknown-unknown
detect:
  triple: [spirv64-*, spirv64v*]
  priority: 1

data_layout: e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1
