"""Implicit parameters and float fields. The expected bytes come from `struct`."""

import struct
from pathlib import Path

import pytest

import abidsl
from abidsl import runtime as rt
from abidsl.runtime.model import types as t
from abidsl.targets import catalog
from tests import tools

SPEC = Path(__file__).with_name("stepper.yaml")
PARAMETERS = [t.pointer(), t.i8, rt.Parameter(t.f32, "time_step"), t.i32, t.i16]
BUFFER = struct.pack("<Qb3xfih2xf4xd", 0x1000, 7, 0.1, 3, -3, -2, 0.1)
RECORD = struct.pack("<f4xd2f", -0.1, 5, 0, 0)

PROGRAM = r"""
#include <cstdio>
#include <gpuabi/runtime/pack.hpp>
#include <gpuabi/stepper.hpp>
using namespace gpuabi;
constexpr Parameter step = [] { Parameter p(types::f32); p.name = "time_step"; return p; }();
constexpr auto kernel =
    stepper::layout({types::pointer(), types::i8, step, types::i32, types::i16}, Function("sm_80"));
static_assert(std::is_same_v<decltype(stepper::Gauge::level), float>);
template <class T> void show(const T &bytes) {
  for (const unsigned char byte : bytes) std::printf("%02x", byte);
  std::puts("");
}
int main() {
  Supplied given[] = {{"context", 0x1000}, {"time_step", 0.1}, {"gain", -2}, {"bias", 0.1}};
  const Launch launch({8, 9}, {4, 4}, {}, given);
  unsigned char buffer[40], record[24];
  if (pack(kernel, buffer, launch, 7)) show(buffer);
  if (pack<kernel>(buffer, launch, 7)) show(buffer);
  const Supplied values[] = {{"level", -0.1}, {"total", 5}};
  if (pack(stepper::Gauge::RECORD, record, values)) show(record);
  given[0] = {"context", 1.5};
  std::puts(pack(kernel, buffer, launch, 7).reason.data());
}
"""


def test_python_packs_and_unpacks():
    target = catalog.target(SPEC)
    kernel = rt.layout(target, PARAMETERS, cpu="sm_80")
    supplied = {"context": 0x1000, "time_step": 0.1, "gain": -2, "bias": 0.1}
    assert kernel.pack(7, launch=abidsl.Launch((8, 9), (4, 4), supplied=supplied)) == BUFFER
    values = kernel.unpack(BUFFER)
    assert (values["arg0"], values["rows"], values["gain"], values["bias"]) == (7, 3, -2.0, 0.1)
    gauge = target.record("gauge")
    assert gauge.pack(level=-0.1, total=5) == RECORD
    values = {"level": 0.5, "total": 0.1, "last": (1.5, -2.0)}
    assert gauge.unpack(struct.pack("<f4xd2f", 0.5, 0.1, 1.5, -2)) == values
    with pytest.raises(abidsl.Error, match=r"field 'level': 1e\+300 is too large for f32"):
        gauge.pack(level=1e300)


def test_cpp_packs_the_same(tmp_path):
    tools.abidsl("generate", SPEC, "-o", tmp_path)
    flags = [*tools.WARNINGS, "-I", tmp_path / "cpp", "-o", tmp_path / "program"]
    tools.run("g++", *flags, "-xc++", "-", input=PROGRAM)
    expected = [BUFFER.hex(), BUFFER.hex(), RECORD.hex(), "it takes an integer, not a float"]
    assert tools.run(tmp_path / "program").stdout.splitlines() == expected


def test_a_parameter_alone_has_no_position():
    assert rt.classify(catalog.target(SPEC), t.pointer()).kind == "buffer"


@pytest.mark.parametrize("last", [t.f32, t.i128, t.structure([t.i8])], ids=str)
def test_what_a_launch_cannot_fill_is_refused(last):
    with pytest.raises(rt.Refusal, match="an implicit parameter must be a pointer"):
        rt.layout(catalog.target(SPEC), [*PARAMETERS[:-1], last], cpu="sm_80")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rows: 16", "rows: 12", "expected rows at 12, but the spec has it at 16"),
        ("rows: 16", "rows: null", "expected no rows, but the spec has it at 16"),
        ("other: null", "other: 4", "expected other at 4, but the spec gives none"),
    ],
)
def test_an_example_asserts_implicit_offsets(tmp_path, old, new, message):
    spec = tmp_path / "stepper.yaml"
    spec.write_text(SPEC.read_text().replace(old, new))
    assert message in tools.abidsl("validate", spec, check=False).stderr
