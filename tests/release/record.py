"""Fills saved/. It uses the release's own internals, and runs only there: see README.md."""

import dataclasses
import json
import re
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from abidsl.spec.load import load_spec
from tests.release.harness import COMMANDS, HERE, SAVED, entries, options
from tests.tools import ROOT, abidsl

COPIES = sorted((HERE / "specs/copies").glob("*.yaml"))
TARGETS = [spec for spec in map(load_spec, map(str, COPIES)) if not spec.abstract]


def save(name, document):
    (SAVED / f"{name}.json").write_text(json.dumps(document) + "\n")


def attributes(value, path, keys, seen):
    """A Jinja expression for each attribute that is named as a key, where it first has a value."""
    if dataclasses.is_dataclass(value):
        for name in (field.name for field in dataclasses.fields(value) if field.name in keys):
            inner = getattr(value, name)
            if not isinstance(inner, str | int):
                yield from attributes(inner, f"{path}.{name}", keys, seen)
            elif (type(value), name) not in seen:
                seen.add((type(value), name))
                yield f"{path}.{name}"
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from attributes(item, f"{path}[{index}]", keys, seen)


def names(module):
    module = import_module(f"gpuabi.{module}")
    found = [name for name in module.__all__ if name != "TARGET"]
    enums = {"AddressSpace", "ImplicitArgument"} & set(found)
    return found + [f"{e}.{m}" for e in sorted(enums) for m in getattr(module, e).__members__]


keys = set(re.findall(r'"(\w+)": \{', (ROOT / "abidsl/spec/schema.json").read_text()))
seen, template = set(), ""
for spec in TARGETS:
    if paths := list(attributes(spec, "spec", keys - {"doc", "source"}, seen)):
        lines = "".join(f"{path} = {{{{ {path} }}}}\n" for path in paths)
        template += f'{{% if spec.name == "{spec.name}" %}}\n{lines}{{% endif %}}\n'
(HERE / "programs/templates/facts.txt.j2").write_text(template)

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(HERE, folder, dirs_exist_ok=True)
    for name, (status, words) in COMMANDS.items():
        done = abidsl(*words, cwd=folder, check=False)
        assert done.returncode == status, (name, done.stdout, done.stderr)
        for place in (SAVED, Path(folder, "saved")):
            (place / f"{name}.json").write_text(done.stdout.replace(f"{folder}/", ""))

    own = ("--only", "templates", "--templates", "programs/templates")
    abidsl("generate", "specs/copies", *own, "-o", "own", cwd=folder)
    files = sorted(Path(folder, "own").glob("[a-z]*"))
    wanted = (f for f in files if f.name == "amdhsa_v5_spaces.def" or "facts" in f.name)
    save("templates", {file.name: file.read_text() for file in wanted})

    for name, flags in (("whole", []), ("snippet", ["--section", "address_spaces"])):
        abidsl("generate", "--target", "amdhsa-v5", *flags, "-o", name, cwd=folder)
        manifest = Path(folder, name, ".abidsl-manifest.json")
        save(f"manifest-{name}", json.loads(manifest.read_text()))

shown = {file.stem: json.loads(abidsl("show", file.stem, "--json").stdout) for file in COPIES}
save("entries", {name: sorted(entries(spec)) for name, spec in shown.items()})
modules = [spec.name.replace("-", "_") for spec in TARGETS]
save("names", {name: names(name) for name in [*modules, "types", "llvm", "llvm.amdhsa_v5"]})
commands = re.findall(r"^    ([a-z-]+)", abidsl("--help").stdout, re.M)
save("options", {name: sorted(options(abidsl(name, "--help").stdout)) for name in commands})
