"""Bound code fills what a launch implies, and refuses one that its kernel was not compiled for."""

import struct
from dataclasses import replace

import pytest

from abidsl import load
from abidsl.runtime import Kind, Parameter, Source
from abidsl.runtime.model import types as t
from abidsl.runtime.model.formulas import from_plain
from abidsl.runtime.model.shapes import Encoding, Scalar
from tests.bind.programs import c_output, in_all_languages, python_module, rust_output
from tests.kernels import kernel_of
from tests.tools import CASES

# The kernel, its launch in work-items, and whether CUDA's rules for clusters allow that.
LAUNCHES = [
    ("clustered", 4 * 32, 32, True),
    ("clustered", 3 * 32, 32, False),
    ("clustered", 4 * 64, 64, False),
    ("counted", 3 * 32, 32, True),
]
ALLOWED = [str(is_allowed).lower() for *_, is_allowed in LAUNCHES]


@pytest.fixture
def clusters():
    return list(load(CASES / "43_blocks_are_clusters.ptx").values())


def test_c_needs_whole_clusters(tmp_path, clusters):
    body = "uint64_t out = 0; unsigned char buffer[8]; void *values[] = {&out};"
    for name, size, group, _ in LAUNCHES:
        body += f"""{{ struct {name}_args a; const size_t size = {size}, group = {group};
            struct abidsl_launch launch = {{1, {{{size}}}, {{{group}}}, {{0}}, 0, NULL, 0}};
            const bool is_set = {name}_args_set_launch(&a, 1, &size, &group, NULL);
            const struct abidsl_kernel *kernel = all_find("{name}");
            CHECK(is_set == !abidsl_pack(kernel, buffer, 8, values, 1, &launch).refusal);
            puts(is_set ? "true" : "false"); }}"""
    assert c_output(tmp_path, clusters, body, table="all") == ALLOWED


def test_rust_needs_whole_clusters(tmp_path, clusters):
    body = "".join(
        f"""let launch = Launch::new(&[{size}], &[{group}], &[]).unwrap();
        println!("{{}}", {name}::Args::new().set_launch(&launch).is_ok());"""
        for name, size, group, _ in LAUNCHES
    )
    assert rust_output(tmp_path, clusters, body) == ALLOWED


@pytest.mark.parametrize(("name", "size", "group", "is_allowed"), LAUNCHES)
def test_python_needs_whole_clusters(tmp_path, clusters, name, size, group, is_allowed):
    pack = python_module(tmp_path, clusters)[f"pack_{name}"]
    assert pack(0) == bytes(8)
    if is_allowed:
        assert pack(0, global_size=size, local_size=group) == bytes(8)
    else:
        with pytest.raises(ValueError, match=r"cluster|local size"):
            pack(0, global_size=size, local_size=group)


def computing(formula):
    """Its first local buffer holds its size and its second an offset. Two values follow them."""
    made = kernel_of(t.pointer(3), Parameter(t.pointer(3), align=16), t.i32, t.i32)
    sized, placed, total, computed = made.arguments
    implicit = {"index": None, "kind": Kind.IMPLICIT}
    arguments = (
        replace(sized, source=Source.BLOCK_SIZE),
        placed,
        replace(total, source=Source.LOCAL_BLOCKS_SIZE, **implicit),
        replace(computed, source=Source.COMPUTED, formula=from_plain(formula), **implicit),
    )
    return replace(made, arguments=arguments)


# Each with its value for 100 work-items in groups of 8, and 6 bytes for the unsized array.
FORMULAS = [
    (
        {"sum": ["groups_x", {"product": ["local_size_x", 3, "dimensions"]}, "dynamic_local_size"]},
        43,
    ),
    ({"round_up": [{"modulo": ["global_size_x", 7]}, {"power_of_two": 5}]}, 8),
    ({"max": [{"min": ["remainder_x", 9]}, {"subtract": [{"divide": [9, 2]}, 1]}]}, 4),
    ({"if_less": ["global_offset_x", 1], "then": 5, "else": {"divide": [1, "global_offset_x"]}}, 5),
    ({"if_equal": ["groups_y", 2], "then": 5, "else": {"power_of_two": "global_offset_x"}}, 0),
    ({"divide": [1, "global_offset_x"]}, None),
    ({"round_up": [1, "global_offset_x"]}, None),
    ({"subtract": ["local_size_x", 9]}, None),
    ({"product": ["local_size_x", 1 << 29]}, None),
    ({"modulo": [{"product": ["local_size_x", 1 << 61]}, 5]}, None),
    ({"modulo": [{"sum": ["local_size_x", (1 << 64) - 8]}, 5]}, None),
    ({"modulo": [{"power_of_two": {"sum": ["local_size_x", 1 << 63]}}, 5]}, None),
]


def test_formulas_and_the_sizes_of_local_blocks(tmp_path):
    kernels = [replace(computing(f), name=f"k{n}") for n, (f, _) in enumerate(FORMULAS)]
    c = """const size_t size = 100, group = 8; size_t first = 5, second = 7;
        void *values[] = {&first, &second}; unsigned char out[16];
        const abidsl_launch launch = {1, {100}, {8}, {0}, 6, NULL, 0};"""
    rust = "let launch = Launch::new(&[100], &[8], &[]).unwrap();"
    for kernel, (formula, _) in zip(kernels, FORMULAS, strict=True):
        k, more = kernel.name, ", 6" if "dynamic" in str(formula) else ""
        c += f"""{{ {k}_args a = {{}}; CHECK({k}_args_set_local(&a, 5, 7, 6) == 23);
            const bool fits = {k}_args_set_launch(&a, 1, &size, &group, NULL{more});
            CHECK(fits == !abidsl_pack(all_find("{k}"), out, 16, values, 2, &launch).refusal);
            CHECK(!fits || !memcmp(out, &a, 16)); show(&a, fits ? 16 : 0); }}"""
        rust += f"""let mut a = {k}::Args::new(); a.set_local([5, 7], 6).unwrap();
            let size = a.set_launch(&launch{more}).map_or(0, |()| 16);
            show(&a.to_bytes()[..size]);"""

    def packed(pack):
        try:
            return pack(5, 7, global_size=100, local_size=8, dynamic_local_size=6)
        except ValueError:
            return b""

    def python(m):
        return [packed(getattr(m, f"pack_{kernel.name}")) for kernel in kernels]

    # The blocks take bytes 6 to 11 and 16 to 23.
    expected = [b"" if n is None else struct.pack("<4I", 5, 16, 17, n) for _, n in FORMULAS]
    assert in_all_languages(tmp_path, kernels, c, rust, python, "all") == expected


def test_a_broken_divisibility_is_refused(tmp_path):
    made = kernel_of(t.pointer(1), t.i32)
    shapes = [
        Scalar("*fp32", 8, Encoding.ADDRESS, multiple_of=16),
        Scalar("i32", 4, Encoding.SIGNED, multiple_of=16),
    ]
    arguments = tuple(replace(a, shape=s) for a, s in zip(made.arguments, shapes, strict=True))
    kernels, values = [replace(made, arguments=arguments)], [(32, -16), (40, 16), (32, -17)]
    c = rust = ""
    for address, count in values:
        c += f"""{{ k_args a = {{}}; a.arg0 = {address}; a.arg1 = {count}; unsigned char out[16];
            void *values[] = {{&a, (char *)&a + 8}}; const bool fits = k_args_check(&a);
            CHECK(fits == !abidsl_pack(all_find("k"), out, 16, values, 2, NULL).refusal);
            show(&a, fits ? 12 : 0); }}"""
        rust += f"""let mut a = k::Args::new(); a.arg0 = {address}; a.arg1 = {count};
            let bytes = std::panic::catch_unwind(|| a.to_bytes()).ok();
            assert_eq!(bytes.is_some(), a.check().is_ok());
            show(&bytes.map_or(vec![], |bytes| bytes[..12].to_vec()));"""

    def packed(pack, *values):
        try:
            return pack(*values)[:12]
        except ValueError:
            return b""

    def python(m):
        return [packed(m.pack_k, *each) for each in values]

    expected = [struct.pack("<Qi", 32, -16), b"", b""]
    assert in_all_languages(tmp_path, kernels, c, rust, python, "all") == expected


def test_a_block_grows_to_hold_its_kernels_variable(tmp_path):
    made = kernel_of(t.pointer(3), t.pointer(3))
    first, second = (replace(a, pointee_align=1) for a in made.arguments)
    kernels = [replace(made, arguments=(replace(first, pointee_size=24), second))]
    c = """k_args a = {}, b; CHECK(k_args_set_local(&a, 5, 7, 0) == 31); SHOW(a);
        size_t sizes[] = {5, 7}; void *values[] = {sizes, sizes + 1};
        CHECK(abidsl_pack(all_find("k"), &b, 8, values, 2, NULL).dynamic_local_memory == 31);
        CHECK(!memcmp(&a, &b, 8));"""
    rust = """let mut a = k::Args::new();
        assert_eq!(a.set_local([5, 7], 0).unwrap().total, 31); show(&a.to_bytes());"""
    found = in_all_languages(tmp_path, kernels, c, rust, lambda m: [m.pack_k(5, 7)], "all")
    assert found == [struct.pack("<2I", 0, 24)]
