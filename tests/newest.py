"""The newest tools, which `.ci/newest` unpacks. Debian's own are the oldest that are tested."""

from tests.tools import ROOT, missing

FOLDER = ROOT / ".venv" / "newest"


def folder(name):
    """The root of `clang`, `pocl` or `mesa`."""
    if not (FOLDER / name).is_dir():
        missing(f"the newest {name}, from .ci/newest,")
    return FOLDER / name


def clang(version):
    """A program for `tools.run`."""
    return folder("clang") / "bin" / "clang-23" if version == 23 else f"clang-{version}"
