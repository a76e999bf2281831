abidsl: 1
name: amdhsa-v6
extends: amdhsa-v5
doc: AMD GPUs under the HSA runtime, code object version 6. Arguments lie as in version 5.
evidence: compiler

detect:
  doc: LLVM 22 makes version 6 of a module that has no flag.
  triple: [amdgcn-*-amdhsa*, amdgpu*-*-amdhsa*]
  module_flag: {amdhsa_code_object_version: 600}
  without_flag: true
