"""Our arithmetic against LLVM's own DataLayout."""

import pytest
from llvmlite import binding

from abidsl import Error
from abidsl.runtime import DataLayout
from abidsl.runtime.model import types as t
from abidsl.spec.load import load_spec
from abidsl.targets import catalog
from tests.codegen.questions import Questions

LAYOUTS = sorted({target.data_layout.text for target in catalog.shipped()})
UNUSUAL = ["", "E-p:16:16-i32:16-i64:32-f64:32-f80:32-v128:32-a:64-n16", "i24:64-i128:128-p3:24:32"]


@pytest.mark.parametrize("text", LAYOUTS + UNUSUAL)
def test_sizes_alignments_and_offsets(text):
    questions = Questions(load_spec("amdhsa-v5"), catalog.target("amdhsa-v5"), seed=text)
    types = [questions.type(depth=3) for _ in range(400)]
    source = "".join(f"@g{n} = external global {type}\n" for n, type in enumerate(types))
    ours, theirs = DataLayout(text), binding.create_target_data(text)
    module = binding.parse_assembly(source)
    for type, variable in zip(types, module.global_variables, strict=True):
        real = variable.global_value_type
        assert ours.size(type) == theirs.get_abi_size(real), type
        assert ours.align(type) == theirs.get_abi_alignment(real), type
        if isinstance(type, t.Struct):
            members = range(len(type.members))
            assert list(ours.offsets(type)) == [theirs.get_element_offset(real, n) for n in members]


TRIO = t.structure([t.i32] * 3)
TAILED = t.structure([t.i32, t.i8])


# As `opt-22 -passes=instcombine` folds them under the spir layout.
@pytest.mark.parametrize(
    ("type", "indices", "offset"),
    [
        (t.array(t.array(t.i32, 3), 2), [0, 1, 2], 20),
        (t.array(TRIO, 2), [0, 1, 1], 16),
        (t.array(TRIO, 2), [-1, -1, 2], -28),
        (t.structure([TAILED, t.i8]), [0, 1], 8),
        (t.structure([t.i8, t.i32], packed=True), [1, 1], 6),
        (t.structure([t.vector(t.f32, 3), t.f32]), [0, 1], 16),
        (t.structure([t.i8, t.structure([t.f64, t.vector(t.f32, 4)])]), [0, 1], 16),
        (t.structure([t.i1, t.i8]), [0, 1], 1),
    ],
)
def test_getelementptr(type, indices, offset):
    assert catalog.target("beignet").data_layout.gep_offset(type, indices) == offset


def test_types_past_a_limit_are_refused():
    with pytest.raises(Error, match="4 GiB"):
        DataLayout("").size(t.array(t.array(t.i64, 1 << 20), 1 << 20))
    for grow, message in (
        (lambda x: t.array(x, 1), "deeper"),
        (lambda x: t.structure([x, x]), "members"),
    ):
        type = t.i8
        with pytest.raises(Error, match=message):
            for _ in range(200):
                type = grow(type)
