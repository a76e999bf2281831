"""`conform` with each driver as its oracle."""

import shlex
import sys

import pytest

from abidsl.compare.conform.run import Run
from abidsl.compare.toolchain import Toolchain
from abidsl.spec.load import load_spec
from tests.compare.test_any_target import survivors
from tests.runtimes import opencl
from tests.tools import ROOT

EDITS = {
    ("pocl-cpu", "pocl"): [
        ("source_space: 3}", "source_space: 2}"),
        ("then: {kind: buffer}", "then: {kind: value}"),
        ("then: {align: larger}", "then: {size: 8}"),
    ],
    ("rusticl", "rusticl"): [
        ("kind: local_buffer, pointee_align: 128", "kind: buffer"),
        ("  offsets: stated", "  offsets: stated\n  header: {size: 8}"),
        (
            "{type_name: sampler_t}\n      then: {as_pointer_to: global}",
            "{bits: 8}\n      then: {size: 4}",
        ),
    ],
}


@pytest.mark.parametrize(("name", "driver"), EDITS)
def test_the_driver_confirms_the_spec_and_catches_its_mutants(tmp_path, monkeypatch, name, driver):
    opencl.ask(driver, tmp_path, "kernel void k() {}", [])  # This skips without the driver.
    monkeypatch.chdir(ROOT)
    oracle = shlex.join([sys.executable, "-m", "tests.runtimes.oracle", driver])
    text = (ROOT / "specs" / f"{name}.yaml").read_text().split("examples:")[0]
    changed = []
    for old, new in EDITS[name, driver]:
        (tmp_path / "m.yaml").write_text(text.replace(old, new))
        changed.append((new, load_spec(tmp_path / "m.yaml")))
    assert survivors(Run(load_spec(name), Toolchain.find(oracle=oracle)), changed, 60) == []
