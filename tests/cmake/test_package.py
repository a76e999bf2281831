"""abidsl_generate, in a project whose paths hold spaces and other odd characters."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.tools import ROOT, abidsl, missing, require, run

PARENT = """\
abidsl: 1
name: family
extends: spir64
abstract: true
address_spaces:
  scratch: {number: 40}
"""
CHILD = """\
abidsl: 1
name: chip
extends: family
evidence: source
"""
PROJECT = """\
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES {languages})
find_package(abidsl {version} REQUIRED)
abidsl_generate(chip_abi {arguments})
"""
PROGRAM = """\
#include <acme/chip.hpp>
#include <cstdio>
#include "chip_name.inc"
int main() { std::printf("%s %u", NAME, static_cast<unsigned>(acme::chip::AddressSpace::Scratch)); }
"""
C_PROGRAM = """\
#include <gpuabi/chip.h>
#include <stdio.h>
#include "chip_name.inc"
static_assert(sizeof(NAME) == 5, "");
int main(void) { printf("%s %d", NAME, GPUABI_CHIP_ADDRESS_SPACE_SCRATCH); }
"""


class Project:
    def __init__(self, folder, arguments, program=False, version="", cmake="cmake"):
        self.source, self.binary = folder / "the source=[1]", folder / "the build"
        self.cmake = cmake
        text = PROJECT.format(
            languages="CXX" if program else "NONE", version=version, arguments=arguments
        )
        if program:
            text += "add_executable(user main.cpp)\ntarget_link_libraries(user chip_abi)\n"
        self.write("CMakeLists.txt", text)
        self.write("main.cpp", PROGRAM)
        self.write("my specs/family.yaml", PARENT)
        self.write("my specs/chip.yaml", CHILD)
        self.write("my templates/name.inc.j2", '#define NAME "{{ spec.name }}"\n')

    def write(self, name, text):
        (self.source / name).parent.mkdir(parents=True, exist_ok=True)
        (self.source / name).write_text(text)

    def configure(self, *flags, **options):
        return run(self.cmake, "-S", self.source, "-B", self.binary, *flags, **options)

    def build(self, check=True):
        done = run(self.cmake, "--build", self.binary, check=check)
        self.log = done.stdout + done.stderr
        assert bool(done.returncode) != check
        steps = {"configure": "Configuring done", "generate": "with abidsl", "compile": "Building"}
        return {step for step, sign in steps.items() if sign in self.log}

    def output(self):
        return run(self.binary / "user").stdout


@pytest.fixture(scope="module")
def package():
    folder = json.loads(abidsl("cmake-dir", "--json").stdout)["path"]
    command = Path(sysconfig.get_path("scripts")) / "abidsl"
    return f"-Dabidsl_DIR={folder}", f"-DABIDSL_EXECUTABLE={command}"


@pytest.fixture(params=[("Ninja", "ninja"), ("Unix Makefiles", "make")], ids=["ninja", "make"])
def generator(request):
    name, program = request.param
    require(program)
    return f"-G{name}"


@pytest.fixture(params=["oldest", "newest"])
def cmake(request):
    """.ci/run installs these two from PyPI."""
    path = Path(sys.prefix, f"cmake-{request.param}", "cmake/data/bin/cmake")
    return path if path.exists() else missing(f"the {request.param} CMake")


def test_only_what_changed_is_rebuilt(package, cmake, generator, tmp_path):
    arguments = 'SPECS "my specs/chip.yaml" TARGETS chip PACKAGE acme TEMPLATES "my templates"'
    project = Project(tmp_path, arguments, program=True, cmake=cmake)
    project.configure(generator, *package)
    assert project.build() == {"generate", "compile"}
    assert project.output() == "chip 40"
    assert project.build() == set()

    project.write("my specs/family.yaml", PARENT)
    assert project.build() == {"generate"}
    assert project.build() == set()

    project.write("my specs/family.yaml", PARENT.replace("number", "numbr"))
    for _ in range(2):
        project.build(check=False)
        assert "family.yaml:6:13: error[" in project.log

    project.write("my specs/family.yaml", PARENT.replace("40", "41"))
    assert project.build() == {"generate", "compile"}
    assert project.output() == "chip 41"

    project.write("my templates/name.inc.j2", '#define NAME "{{ package }}"\n')
    assert project.build() == {"generate", "compile"}
    assert project.output() == "acme 41"
    assert project.build() == set()


@pytest.mark.parametrize(("language", "file"), [("C", "user.c"), ("CXX", "user.cpp")])
def test_either_language_alone_can_use_the_c_headers(package, cmake, language, file, tmp_path):
    arguments = 'SPECS "my specs" OUTPUTS c templates TEMPLATES "my templates"'
    project = Project(tmp_path, arguments, cmake=cmake)
    text = PROJECT.format(languages=language, version="", arguments=arguments)
    text += f"add_executable(user {file})\ntarget_link_libraries(user chip_abi)\n"
    project.write("CMakeLists.txt", text)
    project.write(file, C_PROGRAM)
    project.configure(*package, "-DCMAKE_C_STANDARD=99", "-DCMAKE_C_EXTENSIONS=OFF")
    project.build()
    assert project.output() == "chip 40"


def test_editing_the_style_generates_again(package, generator, tmp_path):
    project = Project(tmp_path, 'SPECS "my specs" SECTIONS address_spaces STYLE "my style.yaml"')
    project.write("my style.yaml", "namespace: first")
    project.configure(generator, *package)
    project.build()
    project.write("my style.yaml", "namespace: second")
    assert project.build() == {"generate"}
    assert project.build() == set()
    header = project.binary / "chip_abi/cpp/gpuabi/sections/chip_address_spaces.hpp"
    assert "namespace second {" in header.read_text()


def test_specs_come_and_go(package, cmake, generator, tmp_path):
    project = Project(tmp_path, 'SPECS "my specs" OUTPUT_DIR "made here"', cmake=cmake)
    project.configure(generator, *package)

    def headers():
        assert "generate" in project.build()
        assert project.build() == set()
        return {file.stem for file in (project.binary / "made here/cpp/gpuabi").glob("*.hpp")}

    assert headers() == {"chip"}
    project.write("my specs/next.yaml", CHILD.replace("chip", "next"))
    os.utime(project.source / "my specs/next.yaml", (1, 1))
    assert headers() == {"chip", "next"}
    project.write("my specs/next.yaml", CHILD.replace("chip", "renamed"))
    assert headers() == {"chip", "renamed"}
    (project.source / "my specs/next.yaml").unlink()
    assert headers() == {"chip"}
    shutil.rmtree(project.binary / "made here")
    assert headers() == {"chip"}


@pytest.mark.parametrize(
    ("arguments", "version", "message"),
    [
        ("TARGETS amdhsa-v55", "", "did you mean 'amdhsa-v5'?"),
        ("TARGET spir", "", "unknown arguments: TARGET;spir"),
        ("SPECS", "", "no value for SPECS"),
        ("TARGETS spir", "999", 'requested version "999"'),
    ],
)
def test_a_mistake_stops_the_configuration(package, arguments, version, message, tmp_path):
    done = Project(tmp_path, arguments, version=version).configure(*package, check=False)
    assert done.returncode
    assert message in " ".join(done.stderr.split())


def test_an_installed_wheel_is_found(tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    home = tmp_path / "the venv"
    venv.create(home)
    python = home / "bin" / "python"
    install = ("install", "--no-deps", "--no-index", "--no-compile", wheel)
    run(sys.executable, "-m", "pip", "--python", python, *install)
    # The environment of these tests lends the dependencies.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(pytest.__file__).parent.parent))

    folder = run(home / "bin" / "abidsl", "cmake-dir").stdout.strip()
    on_path = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    for name, flags, environment in [
        ("flag", [f"-Dabidsl_DIR={folder}"], None),
        ("path", [], on_path),
    ]:
        project = Project(tmp_path / name, "TARGETS spir OUTPUTS llvm", version="0.1")
        project.configure(*flags, env=environment)
        project.build()
        cache = (project.binary / "CMakeCache.txt").read_text()
        assert f"ABIDSL_EXECUTABLE:FILEPATH={home}/bin/abidsl" in cache
        assert f"={home}" in next(line for line in cache.splitlines() if "abidsl_DIR:" in line)
        made = project.binary / "chip_abi"
        assert (made / "cpp/gpuabi/llvm/runtime/kernels.hpp").exists()
        assert not (made / "python").exists()
