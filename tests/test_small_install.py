"""A build machine that only handles specs needs three libraries, and none that reads kernels."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from tests.tools import ROOT, run

NEEDED = ["jinja2", "jsonschema", "pyyaml"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ABSENT = {re.match(r"[\w-]+", each)[0] for each in PROJECT["dependencies"]} - {*NEEDED}
SCRIPT = """
import sys
sys.modules.update(dict.fromkeys({}))  # Importing one now fails.
from abidsl.cli import main
sys.exit(main())
"""


def without_them(command, check=True, absent=ABSENT):
    return run(sys.executable, "-c", SCRIPT.format(list(absent)), *command.split(), check=check)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("specs").mkdir()
    Path("specs/chip.yaml").write_text((ROOT / "specs/amdhsa-v5.yaml").read_text())


@pytest.mark.parametrize(
    "command",
    [
        "init mine --extends opencl",
        "validate specs",
        "show specs/chip.yaml",
        "generate specs --only c --only cpp --only rust --only python --only llvm --only docs",
        "diff amdhsa-v5 specs/chip.yaml",
        "diff specs specs",
    ],
)
def test_a_command_on_specs_works(command):
    assert without_them(command).stdout


def test_headers_need_only_two_more():
    Path("bell.h").write_text("struct bell { int value; };")
    absent = ABSENT - {"lz4", "zstandard"}
    without_them("import bell.h --record bell -o bell.yaml", absent=absent)
    done = without_them("verify bell.h --target bell.yaml --record bell", absent=absent)
    assert "differences: 0" in done.stdout


def test_a_command_on_kernels_names_what_is_missing():
    done = without_them(f"layout {ROOT}/examples/saxpy.ll", check=False)
    assert done.returncode == 1
    assert re.fullmatch(r"abidsl: error: .*llvmlite.*not installed.*\n", done.stderr)


def test_the_manual_names_these_libraries():
    assert f"pip install {' '.join(NEEDED)}\n" in (ROOT / "docs/build-integration.md").read_text()
