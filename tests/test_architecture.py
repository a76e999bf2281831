"""The rules of docs/architecture.md that can be read off the source."""

import ast
import graphlib
import re
from importlib.util import resolve_name

from abidsl.system.locations import PACKAGE, TEMPLATES

# A module belongs to the longest name that holds it, and imports only from the lines above.
LAYERS = [
    "runtime.model",
    "runtime.packing",
    "runtime.source_types",
    "runtime.kernel runtime.records",
    "runtime.placement",
    "runtime",
    "llvm_text",
    "system",
    "display",
    "kernels",
    "spec",
    "lower",
    "emit",
    "build",
    "targets",
    "formats",
    "loading",
    "report",
    "compare",
    "__init__",
    "cli",
    "__main__",
]
HEIGHTS = {name: height for height, line in enumerate(LAYERS) for name in line.split()}
FILES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
    if not file.is_relative_to(PACKAGE / "data")
}


def imports(tree):
    """Those inside functions too, and those that only a type checker follows."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (start + alias.name for alias in node.names)


def holder(name, known):
    while name and name not in known:
        name = name.rpartition(".")[0]
    return name or "__init__"


IMPORTS = {
    name: {
        resolve_name(each, ".".join(file.parent.relative_to(PACKAGE.parent).parts))
        for each in imports(ast.parse(file.read_text(encoding="utf-8")))
    }
    for name, file in FILES.items()
}
OWN_IMPORTS = {
    name: {holder(n.removeprefix("abidsl."), FILES) for n in names if n.startswith("abidsl.")}
    for name, names in IMPORTS.items()
}


def test_imports_follow_the_layers():
    layer = {name: holder(name, HEIGHTS) for name in FILES}
    assert [name for name in FILES if layer[name] == "__init__"] == ["__init__"], "add its layer"
    upward = [
        f"{name} imports {other}"
        for name, others in OWN_IMPORTS.items()
        for other in others
        if layer[other] != layer[name] and HEIGHTS[layer[other]] >= HEIGHTS[layer[name]]
    ]
    assert upward == []


def test_no_module_lies_loose_beside_the_folders():
    assert sorted(file.name for file in PACKAGE.glob("*.py")) == ["__init__.py", "__main__.py"]


def test_a_reader_knows_no_target():
    readers = {name: IMPORTS[name] for name in FILES if name.startswith("formats.")}
    known = ("abidsl.targets.", "abidsl.runtime.placement.", "abidsl.runtime.Target")
    assert [name for name, each in readers.items() if any(n.startswith(known) for n in each)] == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(OWN_IMPORTS).static_order())) == len(FILES)


def test_other_libraries_are_used_by_their_public_names():
    foreign = {name for names in IMPORTS.values() for name in names if name[:7] != "abidsl."}
    assert "llvmlite.binding" in foreign
    assert [name for name in foreign if re.search(r"\b_[^_]|\.ffi\b", name)] == []


VENDORS = re.compile(
    "amdgpu|amdhsa|amdgcn|nvvm|genx|r600|kernel_arg_|cuda|ptx|spir|intel|pocl|rusticl",
    re.IGNORECASE,
)
# A product's name in a sentence, and the host libraries whose pointers `pack` takes.
NO_TARGETS = re.compile(
    r"\b(CUDA|PTX|SPIR|Intel|PoCL)\b(?!\")|__cuda_array_interface__|\bcuda[.-]\w+"
)
# The readers of vendors' formats, the code that drives their compilers, and LLVM's own keywords.
MAY_NAME_TARGETS = re.compile(
    r"formats/(amdgpu/|containers/|cubin/|ptx/|spirv/|zebin/|registry|variables)"
    r"|formats/(producers|triton/|llvm_process/(diagnosis|older))"
    r"|loading/(compiled|from_spirv|from_shader)|targets/triples"
    r"|compare/(?!diff/)|cli/(_compilers|verify)|spec/checks/llvm_words|data/"
)


def test_no_target_is_named_outside_the_readers_of_its_formats():
    named = {
        f"{file.relative_to(folder)}: {word}"
        for folder in (PACKAGE, TEMPLATES)
        for file in folder.rglob("*")
        if file.suffix in (".py", ".j2", ".hpp", ".h", ".rs")
        and not MAY_NAME_TARGETS.match(file.relative_to(folder).as_posix())
        for word in VENDORS.findall(NO_TARGETS.sub("", file.read_text(encoding="utf-8")))
    }
    assert named == set()


def test_a_group_that_repeats_possessively_is_atomic():
    """Before 3.11.5, `(?:ab?c)*+` matches "a" (CPython's gh-106052), and `(?>ab?c)*+` does not."""
    escape_class_or_bracket = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]])*\]|\(\?>|\)[*+?]\+|[()]")
    faulty = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            values = [part.value for part in parts if isinstance(part, ast.Constant)]
            text = "".join(v.decode("latin-1") if isinstance(v, bytes) else str(v) for v in values)
            opened = []
            for token in escape_class_or_bracket.findall(text):
                if token.startswith("("):
                    opened.append(token)
                elif token.startswith(")") and opened and opened.pop() == "(" and token != ")":
                    faulty.add(f"{file.relative_to(PACKAGE)}:{node.lineno}")
    assert faulty == set()
