"""The emitted loads, run on this machine over packed buffers, with stand-ins for the intrinsics."""

import ctypes
import mmap
import re
import struct
from importlib import import_module

import pytest
from llvmlite import binding, ir

from abidsl.runtime import Launch
from abidsl.targets import catalog
from tests.llvm_python.building import I8, generated, new_function
from tests.tools import abidsl, run

PAGE = 4096
MAP_32BIT = 0x40
# Both ends of each half of the byte that holds it.
THREADS = [0, 5, 127, 128, 255]
ROUTES = [
    (target.name, record.name, route)
    for target in catalog.shipped()
    for record in target.records.values()
    for route in record.routes or [None]
]


@pytest.fixture
def memory():
    """A page, and its address, which fits a 32-bit pointer."""
    page = mmap.mmap(-1, PAGE, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_32BIT)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    if address >> 32:
        pytest.skip("this machine maps nothing below 4 GiB")
    page[:] = b"\xee" * PAGE
    return page, address


def distinct_values(record):
    """Each byte tells its place, and the top bit of each element is set."""
    count = iter(range(1 << 16))

    def element(field):
        data = bytes([*(next(count) % 251 for _ in range(field.size - 1)), 128 + next(count) % 100])
        return int.from_bytes(data, "little", signed=field.signed)

    return {
        f.name: element(f) if f.length is None else tuple(element(f) for _ in range(f.length))
        for f in record.fields
    }


def execute(builder, loads, bodies):
    """Run the function, and return the bytes of each loaded value. `bodies` defines its callees."""
    for slot, value in enumerate(loads.values()):
        address = builder.gep(builder.function.args[0], [ir.IntType(32)(64 * slot)])
        builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)
    builder.ret_void()

    def define(found):
        head = re.sub(r"@\"llvm\.", '@"', found[1])
        return f"define {head} {{ {bodies[found[2]]} }}"

    text = re.sub(r'declare (.*?@"(.*?)".*)', define, str(builder.module)).replace('@"llvm.', '@"')
    text = re.sub(r'@"(.*?)" = external global i64', lambda m: f'@"{m[1]}" = {bodies[m[1]]}', text)
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = binding.parse_assembly(text.replace("unknown-unknown-unknown", ""))
    module.verify()
    machine = binding.Target.from_default_triple().create_target_machine(opt=0)
    output = ctypes.create_string_buffer(64 * len(loads))
    with binding.create_mcjit_compiler(module, machine) as engine:
        engine.finalize_object()
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("f"))(output)
    return {name: output.raw[64 * slot : 64 * slot + 64] for slot, name in enumerate(loads)}


def number(data, type):
    if isinstance(type, ir.ArrayType):
        step = type.element.width // 8
        return tuple(number(data[step * n :], type.element) for n in range(type.count))
    return int.from_bytes(data[: getattr(type, "width", 64) // 8], "little")


def constant_pointer(address, space):
    return f"ret ptr addrspace({space}) inttoptr (i64 {address} to ptr addrspace({space}))"


def hardware(buffer, entry, thread):
    """What each intrinsic gives, from IGC's GenX sources and AMDGPUUsage. The rest is noise."""
    return {
        "llvm.genx.r0.i32": f"ret i32 {buffer | 0x3F}",
        "llvm.genx.r0.v4i32": f"ret <4 x i32> <i32 1, i32 2, i32 {0x44332200 | thread}, i32 4>",
        "llvm.genx.r0.v8i64": f"ret <8 x i64> <{'i64 1, ' * 7}i64 {buffer}>",
        "llvm.vc.internal.read.variable.region.i64.p0i64": '%v = load i64, ptr %".1" ret i64 %v',
        "vc.predef.var.impl.args.buf": f"global i64 {buffer}",
        "vc.predef.var.loc.id.buf": f"global i64 {entry}",
        "llvm.amdgcn.dispatch.ptr": constant_pointer(buffer, 4),
        "llvm.amdgcn.implicitarg.ptr": constant_pointer(buffer, 4),
    }


def check_record(llvm, record, route, values, address, bodies):
    """A record with no route is reached by a pointer of the test's own."""
    builder = new_function(I8.as_pointer())
    if route:
        pointer = llvm.record_pointer(builder, record.name, route)
        assert pointer.type == llvm.record_pointer_type(builder.module, record.name, route)
    else:
        pointer = builder.inttoptr(ir.IntType(64)(address), ir.PointerType())
    wanted = record.unpack(record.pack(**values))
    assert values.items() <= wanted.items()
    loads = {name: llvm.load_field(builder, record.name, pointer, name) for name in wanted}
    for name, data in execute(builder, loads, bodies).items():
        type = loads[name].type
        unsigned = wanted[name] % (1 << type.width) if hasattr(type, "width") else wanted[name]
        assert number(data, type) == unsigned, name


@pytest.mark.parametrize(("target", "name", "route"), ROUTES)
def test_every_field_by_every_route(target, name, route, memory, pointers):
    page, start = memory
    plain, llvm = generated(target)
    record = plain.RECORDS[name]
    values = distinct_values(record)
    if not (route and record.routes[route].index):
        page[64 : 64 + record.size] = record.pack(**values)
        check_record(llvm, record, route, values, start + 64, hardware(start + 64, start + 64, 9))
        return
    table = PAGE // 2
    for thread in THREADS:
        page[:] = b"\xee" * PAGE
        launch = Launch(global_size=(1,), local_size=(1,))
        page[64:160] = plain.IMPLICIT_ARGS.pack(launch, local_id_table_ptr=start + table)
        entry = table + 6 * struct.unpack("b", bytes([thread]))[0]
        page[entry : entry + 6] = record.pack(**values)
        check_record(llvm, record, route, values, None, hardware(start + 64, 0, thread))


@pytest.mark.parametrize("target", ["amdhsa-v4", "amdhsa-v5", "amdhsa-v6", "amdgcn-mesa3d"])
def test_every_implicit_argument(target, memory, pointers):
    page, start = memory
    plain, llvm = generated(target)
    page[:256] = bytes(range(256))
    builder = new_function(I8.as_pointer())
    fields = {field.name: field for field in plain.IMPLICIT_ARGUMENTS}
    loads = {name: llvm.load_implicit_argument(builder, name) for name in fields}
    for name, data in execute(builder, loads, hardware(start, 0, 0)).items():
        assert data.rstrip(b"\0") == bytes(range(fields[name].offset, fields[name].end))


@pytest.mark.parametrize(("target", "name", "route"), [row for row in ROUTES if row[2]])
def test_typed_pointers_suit_an_llvm_that_checks_them(target, name, route):
    plain, llvm = generated(target)
    builder = new_function()
    pointer = llvm.record_pointer(builder, name, route)
    for field in plain.RECORDS[name].fields:
        llvm.load_field(builder, name, pointer, field.name)
    for field in plain.IMPLICIT_ARGUMENTS:
        llvm.load_implicit_argument(builder, field.name)
    builder.ret_void()
    assert "getelementptr" in run("opt-14", "-S", "-verify", input=str(builder.module)).stdout


ODD_SPEC = """\
abidsl: 1
name: odd
extends: spir64
records:
  outer:
    size: 24
    align: 8
    type_name: odd.outer/1
    fields:
      first: {offset: 3, type: u8}
      next: {offset: 16, type: u32}
    routes:
      masked: {address_space: global, base: {call: where, returns: ptr}, clear_low_bits: 4}
  inner:
    size: 16
    align: 2
    fields:
      pair: {offset: 10, type: u16, length: 2}
    routes:
      masked: {address_space: local, base: {record: outer, field: next}, clear_low_bits: 2}
"""


def test_a_users_spec_with_gaps_and_masked_pointers(tmp_path, monkeypatch, memory):
    (tmp_path / "odd.yaml").write_text(ODD_SPEC)
    abidsl("generate", tmp_path / "odd.yaml", "-o", tmp_path, "--package", "oddabi")
    monkeypatch.syspath_prepend(tmp_path / "python")
    plain, llvm = import_module("oddabi.odd"), import_module("oddabi.llvm.odd")
    page, start = memory
    page[32:56] = struct.pack("<3xB12xI4x", 7, start + 128 + 3)
    page[128:144] = struct.pack("<10xHH2x", 0x1122, 0x3344)
    bodies = {"where": constant_pointer(start + 32 + 15, 1)}
    check_record(llvm, plain.OUTER, "masked", {"first": 7, "next": start + 131}, None, bodies)
    check_record(llvm, plain.INNER, "masked", {"pair": (0x1122, 0x3344)}, None, bodies)
