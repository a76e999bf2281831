"""Bound code refuses a launch that its kernel was not compiled for."""

import pytest

from abidsl import load
from tests.bind.programs import c_output, python_module, rust_output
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
