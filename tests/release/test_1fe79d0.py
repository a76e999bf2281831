"""What was written against the release 1fe79d0, or saved by it, still works. See README.md."""

import json

import pytest

from tests.manual import run_page
from tests.release.harness import HERE, assert_keeps

RELEASE = HERE / "1fe79d0"
PAGES = sorted((RELEASE / "manual").glob("*.md"))
_LINES = (RELEASE / "layouts.txt").read_text().splitlines()[1:]
LAYOUTS = {name: words for name, *words in map(str.split, _LINES)}
# A wrong result, corrected: the size of the push range, and of each block that lacked its tail.
PADDED = {"block-tails": (8, {"tint": 32, "push": 8}), "push-range": (12, {})}


def _pad(kernel, size, blocks):
    kernel["size"] = size
    for argument in kernel["arguments"]:
        if argument["name"] in blocks:
            argument["size"] = argument["shape"]["size"] = blocks[argument["name"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_manuals_programs_run(page, tmp_path):
    run_page(page, RELEASE / "examples", tmp_path)


@pytest.mark.parametrize("name", LAYOUTS)
def test_saved_json_opens_whole(command, name):
    path = RELEASE / "saved" / f"{name}.json"
    old = json.loads(path.read_text())
    if name in PADDED:
        _pad(old["kernels"][0], *PADDED[name])
    printed = command("layout", path, "--json", status=1 if old["errors"] else 0)
    assert_keeps(json.loads(printed), old)


@pytest.mark.parametrize("name", LAYOUTS)
def test_saved_json_still_guards_its_build(command, name):
    """A project that committed its layout must not see a breaking change on an upgrade."""
    file, *words = (word for word in LAYOUTS[name] if word != "--typed")
    chosen = [f"--new-{word[2:]}" if word.startswith("--") else word for word in words]
    command("diff", RELEASE / "saved" / f"{name}.json", file, *chosen)


def test_the_specs_validate_and_generate(command):
    command("validate", "1fe79d0/specs")
    command("generate", "1fe79d0/specs", "-o", "out")
    command("validate", *(RELEASE / "examples").rglob("*.yaml"))
