"""C and Rust for a kernel in Triton's cache pass what Triton's own launcher was seen to pass."""

import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.bind.programs import C, Rust, arguments, bound, c_output, rust_output
from tests.layers.triton_launches import launch_of, open_launch, values_of
from tests.tools import ROOT, abidsl

LAUNCHES = ["sm_90/annotated", "sm_90/clustered", "sm_90/described", "sm_90/describing"]
LAUNCHES += ["sm_80/mixed", "sm_80/row_sums", "gfx942/row_sums"]


@pytest.fixture(scope="module")
def launches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    zipfile.ZipFile(ROOT / "tests" / "layers" / "triton" / "3.9.zip").extractall(folder)
    opened = [open_launch(folder / name) for name in LAUNCHES]
    return [(replace(kernel, name=f"k{n}"), seen) for n, (kernel, seen) in enumerate(opened)]


def filling(language, kernel, seen):
    values, launch = values_of(kernel, seen), launch_of(kernel, seen)
    data = kernel.pack(*values, launch=launch)
    numbers = [int.from_bytes(v, "little") if isinstance(v, bytes) else v for v in values]
    supplied = {name: value or 0 for name, value in (launch.supplied if launch else {}).items()}
    packed = SimpleNamespace(_plan=kernel._plan, pack=lambda *_, **__: data, unpack=kernel.unpack)
    return arguments(language, packed, numbers, SimpleNamespace(supplied=supplied))


def check(launches, lines):
    for (kernel, seen), numbers, line in zip(launches, lines[::2], lines[1::2], strict=True):
        data = bytes.fromhex(line)
        assert [data[a.offset :][: a.size].hex() for a in kernel.parameters] == seen["parameters"]
        assert numbers == f"{seen['block'][0]} {seen['shared']} {seen['cooperative']:d}"


def test_c(tmp_path, launches):
    body = ""
    for kernel, seen in launches:
        k = kernel.name
        body += f"""{{ static struct {k}_args a; {filling(C(), kernel, seen)}
            printf("%d %d %d\\n", {k}_group_size_x, {k}_dynamic_local_size, {k}_cooperative);
            SHOW(a); }}"""
    body += "static struct k5_args a; CHECK(k5_args_check(&a)); a.x = 8; CHECK(!k5_args_check(&a));"
    check(launches, c_output(tmp_path, [kernel for kernel, _ in launches], body))


def test_rust(tmp_path, launches):
    body = ""
    for kernel, seen in launches:
        k = kernel.name
        body += f"""let mut a = {k}::Args::new(); {filling(Rust(), kernel, seen)}
            println!("{{}} {{}} {{}}",
                {k}::GROUP_SIZE_X, {k}::DYNAMIC_LOCAL_SIZE, {k}::COOPERATIVE);
            show(&a.to_bytes());"""
    body += "assert!(k5::Args { columns: 8, ..k5::Args::new() }.check().is_err());"
    check(launches, rust_output(tmp_path, [kernel for kernel, _ in launches], body))


def test_a_cluster_and_a_tensor_map_are_constants(launches):
    header = bound("c", [kernel for kernel, _ in launches])
    assert f"k1_cluster_size_x = {launches[1][1]['cluster'][0]}" in header
    # The stand-in for the driver starts a map with its type, its swizzle and its box.
    _, swizzle, box, *_ = bytes.fromhex(launches[2][1]["parameters"][0])
    name = launches[2][0].explicit[0].name
    assert f"k2_{name}_swizzle = {swizzle}" in header and f"k2_{name}_box_0 = {box}" in header


def test_the_command_takes_the_metadata_file():
    header = abidsl("bind", ROOT / "examples" / "triton" / "row_sums.json").stdout
    assert "int32_t columns;  // i32, a multiple of 16" in header
