"""Whatever name `validate` lets through, the real compiler takes too."""

import re

import pytest

from abidsl.locations import TEMPLATES
from abidsl.spec.checks.identifiers import PACKAGE_NAMES
from abidsl.spec.load import SpecError, load_spec
from abidsl.spec.names import is_identifier
from abidsl.spec.starter import start_spec
from tests.tools import run

HEADERS = sorted((TEMPLATES / "cpp" / "runtime").glob("*.hpp"))


def test_no_word_of_the_runtime_breaks_a_target_s_namespace():
    includes = "".join(f'#include "{header}"\n' for header in HEADERS)
    macros = run("g++", "-std=gnu++17", "-xc++", "-dM", "-E", "-", input=includes).stdout
    words = set(re.findall(r"#define (\w+)", macros))
    words.update(*(re.findall(r"\w+", header.read_text()) for header in HEADERS))
    free = sorted(word for word in words - PACKAGE_NAMES if is_identifier(word))
    source = includes + "".join(f"namespace gpuabi::{word} {{}}\n" for word in free)
    run("g++", "-std=gnu++17", "-xc++", "-fsyntax-only", "-", input=source)


@pytest.mark.parametrize("name", ["gpuabi", "README", "sections", "Types", "GPUABI_INLINE", "EIO"])
def test_a_target_cannot_take_the_name_of_a_file_a_namespace_or_a_macro(tmp_path, name):
    path = tmp_path / "spec.yaml"
    path.write_text(f"abidsl: 1\nname: {name}\nextends: spir\n")
    with pytest.raises(SpecError, match="reserved-name"):
        load_spec(path)


def test_a_refused_name_leaves_no_folder(tmp_path):
    with pytest.raises(SpecError, match="reserved-name"):
        start_spec("class", tmp_path / "new" / "deep", None)
    assert not list(tmp_path.iterdir())
