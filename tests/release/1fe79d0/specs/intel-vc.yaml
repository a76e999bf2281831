abidsl: 1
name: intel-vc
extends: intel
doc: >-
  Intel's vector compiler as of March 2022, when the implicit-argument buffer had 96 bytes.
  Later releases append the fields of intel-neo-v1 and make local pointers 32 bits wide.
evidence: compiler
source:
  - IGC/VectorCompiler/lib/Utils/GenX/ImplicitArgsBuffer.cpp (intel/intel-graphics-compiler 43ce16059)
  - shader dumps of ocloc 22.43, for tgllp and dg2

triple: genx64-unknown-unknown
detect:
  triple: genx64-*

data_layout: e-p:64:64-p6:32:32-i64:64-n8:16:32:64

remove: [address_spaces.global_device, address_spaces.global_host]

address_spaces:
  program: {number: 5}
  global_a32: {number: 6, doc: Global memory through 32-bit addresses.}

kernels:
  function_attribute: CMGenxMain

records:
  implicit_args:
    type_name: vc.implicit.args.buf.type
    function_attribute: RequiresImplArgsBuffer
    routes:
      on_register:
        doc: Before XeHP the payload arrives in registers, and a predefined variable has the address.
        address_space: global
        base:
          call: llvm.vc.internal.read.variable.region.i64.p0i64
          returns: i64
          variable: llvm.vc.predef.var.impl.args.buf
          variable_attribute: VCPredefinedVariable
          operands: [0, 1, 1, 0]
      in_memory:
        doc: From XeHP the buffer starts the payload, whose address is in the upper bits of r0.0.
        address_space: global_a32
        base: {call: llvm.genx.r0.i32, returns: i32}
        clear_low_bits: 6
      in_stateless_memory:
        doc: Later releases use this for 64-bit addressing. No compiler at hand confirms it.
        source: IGC/VectorCompiler/lib/Utils/GenX/ImplicitArgsBuffer.cpp (intel/intel-graphics-compiler 98fff7164)
        address_space: global
        base: {call: llvm.genx.r0.v8i64, returns: <8 x i64>, lane: 7}

  local_id:
    type_name: vc.ia.local.id.type
    routes:
      on_register:
        doc: The variable already points at this thread's entry.
        address_space: global
        base:
          call: llvm.vc.internal.read.variable.region.i64.p0i64
          returns: i64
          variable: llvm.vc.predef.var.loc.id.buf
          variable_attribute: VCPredefinedVariable
          operands: [0, 1, 1, 0]
      in_memory: &table
        doc: >-
          The table, indexed by the thread's number in the low byte of r0.2. The compiler
          sign-extends that byte.
        address_space: global
        base: {record: implicit_args, field: local_id_table_ptr}
        index: {call: llvm.genx.r0.v4i32, returns: <4 x i32>, view: <16 x i8>, lane: 8}
      in_stateless_memory: *table
