import json
import re
from pathlib import Path

import pytest

from abidsl.formats.llvm_process import canonical
from abidsl.llvm_text.pipes import call_sites, specialize
from abidsl.targets import catalog
from tests.ir.modules import AMD, module_of
from tests.tools import CASES, abidsl, clang_opencl, missing, run

PIPE = "ptr addrspace(1) %pipe"
LEADING = {
    "__read_pipe_2": f"{PIPE}, ptr nonnull %packet",
    "__write_pipe_2": f"{PIPE}, ptr %packet",
    "__read_pipe_4": f"{PIPE}, ptr addrspace(5) null, i32 7, ptr %packet",
    "__write_pipe_4": f"{PIPE}, ptr addrspace(5) null, i32 7, ptr %packet",
    "__get_pipe_num_packets_ro": PIPE,
}
DECLARATIONS = """
declare i32 @__read_pipe_2(ptr addrspace(1), ptr, i32, i32)
declare i32 @__write_pipe_2(ptr addrspace(1), ptr, i32, i32)
declare i32 @__read_pipe_4(ptr addrspace(1), ptr addrspace(5), i32, ptr, i32, i32)
declare i32 @__write_pipe_4(ptr addrspace(1), ptr addrspace(5), i32, ptr, i32, i32)
declare i32 @__get_pipe_num_packets_ro(ptr addrspace(1), i32, i32)
"""
READ = f"call i32 @__read_pipe_2({LEADING['__read_pipe_2']}, i32 4, i32 4)"


def program(*lines, declarations=DECLARATIONS):
    body = "\n".join(lines)
    return f"{declarations}\ndefine void @k({PIPE}, ptr %packet, i32 %n) {{\n{body}\nret void }}"


def specialized(text):
    result = specialize(module_of(text), catalog.target("amdhsa-v5"))
    return canonical(result.encode(), "result.ll")


def calls(text):
    return re.findall(r"call i32 (@__.*\))", text)


def by_opt(text):
    return run("opt-22", f"-mtriple={AMD}", "-passes=amdgpu-simplifylib", "-S", input=text).stdout


def test_calls_equal_opts():
    shapes = [(1 << n, 1 << n) for n in range(8)] + [(8, 4), (12, 4), ("%n", 4), (4, "%n")]
    text = program(
        *(
            f"call i32 @{name}({leading}, i32 {size}, i32 {align}) {attribute}"
            for name, leading in LEADING.items()
            for size, align in shapes
            for attribute in ("nounwind", "nobuiltin")
        )
    )
    assert calls(specialized(text)) == calls(by_opt(text)) != calls(text)


def test_only_what_the_device_library_defines_is_called():
    libraries = [*Path("/usr/lib").glob("*/amdgcn/bitcode/opencl.bc")] or missing(
        "rocm-device-libs"
    )
    symbols = set(run("llvm-nm-22", "--defined-only", "-j", libraries[0]).stdout.split())
    text = program(
        *(
            f"call i32 @{name}({leading}, i32 {size}, i32 {size})"
            for name, leading in LEADING.items()
            for size in (0, 12, *(1 << n for n in range(10)))
        )
    )
    called = {call[1 : call.index("(")] for call in calls(specialized(text))}
    assert "__read_pipe_2_256" in by_opt(text)
    assert called <= symbols
    assert {name for name in symbols if re.fullmatch(r"__\w+_pipe_\d_\d+", name)} <= called


def test_all_but_the_last_two_operands_is_kept():
    declaration = (
        "declare !note !{} spir_func noundef i32 "
        '@__read_pipe_2(ptr addrspace(1), ptr nonnull, i32 noundef, i32 signext) "a"="b"'
    )
    call = READ.replace("call", "tail call spir_func")
    lines = (f'%"a = b" = {call} cold ["x"(i32 1)], !note !{{}}', call)
    result = specialized(program(*lines, declarations=declaration))
    new = f"tail call spir_func i32 @__read_pipe_2_4({PIPE}, ptr nonnull %packet)"
    assert f'%"a = b" = {new} #1 [ "x"(i32 1) ], !note !0\n' in result
    added = "declare spir_func noundef i32 @__read_pipe_2_4(ptr addrspace(1), ptr nonnull) #0\n"
    assert result.count(added) == 1
    assert specialized(result) == result


@pytest.mark.parametrize(
    ("declarations", "reason"),
    [
        ("define i32 @__read_pipe_2(ptr addrspace(1), ptr, i32, i32) { ret i32 0 }", "defines"),
        ("declare i32 @__read_pipe_2(ptr addrspace(1), ptr, i32, i32) nobuiltin", "nobuiltin"),
        ("declare i32 @__read_pipe_2(ptr, ptr, i32, i32)", "does not match"),
        (DECLARATIONS + "declare void @__read_pipe_2_4()", "a different __read_pipe_2_4"),
        (DECLARATIONS + "@__read_pipe_2_4 = global i8 0", "a different __read_pipe_2_4"),
    ],
    ids=range(5),
)
def test_calls_that_must_stay_generic(declarations, reason):
    text = program(READ, declarations=declarations)
    (site,) = call_sites(module_of(text), catalog.target("amdhsa-v5"))
    assert reason in site.reason
    assert calls(specialized(text)) == calls(text)


@pytest.mark.parametrize(
    ("triple", "level", "version", "first"),
    [
        (AMD, "-O0", 14, "__read_pipe_2_4"),
        (AMD, "-O2", 22, "__read_pipe_2_4"),
        ("spir64", "-O2", 19, "__read_pipe_2"),
    ],
)
def test_case_26_through_the_command(triple, level, version, first, tmp_path):
    flags = ("-S", "-emit-llvm", "-g", level)
    ir = clang_opencl(CASES / "26_pipe.cl", tmp_path / "k.ll", triple, *flags, version=version)
    output = tmp_path / "out.ll"
    listed = json.loads(abidsl("pipes", ir, "-o", output, "--json").stdout)["calls"]
    assert [(c["symbol"], c["size"], c["align"]) for c in listed if c["function"] == "pump"] == [
        (first, 4, 4),
        ("__write_pipe_2", 12, 4),
    ]
    assert re.search(rf"call .*@{first}\(", run("opt-22", "-passes=verify", "-S", output).stdout)
