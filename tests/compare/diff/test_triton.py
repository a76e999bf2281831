"""Two kernels from Triton's cache, whose launcher must keep to what the compiler assumed."""

import json
import shutil

import pytest

from abidsl.cli import main
from tests.tools import ROOT

OLD = ROOT / "examples/triton"


@pytest.mark.parametrize(
    ("file", "before", "after", "forward", "backward"),
    [
        ("ttir", "divisibility = 16", "divisibility = 32", "limit-tightened", "limit-loosened"),
        (
            "ttir",
            "16 : i32}",
            "16 : i32, tt.pointer_range = 32 : i32}",
            "limit-tightened",
            "limit-loosened",
        ),
        ("json", '"shared": 32', '"shared": 64', "dispatch-changed", "resources-changed"),
    ],
)
def test_needing_more_is_a_break(file, before, after, forward, backward, tmp_path, capsys):
    edited = shutil.copytree(OLD, tmp_path / "new") / f"row_sums.{file}"
    edited.write_text(edited.read_text().replace(before, after, 1))
    sides = [str(folder / "row_sums.json") for folder in (OLD, edited.parent)]
    for order, code in ((sides, forward), (sides[::-1], backward)):
        main(["diff", *order, "--json"])
        assert [each["code"] for each in json.loads(capsys.readouterr().out)["changes"]] == [code]
