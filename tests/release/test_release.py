"""What was written against the release a29fa5b, or saved by it, still works. See README.md."""

import json
import os
import sys
import sysconfig
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

import abidsl
from tests import everything
from tests.llvm_cpp.toolchain import llvm_config
from tests.release.harness import COMMANDS, HERE, SAVED, assert_keeps, entries, options
from tests.tools import ROOT, WARNINGS, run

LAYOUTS = [name for name, (_, words) in COMMANDS.items() if words[0] == "layout"]
SECTIONS = ["address_spaces", "images", "implicit_arguments", "pipes", "records", "annotations"]


def saved(name):
    return json.loads((SAVED / f"{name}.json").read_text())


def python(program, *path):
    run(sys.executable, program, env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))})


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_the_same_json(command, name):
    status, words = COMMANDS[name]
    new, old = json.loads(command(*words, status=status)), saved(name)
    if name == "targets":
        new, old = ({target["name"]: target for target in side["targets"]} for side in (new, old))
    assert_keeps(new, old)


def test_every_flag_is_still_there(command):
    for name, flags in saved("options").items():
        assert not set(flags) - options(command(name, "--help")), name


def test_the_other_commands(command):
    command("init", "mine", "--extends", "spir64", "-o", "new")
    command("validate", "new/mine.yaml", "--format", "github")
    assert "address_spaces" in json.loads(command("schema", "--json"))["properties"]
    assert "kernels" in json.loads(command("schema", "--layout"))["properties"]
    generate = ("generate", "new", "--only", "cpp", "-o", "abi")
    assert "abi/cpp/gpuabi/mine.hpp" in command(*generate, "--list-outputs").splitlines()
    command(*generate, "--check", status=1)
    command(*generate, "--depfile", "abi.d", "--depfile-target", "abi.stamp")
    assert Path("abi.d").read_text().startswith("abi.stamp:")
    command(*generate, "--check")
    command("layout", status=2)


@pytest.mark.parametrize("name", LAYOUTS)
def test_saved_json_opens_whole(command, name):
    status, _ = COMMANDS[name]
    path, old = f"saved/{name}.json", saved(name)
    assert_keeps(json.loads(command("layout", path, "--json", status=status)), old)
    module = abidsl.load(path)
    for kernel in old["kernels"]:
        loaded = module[kernel["name"]]
        assert (loaded.size, loaded.align) == (kernel["size"], kernel["align"])
        for argument, stored in zip(loaded.arguments, kernel["arguments"], strict=True):
            for key in ("name", "kind", "index", "offset", "size", "align", "source", "api_size"):
                assert getattr(argument, key) == stored.get(key), key


@pytest.mark.parametrize("name", LAYOUTS)
def test_saved_json_still_guards_its_build(command, name):
    """A project that committed its layout must not see a breaking change on an upgrade."""
    _, (_, file, *words) = COMMANDS[name]
    flags = zip(words[::2], words[1::2], strict=False)
    chosen = [f"--new-{flag[2:]}={value}" for flag, value in flags if flag in ("--target", "--cpu")]
    command("diff", f"saved/{name}.json", file, *chosen)


def test_shipped_specs_keep_their_entries(command):
    for name, paths in saved("entries").items():
        assert not set(paths) - entries(json.loads(command("show", name, "--json"))), name


def test_old_specs_validate_and_reach_own_templates(command):
    own = ("--only", "templates", "--templates", "programs/templates")
    command("validate", "specs/copies")
    command("generate", "specs/copies", *own, "-o", "own")
    for name, text in saved("templates").items():
        assert Path("own", name).read_text() == text


def test_generated_modules_keep_their_names():
    for module, names in saved("names").items():
        for name in names:
            assert reduce(getattr, name.split("."), import_module(f"gpuabi.{module}")) is not None


@pytest.mark.parametrize("program", ["with_abidsl", "with_gpuabi", "with_llvmlite"])
def test_python_programs(command, program):
    python(f"programs/{program}.py", ROOT, everything.folder() / "python")


def test_snippets_and_bindings(command):
    selection = ["--target=amdhsa-v5", "--target=nvptx-cuda", *(f"--section={s}" for s in SECTIONS)]
    command("generate", *selection, "--only", "python", "--package", "parts", "-o", ".")
    command("bind", "inputs/amdhsa.bc", "-o", "python/bound.py")
    python("programs/with_snippets.py", "python")
    command("bind", "saved/amdhsa.json", "--kernel", "quote", "--language", "c", "-o", "bound.h")
    for compiler, flags in (("gcc", ["-std=c11", "-Wall", "-Werror"]), ("g++", WARNINGS)):
        run(compiler, *flags, "-I.", "programs/bound.c", "-o", "bound")
        run(Path("bound").resolve())


def test_cpp_built_by_cmake(command):
    folder = json.loads(command("cmake-dir", "--json"))["path"]
    executable = Path(sysconfig.get_path("scripts")) / "abidsl"
    package = (f"-Dabidsl_DIR={folder}", f"-DABIDSL_EXECUTABLE={executable}")
    run("cmake", "-S", "programs", "-B", "build", *package)
    run("cmake", "--build", "build")
    run(Path("build/driver").resolve())
    assert Path("build/own/amdhsa_v5_spaces.def").exists()


def test_cpp_that_links_llvm():
    includes = ("-isystem", llvm_config(19, "includedir"), "-I", everything.folder() / "cpp")
    run("clang-19", "-std=c++17", "-fsyntax-only", *includes, HERE / "programs/compiler.cpp")


@pytest.mark.parametrize(
    ("name", "flags"), [("whole", []), ("snippet", ["--section=address_spaces"])]
)
def test_generating_over_the_old_output_leaves_no_orphan(command, name, flags):
    manifest = saved(f"manifest-{name}")
    for file in (file for entry in manifest["entries"].values() for file in entry["files"]):
        Path("old", file).parent.mkdir(parents=True, exist_ok=True)
        Path("old", file).write_text("# Generated by abidsl. Do not edit; run `abidsl generate`.")
    Path("old/.abidsl-manifest.json").write_text(json.dumps(manifest))
    trees = []
    for folder in map(Path, ("old", "new")):
        command("generate", "--target", "amdhsa-v5", *flags, "-o", folder)
        trees.append({path.relative_to(folder) for path in folder.rglob("*")})
    assert trees[0] == trees[1]
