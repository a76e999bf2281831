import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abidsl import Error
from abidsl.llvm_text.signatures import parse_parameter
from abidsl.llvm_text.types import parse_type
from abidsl.runtime import Parameter
from abidsl.runtime.model import types as t
from tests.ir.modules import signatures_of

scalars = st.one_of(
    st.integers(1, 300).map(t.integer),
    st.sampled_from(list(t.FLOATS.values())),
    st.integers(0, 9).map(t.pointer),
)
any_type = st.recursive(
    scalars | st.builds(t.vector, scalars, st.integers(1, 17)),
    lambda inner: (
        st.builds(t.array, inner, st.integers(0, 9))
        | st.builds(t.structure, st.lists(inner, max_size=4), st.booleans())
    ),
    max_leaves=12,
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(any_type)
def test_a_type_reads_back_alone_and_as_llvm_prints_it(type):
    assert parse_type(str(type)) == type
    text = f"define spir_kernel void @k({type} %x) {{ ret void }}"
    assert signatures_of(text, "spir64")["k"].parameters[0].type == type


@pytest.mark.parametrize(
    "text",
    [
        'target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)',
        'target("spirv.Sampler")',
        'target("a, b", { i8, [2 x <3 x ptr addrspace(1)>] }, {}, <{ i8 }>, 7)',
        "<vscale x 4 x i32>",
    ],
)
def test_types_without_a_layout_keep_llvms_spelling(text):
    assert parse_type(text) == t.opaque(text)


def test_typed_pointers_and_loose_spacing():
    assert parse_type(" {i8,float addrspace(3)**}\r\n") == t.structure([t.i8, t.pointer(0)])
    assert parse_parameter("%opencl.image2d_ro_t.7 addrspace(1)* %src") == Parameter(
        t.pointer(1), "src", pointee_name="opencl.image2d_ro_t"
    )


def test_a_parameter_with_attributes():
    text = 'ptr byval([5 x i32]) align 16 alignstack(4) captures(none) "a"="b" noundef %"x y"'
    assert parse_parameter(text) == Parameter(
        t.pointer(),
        "x y",
        byval=t.array(t.i32, 5),
        align=16,
        stack_align=4,
        attributes=("captures", "a", "noundef"),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a type is missing"),
        ("flaot", "did you mean 'float'"),
        ("I32", "did you mean 'i32'"),
        ("i0", "at least 1"),
        ("i99999999", "over the limit"),
        ("[4 i32]", "expected 'x'"),
        ("[-1 x i8]", "at least 0"),
        (f"[{'9' * 5000} x i8]", "limit of 4000 digits"),
        ("<2 x {}>", "a vector holds"),
        ("{ i8, }", "expected a type"),
        ("%S", "not defined"),
        ("{" * 100_000, "limit of 128"),
        ("i32, i32", "found ','"),
        ("i32 i32", "found 'i32'"),
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("parse", [parse_type, parse_parameter])
def test_bad_types(parse, text, message):
    with pytest.raises(Error, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("i32 byval(i8)", "only a pointer"),
        ("ptr byval", r"'\(' is missing"),
        ("ptr align 3", "power of two"),
        ("ptr %a %b", "the end of the parameter"),
        ("ptr by_val(i8)", "did you mean 'byval'"),
        ("i8 singext", "did you mean 'signext'"),
    ],
)
def test_bad_parameters(text, message):
    with pytest.raises(Error, match=message):
        parse_parameter(text)
