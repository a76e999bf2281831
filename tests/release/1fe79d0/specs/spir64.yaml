abidsl: 1
name: spir64
extends: portable
doc: SPIR, the LLVM IR form of OpenCL kernels, with 64-bit pointers.
evidence: compiler

triple: spir64-unknown-unknown
detect:
  triple: spir64-*
  priority: 1

data_layout: e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1
