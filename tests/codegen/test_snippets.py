"""A snippet works alone, and comes with only what it uses."""

import sys
from pathlib import Path

import pytest

from abidsl.cli import main
from abidsl.emit.backend import SECTIONS
from tests import tools

TARGETS = ("amdhsa_v5", "intel_vc", "nvptx_cuda")
USES = {
    "address_spaces": "amdhsa_v5.address_space('local').pointer_size == 4",
    "images": "amdhsa_v5.classify_image('image2d_t', gpuabi.Access.READ_ONLY).dimensions == 2",
    "implicit_arguments": "amdhsa_v5.IMPLICIT_ARGUMENTS[3].source is gpuabi.Source.LOCAL_SIZE",
    "pipes": "amdhsa_v5.pipe_call('__read_pipe_2', 4, 4).packet_type == gpuabi.types.i32",
    "records": "amdhsa_v5.DISPATCH_PACKET.pack(gpuabi.Launch(1000, 64))[4] == 64",
    "annotations": "not nvptx_cuda.Annotations(()).is_managed('x')",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generate(*flags, targets=TARGETS):
    assert main(["generate", "-o", ".", *(f"--target={name}" for name in targets), *flags]) == 0


def sources(language):
    return {path.resolve() for path in Path(language).rglob("*") if path.is_file()}


def run_python(section, more=""):
    """The files of the package that it imported."""
    stems = ", ".join(f"{name}_{section} as {name}" for name in TARGETS)
    script = (
        f"import gpuabi, sys; from gpuabi.sections import {stems}; assert {USES[section]}; {more}\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('gpuabi') and module.__file__: print(module.__file__)"
    )
    done = tools.run(sys.executable, "-BES", "-c", script, cwd="python")
    return set(map(Path, done.stdout.splitlines()))


@pytest.mark.parametrize("section", SECTIONS)
def test_a_section_stands_alone_and_uses_every_file(section):
    generate("--section", section)
    assert {path.name for path in sources("python") - run_python(section)} <= {"py.typed"}
    source = "".join(f"#include <gpuabi/sections/{name}_{section}.hpp>\n" for name in TARGETS)
    words = [*tools.WARNINGS, "-fsyntax-only", "-H", "-Icpp", "-xc++", "-"]
    included = tools.run("g++", *words, input=source).stderr.split()
    assert sources("cpp") <= {Path(word).resolve() for word in included}
    assert not [
        p for p in sources("python") | sources("cpp") if "placement" in p.parts[-2] + p.name
    ]


@pytest.mark.parametrize("language", ["python", "cpp"])
def test_address_spaces_take_two_short_files(language):
    generate("--section", "address_spaces", targets=["amdhsa-v5"])
    assert len(sources(language)) == 2
    assert sum(len(path.read_text().splitlines()) for path in sources(language)) <= 250


def test_snippets_and_whole_targets_share_a_folder():
    generate("--section", "records")
    generate("--section", "address_spaces")
    run_python("records")
    generate("--only", "python", "--only", "cpp", targets=["spir"])
    generate("--section", "images")
    for section in ("records", "address_spaces", "images"):
        run_python(
            section, "from gpuabi import spir; assert isinstance(spir.layout([]), gpuabi.Kernel)"
        )
    source = "#include <gpuabi/spir.hpp>\n" + "".join(
        f"#include <gpuabi/sections/intel_vc_{section}.hpp>\n" for section in ("records", "images")
    )
    tools.run("g++", *tools.WARNINGS, "-fsyntax-only", "-Icpp", "-xc++", "-", input=source)
    generate("--section", "records", "--check")
