"""What a file tells about the version of the tool that wrote it."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..llvm_text.module import PrintedModule
from .elf.tables import Bytes, Elf
from .ptx.declarations import Unit, parse
from .registry import identify

Version = tuple[int, ...]
Span = tuple[Version, Version]
"""The first version and the last. An empty one leaves that end open."""

_CLANG = re.compile(r"clang version (\d{1,4})\.(\d{1,4})", re.ASCII)
_ENVIRONMENT = re.compile(r"__omp_offloading_.*_kernel_environment", re.DOTALL)
_ENVIRONMENT_SPANS: Mapping[int, Span] = {48: ((18,), (22,)), 40: ((23,), ())}
"""By the size of OpenMP's KernelEnvironmentTy. clang 23 dropped one of its integers."""
_TRITONS_LINKER = re.compile(r"Linker: LLD (?:2[2-9]|[3-9]\d)\.0\.0\b", re.ASCII)
"""From 3.5, Triton links with its own snapshot of LLD. Before, it ran an installed one."""
_TWO_SCRATCH_POINTERS: Span = ((3, 5), ())


class Clue(NamedTuple):
    says: str
    """A clause for messages."""
    spans: tuple[Span, ...]
    """The version is within one of them."""
    is_sure: bool = True
    """If not, a version that the user or a metadata file states overrules it."""
    latest: Version = ()
    """It may be this late, so a spec that does not know this version cannot vouch for it."""


def of_ir(tool: str, module: PrintedModule) -> list[Clue]:
    if tool == "clang":
        # A linker puts the module's own identity before those of the libraries that it adds.
        idents = [text for node in module.metadata.named("llvm.ident") for text in node]
        return _of_clang([text for text in idents[:1] if isinstance(text, str)], {})
    if tool == "triton":
        kernels = (f for f in module.definitions if f.linkage == "external")
        unread = [["readnone" in each for each in kernel.parameters] for kernel in kernels]
        return _of_triton(all(each[-2:] == [True, True] for each in unread))
    return []


def of_compiled(tool: str, data: Bytes, variable_sizes: Mapping[str, int]) -> list[Clue]:
    kind = identify(data)
    comments = _comments(Elf(data)) if kind == "amdgpu" else []
    if tool == "clang":
        return _of_clang(comments, variable_sizes)
    if tool == "triton" and kind == "ptx":
        return _of_triton(_ends_with_unread_pointers(parse(data)))
    if tool == "triton":
        return _of_triton(any(_TRITONS_LINKER.match(text) for text in comments))
    return []


def _comments(elf: Elf) -> list[str]:
    section = elf.named.get(".comment")
    return str(elf.data(section), "utf-8", "replace").split("\0") if section else []


def _ends_with_unread_pointers(unit: Unit) -> bool:
    """Whether each kernel ends with two."""
    read = set(re.findall(r"\[([\w$]+)", unit.text))
    for entry in unit.entries:
        last = entry.parameters[-2:]
        if len([p for p in last if ".ptr" in p.attributes and p.name not in read]) < 2:
            return False
    return True


def _of_clang(idents: Iterable[str], variable_sizes: Mapping[str, int]) -> list[Clue]:
    spans: dict[str, Span] = {}
    snapshot: Version = ()
    for found in filter(None, map(_CLANG.search, idents)):
        major, minor = int(found[1]), int(found[2])
        if minor == 0 and major >= 18:  # A release is N.1, and N.0 is any commit on the way to it.
            spans[f"a snapshot between clang {major - 1} and {major}"] = ((major - 1,), (major,))
            snapshot = max(snapshot, (major,))
        else:
            spans[f"clang {major}"] = ((major,), (major,))
    says = f"it was made by {' and '.join(spans)}"
    clues = [Clue(says, tuple(spans.values()), latest=snapshot)] if spans else []
    if snapshot:
        return clues
    sizes = {size for name, size in variable_sizes.items() if _ENVIRONMENT.fullmatch(name)}
    for size in sorted(sizes & _ENVIRONMENT_SPANS.keys()):
        says = f"its OpenMP kernel environments have {size} bytes"
        clues.append(Clue(says, (_ENVIRONMENT_SPANS[size],), is_sure=False))
    return clues


def _of_triton(has_two_scratch_pointers: bool) -> list[Clue]:
    """Triton's outputs hold no version. Taking two unread pointers for its own can do no harm."""
    if has_two_scratch_pointers:
        return [Clue("it ends with two scratch pointers", (_TWO_SCRATCH_POINTERS,), is_sure=False)]
    return [Clue("nothing in it shows how many scratch pointers it takes", (), is_sure=False)]
