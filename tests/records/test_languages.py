"""Records hold the bytes that their offsets state, in every language and for every compiler."""

import json
import math
import random
import runpy
from functools import cache

import pytest

from abidsl import Error, Launch
from abidsl.targets import catalog
from tests.records.random_records import ENUMS, as_packed, sample, spec_of
from tests.tools import WARNINGS, abidsl, run

SEED, SIZE = 1, 60
ORDERS = ["little", "big"]


@cache
def cases(order, seed=SEED):
    """The spec, then each record that C names, with a value and its bytes."""
    spec, chance = spec_of(seed, SIZE, order), random.Random(seed)
    fields = [field for record in spec["records"].values() for field in record["fields"].values()]
    inline = {field["record"] for field in fields if field.get("anonymous")}
    inline -= {field.get("record") for field in fields if not field.get("anonymous")}
    named = [name for name in spec["records"] if name not in inline]
    return spec, [(name, *sample(spec, name, chance)) for name in named]


def snippet(folder, spec, language):
    (folder / "random.yaml").write_text(json.dumps(spec))
    command = ["random.yaml", "--section", "records", "--only", language, "-o", "out"]
    abidsl("generate", *command, cwd=folder)
    (path,) = (folder / "out" / language).rglob("random_records.*")
    return path


def assignments(spec, record, values, path):
    for key, value in values.items():
        field = spec["records"][record]["fields"][key]
        yield from _assigned(
            spec, field, value, path if field.get("anonymous") else f"{path}.{key}"
        )


def _assigned(spec, field, value, path):
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _assigned(spec, field, item, f"{path}[{position}]")
    elif isinstance(value, dict):
        yield from assignments(spec, field["record"], value, path)
    elif "enum" in field:
        yield f"{path} = (__typeof__({path})){value}{'u' if value > 0 else ''};"
    elif isinstance(value, float) or abs(value) < 1 << 31:
        yield f"{path} = {value + 0}; if ({path} != {value + 0}) return 1;"
    else:
        yield f"{path} = {value}{'u' if field['type'].startswith('u') else ''};"


MAIN = """
#include "{header}"
#include <stdio.h>
static void show(const void *start, size_t size) {{
  for (size_t n = 0; n < size; ++n) printf("%02x", ((const unsigned char *)start)[n]);
  puts("");
}}
int main(void) {{ {body} }}
"""


def printed(folder, header, body, *command):
    (folder / "main.c").write_text(MAIN.format(header=header, body=body))
    run(*command, folder / "main.c", "-o", folder / "main")
    return run(folder / "main").stdout.split()


def test_c(tmp_path, seed=SEED):
    (spec, samples), body = cases("little", seed), ""
    for name, values, _ in samples:
        record = spec["records"][name]
        type = f"{'union' if record['union'] else 'struct'} gpuabi_random_{name}"
        body += f"""{{ static {type} a; _Static_assert(_Alignof({type}) == {record["align"]}, "");
            {" ".join(assignments(spec, name, values, "a"))} show(&a, sizeof a); }}\n"""
    header = snippet(tmp_path, spec, "c")
    for compiler in ("gcc", "clang-22"):
        found = printed(tmp_path, header, body, compiler, "-std=c11", *WARNINGS[1:])
        assert found == [data.hex() for _, _, data in samples]


ELSEWHERE = {
    "32-bit x86": "clang-22 -xc -std=c11 -target i686-linux-gnu -ffreestanding -nostdlibinc",
    "Arm": "clang-14 -xc -std=c11 -target aarch64-none-elf -ffreestanding -nostdlibinc",
    "OpenCL C": "clang-22 -xcl -cl-std=CL1.2 -target spir64 -nostdinc -cl-no-stdinc",
    "HIP": "clang-22 -xhip --offload-arch=gfx900 --cuda-device-only -nogpuinc -nogpulib",
    "CUDA": "clang-22 -xcuda --cuda-gpu-arch=sm_80 --cuda-device-only -nocudainc -nocudalib",
}


def test_the_same_c_holds_its_assertions_on_devices_and_other_hosts(tmp_path, seed=SEED):
    header = snippet(tmp_path, cases("little", seed)[0], "c")
    (tmp_path / "use.cu").write_text(f'#include "{header}"\n')
    strict = ["-Wall", "-Werror", "-Wno-unknown-cuda-version"]
    for command in ELSEWHERE.values():
        run(*command.split(), *strict, "-fsyntax-only", tmp_path / "use.cu")
    run("nvcc", "-arch=sm_80", "-ptx", "use.cu", cwd=tmp_path)


def test_c_packs_for_a_big_endian_target(tmp_path, seed=SEED):
    spec, samples = cases("big", seed)
    header, body, expected = snippet(tmp_path, spec, "c"), "", []
    for name, values, data in samples:
        if f"_{name}_pack(" in header.read_text():
            body += f"""{{ static struct gpuabi_random_{name} a; uint8_t out[sizeof a];
                {" ".join(assignments(spec, name, values, "a"))}
                gpuabi_random_{name}_pack(&a, out); show(out, sizeof out); }}\n"""
            expected.append(data.hex())
    assert len(expected) > 10
    assert printed(tmp_path, header, body, "gcc", "-std=c11", *WARNINGS[1:]) == expected


def test_cpp(tmp_path, seed=SEED):
    (spec, samples), body = cases("little", seed), "using namespace gpuabi::sections::random;"
    for name, values, _ in samples:
        type = name.upper()
        body += f"""{{ static {type} a;
            static_assert(__is_trivial({type}) && __is_standard_layout({type}));
            {" ".join(assignments(spec, name, values, "a"))} show(&a, sizeof a); }}\n"""
    header = snippet(tmp_path, spec, "cpp")
    for compiler in ("g++", "clang++-22"):
        found = printed(tmp_path, header, body, compiler, "-xc++", *WARNINGS)
        assert found == [data.hex() for _, _, data in samples]


def rust_value(spec, field, value):
    if isinstance(value, list):
        return f"[{', '.join(rust_value(spec, field, item) for item in value)}]"
    if not isinstance(value, dict):
        return f"{field['enum'].title()}({value})" if "enum" in field else str(value).lower()
    record, steps = spec["records"][field["record"]], ""
    for key, item in value.items():
        inner = record["fields"][key]
        text = rust_value(spec, inner, item)
        if "width" in inner:
            steps += f"v.set_{key}({text}).unwrap(); assert!(v.{key}() == {text});"
        else:
            steps += f"v.set_{key}({text});" if record["union"] else f"v.{key} = {text};"
    return f"{{ let mut v = {field['record'].upper()}::new(); {steps} v }}"


@pytest.mark.parametrize("order", ORDERS)
def test_rust(tmp_path, order, seed=SEED):
    (spec, samples), body = cases(order, seed), ""
    for name, values, _ in samples:
        value = rust_value(spec, {"record": name}, values)
        body += f"show(&{name.upper()}::from_bytes(&{value}.to_bytes()).to_bytes());\n"
    path = snippet(tmp_path, spec, "rust")
    (tmp_path / "main.rs").write_text(f"""#[path = "{path}"] mod records; use records::*;
        fn show(bytes: &[u8]) {{
            println!("{{}}", bytes.iter().map(|byte| format!("{{byte:02x}}")).collect::<String>());
        }}
        fn main() {{ {body} }}""")
    run("rustfmt", "--check", path)
    run("rustc", "--edition=2021", "-Dwarnings", "-Funsafe-code", "main.rs", cwd=tmp_path)
    assert run(tmp_path / "main").stdout.split() == [data.hex() for _, _, data in samples]


def holds(found, value):
    """Whether what `unpack` gave has this value in it."""
    if isinstance(value, dict):
        return all(holds(found[key], item) for key, item in value.items())
    if isinstance(value, list):
        return all(holds(*pair) for pair in zip(found, value, strict=True))
    return found == value


@pytest.mark.parametrize("order", ORDERS)
def test_python(tmp_path, order, seed=SEED):
    spec, samples = cases(order, seed)
    module = runpy.run_path(str(snippet(tmp_path, spec, "python")))
    assert ENUMS["signed"]["values"]["below"] == module["Signed"].BELOW
    for records in (module["RECORDS"], catalog.target(str(tmp_path / "random.yaml")).records):
        for name, values, data in samples:
            given = as_packed(spec, name, values)
            assert records[name].pack(**given) == data
            assert holds(records[name].unpack(data), given)


def test_a_python_snippet_works_formulas_out(tmp_path):
    rounded = {"round_up": ["global_size", {"product": ["pointer_size", 2]}]}
    share = {"if_less": ["dimensions", 2], "then": 7, "else": {"divide": [9, "global_offset_y"]}}
    fields = {
        "padded": {"offset": 0, "type": "u8", "lanes": ["x", "y"], "value": rounded},
        "share": {"offset": 2, "type": "u8", "value": share},
    }
    record = {"size": 3, "align": 1, "fields": fields}
    spec = {"abidsl": 1, "name": "random", "data_layout": "e-p:64:64", "records": {"r": record}}
    module = runpy.run_path(str(snippet(tmp_path, spec, "python")))
    whole = catalog.target(tmp_path / "random.yaml").record("r")
    for pack, launch in ((module["R"].pack, module["Launch"]), (whole.pack, Launch)):
        assert pack(launch(33, 1)) == bytes([48, 16, 7])
        assert pack(launch((1, 17), (1, 1), (0, 2))) == bytes([16, 32, 4])
        with pytest.raises((ValueError, Error), match="divides by zero"):
            pack(launch((1, 1), (1, 1)))
        with pytest.raises((ValueError, Error), match="padded_x"):
            pack(launch(250, 1))


@pytest.mark.parametrize(("second", "is_alike"), [("u8", False), ("u32", True)])
def test_bit_fields_that_windows_lays_out_otherwise_stop_its_compilers(tmp_path, second, is_alike):
    """The struct's alignment leaves room to grow, so its size would not tell."""
    low = {"offset": 0, "type": "u32", "width": 3}
    fields = {"low": low, "high": low | {"type": second, "shift": 3}}
    record = {"size": 16, "align": 16, "natural_padding": True, "fields": fields}
    header = snippet(tmp_path, {"abidsl": 1, "name": "random", "records": {"r": record}}, "c")
    flags = ["-target", "x86_64-pc-windows-msvc", "-ffreestanding", "-fsyntax-only", "-xc"]
    done = run("clang-22", *flags, header, check=False)
    assert (done.returncode == 0, "Microsoft's ABI" in done.stderr) == (is_alike, not is_alike)


NAMES = "record launch record_field any value field route self new SIZE layout bytes class default"


@pytest.mark.parametrize("kind", ["enums", "records"])
def test_names_that_the_generated_code_has_too(tmp_path, kind):
    names = NAMES.split()
    members = [name for name in names if name != "launch"]
    bits = {name: {"offset": n, "type": "u8", "width": 8} for n, name in enumerate(members)}
    count = {"count": {"offset": 0, "type": "u8", "value": "dimensions"}}
    spec = {"abidsl": 1, "name": "random", "enums": {}, "records": {}}
    enum = {"values": {name: n for n, name in enumerate(names)}}
    record = {"size": len(bits), "align": 1, "fields": bits}
    spec[kind] = dict.fromkeys(names, enum if kind == "enums" else record)
    spec["records"]["filled"] = {"size": 1, "align": 1, "fields": count}
    run("gcc", "-xc", "-Werror", "-fsyntax-only", snippet(tmp_path, spec, "c"))
    header = snippet(tmp_path, spec, "cpp")
    run("g++", *WARNINGS, "-fsyntax-only", "-xc++", "-", input=f'#include "{header}"')
    flags = ["--edition=2021", "-Dwarnings", "--crate-type=lib", "--emit=metadata"]
    run("rustc", *flags, snippet(tmp_path, spec, "rust"), cwd=tmp_path)
    module = runpy.run_path(str(snippet(tmp_path, spec, "python")))
    assert module["FILLED"].pack(module["Launch"]((1, 1), (1, 1))) == bytes([2])
    assert module["Record_"].CLASS == 12 if kind == "enums" else module["RECORD"].size == 13


def test_python_packs_back_whatever_it_unpacked(tmp_path, seed=SEED):
    """Unions then hold gaps that are not zero, NaNs with any payload, and bools past 1."""
    spec, chance = cases("little", seed)[0], random.Random(seed)
    overlay = {"real": {"type": "f32"}, "flag": {"type": "bool"}, "raw": {"type": "u32"}}
    fields = {name: {"offset": 0, **field} for name, field in overlay.items()}
    unions = {"overlay": {"union": True, "size": 4, "align": 4, "fields": fields}}
    for name, record in spec["records"].items():
        raw = {"offset": 0, "type": "u8", "length": record["size"]}
        fields = {"raw": raw, "held": {"offset": 0, "record": name}}
        size = {"size": record["size"], "align": record["align"]}
        unions[f"over_{name}"] = {"union": True, **size, "fields": fields}
    module = runpy.run_path(
        str(snippet(tmp_path, spec | {"records": spec["records"] | unions}, "python"))
    )
    for records in (module["RECORDS"], catalog.target(tmp_path / "random.yaml").records):
        for name in unions:
            data = chance.randbytes(records[name].size)
            assert records[name].pack(**records[name].unpack(data)) == data
        signalling = bytes.fromhex("0200807f")
        assert records["overlay"].pack(**records["overlay"].unpack(signalling)) == signalling
        for contradiction in ({"real": math.nan, "raw": 1}, {"flag": True, "raw": 0}):
            with pytest.raises((ValueError, Error), match=r"contradicts|disagree"):
                records["overlay"].pack(**contradiction)
