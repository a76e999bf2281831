"""All that `abidsl generate` gives for the shipped targets. generated/ holds only a part of it."""

from functools import cache
from importlib.machinery import PathFinder

from tests import tools


@cache
def folder():
    """It is brought up to date once in each process. The command locks it while it writes."""
    tools.abidsl("generate", "-o", "build/generated", cwd=tools.ROOT)
    return tools.ROOT / "build" / "generated"


class Finder:
    """On `sys.meta_path`, it generates `gpuabi` when something first imports that."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [str(folder() / "python")]) if name == "gpuabi" else None
