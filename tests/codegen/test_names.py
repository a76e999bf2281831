"""Whatever name `validate` lets through, each back end makes into one that its language takes."""

import json
import re
import sys

import pytest

from abidsl.cli import main
from abidsl.emit.cpp import names
from tests import everything, tools

RESERVED = "class lambda none linux EIO PAGE_SIZE of int str self Field padding_0 target".split()  # noqa: SIM905


def test_no_word_of_the_runtime_breaks_a_target_s_namespace():
    headers = sorted((everything.folder() / "cpp/gpuabi/runtime").glob("*.hpp"))
    includes = "".join(f'#include "{header}"\n' for header in headers)
    macros = tools.run("g++", "-std=gnu++17", "-xc++", "-dM", "-E", "-", input=includes).stdout
    words = set(re.findall(r"#define (\w+)", macros))
    words.update(*(re.findall(r"\w+", header.read_text()) for header in headers))
    valid = sorted(word for word in words if re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", word))
    source = includes + "".join(f"namespace gpuabi::{names.namespace(w)} {{}}\n" for w in valid)
    tools.run("g++", "-std=gnu++17", "-xc++", "-fsyntax-only", "-", input=source)


def test_reserved_names_are_escaped(tmp_path):
    fields = {name: {"offset": 4 + 4 * n, "type": "u32"} for n, name in enumerate(RESERVED)}
    record = {"size": 64, "align": 4, "fields": fields}
    count = {"marks": "function", "encoding": "count"}
    spec = {
        "abidsl": 1,
        "name": "class",
        "extends": "spir",
        "address_spaces": {name: {"number": 20 + n} for n, name in enumerate(RESERVED)},
        "arguments": [
            {"name": "x", "before": "pipe", "when": {"pointer_to": "EIO"}, "then": {"refuse": "no"}}
        ],
        "annotations": {"keys": {name: {"attribute": name, **count} for name in RESERVED}},
        "records": dict.fromkeys(RESERVED, record),
    }
    (tmp_path / "class.yaml").write_text(json.dumps(spec))
    others = ["gpuabi", "README", "sections", "Types", "Kernel", "std"]
    for name in others:
        (tmp_path / f"{name}.yaml").write_text(f"abidsl: 1\nname: {name}\nextends: spir\n")
    out = tmp_path / "out"
    assert main(["generate", str(tmp_path), "-o", str(out)]) == 0

    source = "".join(f"#include <gpuabi/{name}.hpp>\n" for name in [*others, "class"]) + (
        "#include <gpuabi/runtime/pack.hpp>\n"
        "namespace abi = gpuabi::class_;\n"
        "static_assert(offsetof(abi::Target_, class_) == 4 && offsetof(abi::Int, lambda) == 8);\n"
        "static_assert(static_cast<int>(abi::AddressSpace::EIO_) == 24);\n"
        "static_assert(gpuabi::gpuabi::address_space(1) && gpuabi::std_::address_space(1));"
    )
    tools.run("g++", *tools.WARNINGS, "-fsyntax-only", "-Icpp", "-xc++", "-", input=source, cwd=out)
    script = (
        "from gpuabi import class_ as abi, gpuabi, README, sections_, Types_, Kernel_, std\n"
        "print(abi.TARGET.name, abi.TARGET_.size, abi.Annotations(()).lambda_('f'))"
    )
    assert tools.run(sys.executable, "-c", script, cwd=out / "python").stdout == "class 64 None\n"
    assert "(README_.md)" in (out / "docs/README.md").read_text()


@pytest.mark.parametrize("package", ["class", "json", "std", "a-b", "a__b", "PAGE_SIZE"])
def test_a_package_cannot_have_a_reserved_name(package, capsys):
    with pytest.raises(SystemExit):
        main(["generate", "--target", "spir", "--package", package, "--list-outputs"])
    assert f"'{package}' cannot name a package" in capsys.readouterr().err
