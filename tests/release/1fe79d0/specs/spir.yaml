abidsl: 1
name: spir
extends: portable
doc: SPIR, the LLVM IR form of OpenCL kernels, with 32-bit pointers.
evidence: compiler

triple: spir-unknown-unknown
detect:
  triple: spir-*
  priority: 1

data_layout: e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1
