"""Records and implicit arguments against the compilers and the runtimes' headers."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from gpuabi import Error
from gpuabi.llvm import amdhsa_v5, clover_r600, intel_vc
from llvmlite import binding, ir

from abidsl import load
from tests.llvm_python.building import I8, I32, I64, generated, new_function, new_module
from tests.tools import clang_opencl, run

# A function whose address is taken has to fetch these from the buffer.
VC_SOURCE = """
target triple = "spir64-unknown-unknown"
declare <3 x i32> @llvm.genx.QUERY.v3i32()
define spir_func i32 @f() noinline "VCFunction" "VCStackCall" "referenced-indirectly" {
  %all = call <3 x i32> @llvm.genx.QUERY.v3i32()
  %y = extractelement <3 x i32> %all, i32 1
  ret i32 %y
}
define spir_kernel void @k(i64 addrspace(1)* %out) "VCFunction" "VCSLMSize"="0" {
  store i64 ptrtoint (i32 ()* @f to i64), i64 addrspace(1)* %out
  ret void
}
"""


def igc_dump(folder, query, device):
    run("llvm-as-14", "-o", "m.bc", input=VC_SOURCE.replace("QUERY", query), cwd=folder)
    extensions = "--spirv-ext=+SPV_INTEL_vector_compute,+SPV_INTEL_function_pointers"
    unknown = "--spirv-allow-unknown-intrinsics=llvm.genx."
    run("llvm-spirv-15", "m.bc", "-o", "m.spv", extensions, unknown, cwd=folder)
    dumping = os.environ | {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(folder)}
    options = f"-spirv_input -file m.spv -device {device} --format zebin -options -vc-codegen"
    run("ocloc", "compile", "-q", *options.split(), cwd=folder, env=dumping)
    (dump,) = folder.glob("VC_*_optimized.ll")
    return dump.read_text()


def steps(text):
    """What @f computes after instcombine, as nested text: free of names, order and flags."""
    text = re.sub("target triple.*", "", text)  # opt does not know IGC's.
    printed = run("opt-22", "-S", "-passes=instcombine<no-verify-fixpoint>", input=text).stdout
    body = printed[printed.index("@f(") :].partition("\n}")[0]
    values = {}
    for name, text in re.findall(r"^  (%\S+) = (.*)", body, re.M):
        text = re.sub(r"tail |inbounds |nuw |nonnull |, align \d+", "", text)
        values[name] = re.sub(r"%[\w.]+", lambda m: f"({values.get(m[0], m[0])})", text)
    return next(value for value in reversed(values.values()) if value.startswith("load"))


@pytest.mark.parametrize(("device", "route"), [("tgllp", "on_register"), ("dg2", "in_memory")])
@pytest.mark.parametrize(
    ("query", "record", "field"),
    [
        ("group.count", "implicit_args", "group_count_y"),
        ("local.id", "local_id", "y"),
    ],
)
def test_the_same_types_and_steps_as_igc(tmp_path, device, route, query, record, field):
    theirs = igc_dump(tmp_path, query, device)
    builder = new_function(I64.as_pointer())
    builder.module.data_layout = generated("intel-vc")[0].DATA_LAYOUT.text
    value = intel_vc.load_field(
        builder, record, intel_vc.record_pointer(builder, record, route), field
    )
    builder.store(builder.zext(value, I64), builder.function.args[0])
    builder.ret_void()
    ours = str(binding.parse_assembly(str(builder.module), binding.create_context()))

    assert re.findall(r"^%vc.* = type .*", ours, re.M)
    for pattern in (r"^%vc.* = type .*", r"^@llvm.vc.*", r'= \{ "VCPredefinedVariable" \}'):
        assert set(re.findall(pattern, ours, re.M)) == set(re.findall(pattern, theirs, re.M))
    assert steps(ours) == steps(theirs)


def lanes(name, offset, step):
    return {f"{name}_{axis}": offset + step * n for n, axis in enumerate("xyz")}


# clang's record layouts of implicit_args_base.h and implicit_args.h (compute-runtime e37c60bf2a).
INTEL = {
    "struct_size": 0,
    "struct_version": 1,
    "num_work_dim": 2,
    "simd_width": 3,
    **lanes("local_size", 4, 4),
    **lanes("global_size", 16, 8),
    "printf_buffer_ptr": 40,
    **lanes("global_offset", 48, 8),
    "local_id_table_ptr": 72,
    **lanes("group_count", 80, 4),
}
V0 = INTEL | {"rt_global_buffer_ptr": 96, "assert_buffer_ptr": 104}
V1 = V0 | {"scratch_ptr": 112, "sync_buffer_ptr": 120, **lanes("enqueued_local_size", 128, 4)}
V2 = V0 | {"sync_buffer_ptr": 112, **lanes("enqueued_local_size", 120, 4)}
del V2["simd_width"]
# offsetof on hsa_kernel_dispatch_packet_t (ROCR 5.2.3).
PACKET = {
    "header": 0,
    "setup": 2,
    **lanes("workgroup_size", 4, 2),
    **lanes("grid_size", 12, 4),
    "private_segment_size": 24,
    "group_segment_size": 28,
    "kernel_object": 32,
    "kernarg_address": 40,
    "completion_signal": 56,
}
# AMDHSAKernelDescriptor.h (LLVM 22).
DESCRIPTOR = {
    "group_segment_fixed_size": 0,
    "private_segment_fixed_size": 4,
    "kernarg_size": 8,
    "kernel_code_entry_byte_offset": 16,
    "compute_pgm_rsrc3": 44,
    "compute_pgm_rsrc1": 48,
    "compute_pgm_rsrc2": 52,
    "kernel_code_properties": 56,
    "kernarg_preload": 58,
}


@pytest.mark.parametrize(
    ("target", "record", "size", "offsets"),
    [
        ("intel-vc", "implicit_args", 96, INTEL),
        ("intel-vc", "local_id", 6, {"x": 0, "y": 2, "z": 4}),
        ("intel-neo-v0", "implicit_args", 128, V0),
        ("intel-neo-v1", "implicit_args", 160, V1),
        ("intel-neo-v2", "implicit_args", 160, V2),
        ("intel-neo-v0", "local_ids_simd16", 96, lanes("ids", 0, 32)),
        ("intel-neo-v0", "local_ids_simd32", 192, lanes("ids", 0, 64)),
        ("amdhsa-v5", "dispatch_packet", 64, PACKET),
        ("amdhsa-v5", "kernel_descriptor", 64, DESCRIPTOR),
    ],
)
def test_llvm_puts_the_members_where_the_headers_do(target, record, size, offsets):
    plain, llvm = generated(target)
    module = new_module()
    struct = llvm.record_type(module, record)
    data = binding.create_target_data(plain.DATA_LAYOUT.text)
    assert struct.get_abi_size(data, module.context) == size
    indices = plain.RECORDS[record].indices
    found = {n: struct.get_element_offset(data, i, module.context) for n, i in indices.items()}
    assert found == offsets


def load_offsets(assembly):
    """By kernel, the offset of its one load."""
    found = {}
    for name, body in re.findall(r"^([a-z]\w+):.*?\n(.*?)s_endpgm", assembly, re.M | re.S):
        loads = re.findall(r"_load_(?:b32|b64|u16) \S+, \S+,? (?:\S+ offset:)?(\w+)", body)
        (found[name],) = (int(offset, 0) for offset in loads)
    return found


def reading_kernels(names, read):
    module = new_module()
    sink = ir.Constant(I64, 0x1000).inttoptr(I64.as_pointer(1))
    for name in names:
        builder = new_function(
            I64, I8, module=module, name=name, calling_convention="amdgpu_kernel"
        )
        builder.store(builder.zext(read(builder, name), I64), sink)
        builder.ret_void()
    return module


@pytest.mark.parametrize("version", [4, 5, 6])
def test_llc_reads_each_implicit_argument_where_its_metadata_lists_it(tmp_path, version, pointers):
    plain, llvm = generated(f"amdhsa-v{version}")
    names = [field.name for field in plain.IMPLICIT_ARGUMENTS]
    module = reading_kernels(names, llvm.load_implicit_argument)
    module.add_named_metadata(
        "llvm.module.flags", [I32(1), "amdhsa_code_object_version", I32(100 * version)]
    )
    # gfx12 has 16-bit loads of both kinds, so every offset shows as it is.
    command = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1200", "-o"]
    read = load_offsets(run(*command, "-", input=str(module)).stdout)
    assert list(read) == names

    # Between them, these two have every conditional slot.
    listed = {}
    kernel = "define amdgpu_kernel void @k(i64 %a, ptr addrspace(3) %b) { ret void }\n"
    flag = f'!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}00}}\n'  # noqa: E501
    for more in ("", '!llvm.printf.fmts = !{!1}\n!1 = !{!"1:1:4:%d"}'):
        old = [*command[:2], "-mcpu=gfx803", "-filetype=obj", "-o", tmp_path / "k.o"]
        run(*old, input=kernel + flag + more)
        listed |= {a.name: a.offset for a in load(tmp_path / "k.o")["k"].arguments[2:]}
    assert read == listed


@pytest.mark.parametrize(
    ("attribute", "refused"),
    [
        ('"amdgpu-no-heap-ptr"', {"heap_v1"}),
        ('"amdgpu-implicitarg-num-bytes"="80"', {"heap_v1", "hostcall_buffer"}),
        ('"amdgpu-no-implicitarg-ptr"', {"heap_v1", "hostcall_buffer", "printf_buffer"}),
        ("nounwind", set()),
    ],
)
def test_a_slot_that_the_kernel_switches_off_is_refused(attribute, refused):
    for name in ("heap_v1", "hostcall_buffer", "printf_buffer"):
        builder = new_function(calling_convention="amdgpu_kernel")
        set.add(builder.function.attributes, attribute)
        if name in refused:
            with pytest.raises(Error, match=f"^the kernel 'f' is not passed {name}$"):
                amdhsa_v5.load_implicit_argument(builder, name)
            assert not builder.block.instructions
        else:
            assert amdhsa_v5.load_implicit_argument(builder, name).type == I64


def test_llc_reads_the_dispatch_packet_where_clang_does(tmp_path):
    names = [f"{name}_{axis}" for name in ("workgroup_size", "grid_size") for axis in "xyz"]
    source = tmp_path / "k.cl"
    kernel = "kernel void NAME() { *(global ulong *)0x1000 = __builtin_amdgcn_NAME(); }\n"
    source.write_text("".join(kernel.replace("NAME", name) for name in names))
    flags = ["-mcpu=gfx1200", "-mcode-object-version=4", "-S"]
    theirs = clang_opencl(source, tmp_path / "k.s", "amdgcn-amd-amdhsa", *flags).read_text()

    def read(builder, name):
        packet = amdhsa_v5.record_pointer(builder, "dispatch_packet")
        return amdhsa_v5.load_field(builder, "dispatch_packet", packet, name)

    text = str(reading_kernels(names, read))
    ours = run("llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1200", input=text).stdout
    assert load_offsets(ours) == load_offsets(theirs) == {name: PACKET[name] for name in names}


def test_declarations_are_made_once_and_the_kernel_is_marked(pointers):
    builder = new_function()
    for _ in range(2):
        intel_vc.record_pointer(builder, "implicit_args", "on_register")
        intel_vc.require_record(builder.function, "implicit_args")
        intel_vc.require_record(builder.function, "local_id")
    builder.ret_void()
    text = str(binding.parse_assembly(str(builder.module), binding.create_context()))
    assert (text.count("declare "), text.count("= external global i64")) == (1, 1)
    assert '= { "RequiresImplArgsBuffer" }' in text


def test_a_declaration_with_another_pointer_type_is_used():
    builder = new_function()
    type = ir.FunctionType(ir.PointerType(addrspace=4), [])
    ir.Function(builder.module, type, "llvm.amdgcn.implicitarg.ptr")
    assert amdhsa_v5.load_implicit_argument(builder, "grid_dims").type == ir.IntType(16)
    builder.ret_void()
    binding.parse_assembly(str(builder.module)).verify()


def test_threads_that_share_a_context_get_one_type():
    context = ir.Context()
    with ThreadPoolExecutor(8) as pool:
        modules = [ir.Module(context=context) for _ in range(64)]
        made = pool.map(lambda module: intel_vc.record_type(module, "implicit_args"), modules)
    assert len({id(struct) for struct in made}) == 1
    assert "implicit" not in str(new_module())


def taken(builder, kind):
    module = builder.module
    if kind == "type":
        module.context.get_identified_type("vc.implicit.args.buf.type").set_body(I8)
    elif kind == "function":
        ir.Function(module, ir.FunctionType(I64, []), "llvm.genx.r0.i32")
    else:
        ir.GlobalVariable(module, I32, "llvm.vc.predef.var.impl.args.buf")
    route = "on_register" if kind == "variable" else "in_memory"
    intel_vc.record_pointer(builder, "implicit_args", route)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b: intel_vc.record_pointer(b, "implicit_arg"), "did you mean 'implicit_args'"),
        (lambda b: intel_vc.record_pointer(b, "local_id"), "needs a route; it has on_register, "),
        (lambda b: intel_vc.record_pointer(b, "local_id", "x"), "has no route 'x'; it has on_"),
        (lambda b: amdhsa_v5.record_pointer(b, "kernel_descriptor"), "has no route; a kernel"),
        (lambda b: intel_vc.load_field(b, "local_id", I64(0), "x"), "expected a pointer"),
        (lambda b: intel_vc.load_field(b, "implicit_args", None, "simd"), "has no field 'simd'"),
        (lambda b: amdhsa_v5.load_implicit_argument(b, "grid_dim"), "did you mean 'grid_dims'"),
        (lambda b: clover_r600.load_implicit_argument(b, "grid_dimension"), "has no route to its"),
        (lambda b: taken(b, "type"), "has a type 'vc.implicit.args.buf.type' with other members"),
        (lambda b: taken(b, "function"), r"not a function of type i32 \(\)"),
        (lambda b: taken(b, "variable"), "not a variable of type i64"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(Error, match=message):
        mistake(new_function())
