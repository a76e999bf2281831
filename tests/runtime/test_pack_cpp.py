"""The C++ packer gives Python's bytes, and refuses what Python refuses."""

import struct
from pathlib import Path

import pytest

from abidsl import Launch, Local
from abidsl.runtime.model import types as t
from abidsl.runtime.packing.floats import FORMATS
from abidsl.targets import catalog
from tests import everything, rounding
from tests.kernels import CPUS, big_endian, kernel_of, launch_for, pointed, spread
from tests.tools import WARNINGS, run

HERE = Path(__file__).parent


def cpp_type(type, lines):
    if isinstance(type, t.Integer):
        return f"types::integer({type.bits})"
    if isinstance(type, t.Float):
        return f'types::floating("{type}", {type.bits})'
    if isinstance(type, t.Pointer):
        return f"types::pointer({type.address_space})"
    if isinstance(type, t.Vector):
        return f"types::vector({cpp_type(type.element, lines)}, {type.count})"
    inner = [
        cpp_type(m, lines)
        for m in getattr(type, "members", None) or [getattr(type, "element", t.i8)]
    ]
    name = f"members{len(lines)}"
    lines.append(f"constexpr Type {name}[] = {{{', '.join(inner)}}};")
    if isinstance(type, t.Array):
        return f"types::array({name}[0], {type.count})"
    return f"types::structure({{{name}, {len(type.members)}}}, {int(type.packed)})"


def cpp_parameter(parameter, lines):
    text = f"Parameter({cpp_type(parameter.type, lines)}).with_align({parameter.align or 0})"
    access = "Access::ReadOnly" if parameter.access else "Access::None"
    attributes = " ".join(parameter.attributes)
    return (
        f'{text}.with_attributes("{attributes}").with_type_name("{parameter.type_name}", {access})'
    )


def cpp_value(value):
    if isinstance(value, tuple):
        return f"members({', '.join(map(cpp_value, value))})"
    if isinstance(value, Local):
        return f"Local{{{value.nbytes}}}"
    if isinstance(value, float):
        return value.hex()
    if value < -(2**63):
        return f"-(detail::Int128(1) << {value.bit_length() - 1})"
    return f"{value}ULL" if value >= 0 else f"{value}LL"


def packing_cases():
    """C++ for each case, and the lines that it should print."""
    declarations, calls, expected = [], [], []
    for n, (target, parameters, values) in enumerate(spread()):
        kernel = kernel_of(*parameters, target=target, attributes={})
        launch = launch_for(kernel)
        listed = ", ".join(cpp_parameter(parameter, declarations) for parameter in parameters)
        function = f'Function("{CPUS.get(target.partition("-")[0], "")}")'
        supplied = "".join(f'{{"{name}", {value}}}, ' for name, value in launch.supplied.items())
        declarations += [
            f"constexpr auto k{n} = {target.replace('-', '_')}::layout({{{listed}}}, {function});",
            f'constexpr Supplied s{n}[] = {{{supplied}{{"unlisted", 1}}}};',
        ]
        operands = f"buffer, launch(s{n}), {', '.join(map(cpp_value, values))}"
        data = map(pointed, kernel._plan.explicit, values)
        texts = ", ".join('"' + "".join(f"\\{b:o}" for b in each) + '"' for each in data)
        declarations.append(f"const void *const p{n}[] = {{{texts}}};")
        for call, layout in (
            (f"pack(k{n}, buffer, launch(s{n}), value_list(p{n}, {len(values)}))", kernel),
            (f"pack(k{n}, {operands})", kernel),
            (f"pack<k{n}>({operands})", kernel),
            (f"pack(big_endian(k{n}), {operands})", big_endian(kernel)),
        ):
            calls.append(f"print({call}, *k{n}.size);")
            expected.append(
                f"{layout.pack(*values, launch=launch).hex()} {kernel.local_memory(*values)}"
            )
    text = "\n".join([*declarations, "void packing_cases() {", *calls, "}\n"])
    return text, expected


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    text, expected = packing_cases()
    (folder / "cases.hpp").write_text(text)
    flags = [
        *WARNINGS,
        "-fno-exceptions",
        "-fno-rtti",
        f"-I{everything.folder() / 'cpp'}",
        f"-I{folder}",
    ]
    run("g++", *flags, "-fsyntax-only", HERE / "pack.cpp")
    traps = ["-fsanitize=undefined", "-fsanitize-trap=all"]
    run("clang++-22", *flags, *traps, HERE / "pack.cpp", "-o", folder / "pack")
    return folder / "pack", expected


def test_both_languages_pack_the_same_bytes(built):
    program, expected = built
    assert run(program, "kernels").stdout.splitlines() == expected


def test_host_values_and_refusals(built):
    assert run(built[0], "checks").stdout == "done\n"


def test_rounding_is_llvms(built):
    lines, expected = [], []
    for type, number, bits in rounding.cases():
        is_integer = isinstance(number, int)
        word = number if is_integer else struct.unpack("<q", struct.pack("<d", number))[0]
        lines.append(f"{list(FORMATS).index(type.name)} {is_integer:d} {word}")
        size = max(type.bits // 8, 4)
        expected.append("refused" if bits is None else f"{bits.to_bytes(size, 'little').hex()} 0")
    assert run(built[0], "floats", input="\n".join(lines)).stdout.splitlines() == expected


def test_records_are_filled_alike(built):
    launch = Launch((1000, 30), (64, 7), (5, 6), {"printf_buffer_ptr": 0xAB})
    hsa, intel = catalog.target("amdhsa-v5"), catalog.target("intel-neo-v0")
    expected = [
        intel.record("implicit_args").pack(launch, simd_width=16, global_offset_y=9),
        hsa.record("dispatch_packet").pack(launch, header_type=2, header_release_scope=2),
        hsa.record("kernel_descriptor").pack(kernel_code_entry_byte_offset=-256),
    ]
    assert run(built[0], "records").stdout.split() == [data.hex() for data in expected]
