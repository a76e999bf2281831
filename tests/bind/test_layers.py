"""A user's spec over a binary: its fields reach the bound code, and kernelParams."""

import ctypes

from abidsl import Launch, load, runtime
from abidsl.runtime import Parameter
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests.bind.programs import c_output, rust_output
from tests.layers.test_examples import BUFFER, LAYERS, TRITON


def test_tritons_scratch_pointers_are_members(tmp_path):
    module = load(TRITON / "scale.cuda.cubin", LAYERS / "triton-cuda.yaml@3.9")
    kernels = [module["scale"].typed("float *x, float k, float *out, int n")]
    fill = """a.x = 0x1000; a.k = 2.5; a.out = 0x2000; a.n = 7;
        a.global_scratch = 0x3000; a.profile_scratch = 0x4000;"""
    body = f"let mut a = scale::Args::new(); {fill} show(&a.to_bytes());"
    assert rust_output(tmp_path, kernels, body) == [BUFFER.hex()]
    body = f"""struct scale_args a, b; memset(&a, 0, sizeof a); {fill} SHOW(a);
        uint64_t x = 0x1000, out = 0x2000, first = 0x3000, second = 0x4000;
        void *values[] = {{&x, &a.k, &out, &a.n}};
        struct abidsl_supplied own[] =
            {{{{"global_scratch", &first, 8}}, {{"profile_scratch", &second, 8}}}};
        struct abidsl_launch launch = {{1, {{128}}, {{128}}, {{0}}, 0, own, 2}};
        CHECK(!abidsl_pack(all_find("scale"), &b, sizeof b, values, 4, &launch).refusal);
        SHOW(b);"""
    assert c_output(tmp_path, kernels, body, table="all") == [BUFFER.hex()] * 2


FIRST_IS_IMPLICIT = """
abidsl: 1
name: first
extends: amdhsa-v6
arguments:
  - {name: environment, before: pipe, when: {position: 0}, then: {kind: implicit, name: dyn_ptr}}
"""


def test_pointers_follow_the_kernels_own_order(tmp_path):
    """The layer's pointer comes first. AMD's hidden arguments are the driver's to add."""
    (tmp_path / "first.yaml").write_text(FIRST_IS_IMPLICIT)
    target = catalog.target(tmp_path / "first.yaml")
    parameters = [Parameter(t.pointer(0), "dyn_ptr"), Parameter(t.i64, "n")]
    kernel = runtime.layout(target, parameters, runtime.Function("k", cpu="gfx900"))
    pointers = kernel.pack_pointers(7, launch=Launch(1, 1, supplied={"dyn_ptr": 0x50}))
    assert [ctypes.c_uint64.from_address(at).value for at in pointers] == [0x50, 7]
