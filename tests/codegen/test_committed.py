"""generated/ holds what the tool runs, the reference pages and two examples, and nothing else."""

from abidsl.targets import catalog
from tests import everything, tools

FOLDER = tools.ROOT / "generated"


def test_it_holds_no_copy_of_the_runtime():
    found = {
        path.relative_to(FOLDER).as_posix()
        for path in FOLDER.glob("*/gpuabi/**/*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    modules = {f"python/gpuabi/{name.replace('-', '_')}.py" for name in catalog.names()}
    suffixes = {"c": "h", "cpp": "hpp", "rust": "rs"}
    examples = {
        f"{language}/gpuabi/{stem}.{suffix}"
        for language, suffix in suffixes.items()
        for stem in ("amdhsa_v5", "spir64")
    }
    assert found == modules | examples


def test_the_tool_runs_what_a_user_gets():
    for path in FOLDER.glob("python/gpuabi/*.py"):
        assert path.read_bytes() == (everything.folder() / path.relative_to(FOLDER)).read_bytes()
