"""`layout --svg`. The expected offsets are the cases' answers."""

from dataclasses import replace

import pytest
from gpuabi import Parameter, amdhsa_v5, nvptx_cuda, spir64
from gpuabi import types as t
from gpuabi.runtime import InBuffer, Piece

from abidsl import load
from abidsl.kernels.module import Module
from abidsl.report.picture import module_svg
from tests.pictures import assert_legible, boxes, texts
from tests.tools import CASES, abidsl


def picture(*kernels, errors=None):
    svg = module_svg(Module("some-target", {k.name: k for k in kernels}, errors or {}))
    assert_legible(svg)
    return svg


def test_the_command_draws_a_kernel():
    svg = abidsl("layout", CASES / "18_nvvm_annotations.ll", "--kernel=legacy", "--svg=-").stdout
    assert boxes(svg) == {"lead": (0, 1), "s": (16, 24), "img": (24, 32), "smp": (32, 40)}
    assert "15 bytes, padding" in texts(svg)


def test_a_header_and_implicit_arguments():
    (kernel,) = load(CASES / "15_mesa_prefix.ll", "clover-r600").values()
    drawn = boxes(picture(kernel))
    assert (drawn["group_count_x"], drawn["local_size_z"]) == ((0, 4), (32, 36))
    assert [drawn[argument.name][0] for argument in kernel.explicit] == [36, 40]
    assert len(drawn) == 9 + 2 + 4


def test_a_large_value_takes_three_rows():
    svg = picture(nvptx_cuda.layout([t.i8, t.array(t.i8, 32_000), t.i32], cpu="sm_90"))
    assert boxes(svg) == {"arg0": (0, 1), "arg1": (1, 32_001), "arg2": (32_004, 32_008)}
    assert len(svg) < 3000


def test_pieces():
    kernel = amdhsa_v5.layout([t.i32])
    split = replace(
        kernel.arguments[0], location=InBuffer(None, (Piece(44, 4, 0), Piece(48, 12, 8)))
    )
    svg = picture(replace(kernel, arguments=(split,), size=64))
    assert boxes(svg) == {"arg0+0": (44, 48), "arg0+8": (48, 60)}


def test_what_has_no_bytes_in_the_buffer_is_listed():
    listed = texts(picture(spir64.layout([t.i8, t.pointer(1)])))
    assert listed[1:6] == [
        "the consumer chooses the offsets:",
        "arg0",
        "1 byte, i8",
        "arg1",
        "8 bytes, global",
    ]
    listed = texts(picture(amdhsa_v5.layout([t.structure([]), t.i8])))
    assert listed[listed.index("not in the buffer:") :][1:3] == ["arg0", "0 bytes, {}"]


def test_too_many_kernels_arguments_and_refusals_are_counted():
    wide = nvptx_cuda.layout([t.i64] * 4000, cpu="sm_90")
    errors = {f"bad{n}": "no" for n in range(10)}
    svg = picture(*(replace(wide, name=f"k{n}") for n in range(100)), errors=errors)
    assert {
        "3872 more are not drawn",
        "84 more kernels are not drawn; choose one with --kernel",
        "bad0 is refused: no",
        "6 more kernels are refused",
    } < set(texts(svg))
    assert "padding" not in " ".join(texts(svg))
    assert len(svg) < 1 << 20
    assert texts(picture()) == ["there are no kernels for some-target"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("</text><a>&amp;]]>--", "</text><a>&amp;]]>--"),
        ("a\0\n\x1b\udc80\uffff", r"a\x00\n\x1b\udc80\uffff"),
        ("start" + "x" * 100_000 + "end", None),
        ("名前" * 100, None),
    ],
    ids=["markup", "control", "long", "wide"],
)
def test_names_stay_text_and_fit(name, shown):
    parameters = [Parameter(type, name=name) for type in (t.i8, t.i16, t.i64)]
    svg = picture(replace(amdhsa_v5.layout(parameters), name=name), errors={name: name})
    assert len(svg.encode()) < 16_000
    if shown:
        assert shown in texts(svg)
    else:
        assert any(
            s.startswith(name[:5]) and "…" in s and s.endswith(name[-3:]) for s in texts(svg)
        )
