"""The structs of a C or C++ header, laid out by the user's own compiler."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...runtime import Error
from ...runtime.model.shapes import Struct
from ...system.files import read_input
from .debug_types import Undescribed
from .dwarf import Dwarf

MAX_SECONDS = 300

_CPP_SUFFIXES = (".hpp", ".hh", ".hxx", ".h++", ".cpp", ".cc", ".cxx")
_TYPE_NAME = re.compile(r"[A-Za-z_:][\w:<>, ]*", re.ASCII)
_COMPLAINT = re.compile(r"\berror\b", re.IGNORECASE)
_SHOWN_COMPLAINTS = 5
# The last makes clang describe a class whose constructors lie in another file.
_FLAGS = "-c -g2 -fno-lto -gno-split-dwarf -fno-eliminate-unused-debug-types"


class Rejected(Error):
    """The compiler ran, and refused its input."""


class Header:
    def __init__(
        self, path: str, structs: Sequence[str], compiler: str | None, flags: Sequence[str]
    ) -> None:
        """`structs` are names of types, with or without `struct` before them."""
        if not os.path.isfile(path):
            read_input(os.path.abspath(path))  # It names the cause.
            raise Error(f"{path}: a header must be a plain file")
        for name in structs:
            if not _TYPE_NAME.fullmatch(name):
                raise Error(f"{name[:80]!r} is not the name of a type")
        self._path, self._compiler, self._flags = path, compiler, flags
        self._language = self._language_that_compiles()
        self.spellings = self._spellings(list(dict.fromkeys(structs)))
        self.dwarf = self._described(_probes(self.spellings))
        self.keys = {name: self._pointee(f"abidsl_{n}") for n, name in enumerate(self.spellings)}
        """Of each struct's entry in `dwarf`."""

    def shape(self, struct: str) -> Struct:
        try:
            shape = self.dwarf.types.shape(self.keys[struct])
        except Undescribed as error:
            raise Error(
                f"{self._path}: the compiler does not lay out '{error}'; it has a virtual base, or"
                " virtual functions, for which g++ needs `-- -femit-class-debug-always`"
            ) from None
        except Error as error:
            raise Error(f"{self._path}: '{struct}': {error}") from None
        if not isinstance(shape, Struct):
            raise Error(f"{self._path}: '{struct}' is not a struct or a union")
        return replace(shape, name=struct)

    def alignments(self, values: Sequence[tuple[str, str]]) -> list[int]:
        """Of the types of values, each a struct's name and a path in it such as `.spans[0]`.

        Debug information has only an alignment that the source states.
        """
        names = {name for _, path in values for name in re.findall(r"\.(\w+)", path)}
        lines = [f"#undef {name}" for name in sorted(names - {"defined"})]
        for n, (struct, path) in enumerate(values):
            value = f"(*({self.spellings[struct]} *)0){path}"
            lines.append(f"char abidsl_{n}[__alignof__(__typeof__({value}))];")
        dwarf = self._described(lines)
        shapes = [dwarf.variable(f"abidsl_{n}") for n in range(len(values))]
        return [shape.size if shape else 1 for shape in shapes]

    def _pointee(self, variable: str) -> Hashable:
        keys = self.dwarf.variable_types(variable)
        if not keys:
            raise Error(f"{self._command(self._language)[0]} wrote no debug information")
        return self.dwarf.entry(self.dwarf.types.unaliased(keys[0])).type

    def _language_that_compiles(self) -> str | None:
        """A file that ends in `.h` can be either. None leaves it to the flags."""
        languages: list[str | None] = ["c", "c++"]
        if any(flag.startswith("-x") for flag in self._flags):
            languages = [None]
        elif self._path.lower().endswith(_CPP_SUFFIXES) or any("++" in f[:10] for f in self._flags):
            languages = ["c++"]
        complaints = []
        for language in languages:
            try:
                self._run(language, "", "-fsyntax-only")
            except Rejected as rejection:
                complaints.append(
                    f"as {language.upper()}:\n{rejection}" if language else f"\n{rejection}"
                )
            else:
                return language
        raise Error(f"{self._path}: it does not compile " + "\nnor ".join(complaints))

    def _spellings(self, names: Sequence[str]) -> dict[str, str]:
        """C needs a keyword before a tag. Most often one try serves for all the names."""
        for keyword in ("", "struct ", "union "):
            spellings = {name: keyword + name for name in names}
            with suppress(Rejected):
                self._run(self._language, "\n".join(_probes(spellings)), "-fsyntax-only")
                return spellings
        if len(names) == 1:
            raise Error(f"{self._path}: it defines no struct or union '{names[0]}'")
        half = len(names) // 2
        return self._spellings(names[:half]) | self._spellings(names[half:])

    def _described(self, lines: Iterable[str]) -> Dwarf:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "header.o")
            try:
                self._run(self._language, "\n".join(lines), *_FLAGS.split(), "-o", str(output))
            except Rejected as rejection:
                raise Error(
                    f"{self._path}: the compiler cannot describe it:\n{rejection}"
                ) from None
            data = read_input(output) if output.exists() else b""
        if not data.startswith(b"\x7fELF"):
            raise Error(
                f"{self._command(self._language)[0]} wrote no ELF object; with clang, name a target"
                " that has them, as in `-- --target=x86_64-linux-gnu`"
            )
        return Dwarf(data)

    def _command(self, language: str | None) -> list[str]:
        variable, usual = ("CXX", "c++") if language == "c++" else ("CC", "cc")
        text = self._compiler or os.environ.get(variable, "").strip() or usual
        try:
            return [text] if os.path.isfile(text) else shlex.split(text) or [usual]
        except ValueError as error:
            raise Error(f"the compiler's command {text!r} cannot be read: {error}") from None

    def _run(self, language: str | None, source: str, *flags: str) -> None:
        command = [*self._command(language), *self._flags, *flags, "-w"]
        command += ["-x", language] if language else []
        command += ["-fno-access-control"] if language == "c++" else []
        command += ["-include", os.path.abspath(self._path), "-"]
        try:
            done = subprocess.run(
                command, input=f"{source}\n".encode(), capture_output=True, timeout=MAX_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Error(f"{command[0]} passed its limit of {MAX_SECONDS} s") from None
        except OSError as error:
            raise Error(
                f"cannot run the compiler '{command[0]}': {error.strerror}; install gcc or clang,"
                " or name one with --compiler"
            ) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").splitlines()
            lines = [line for line in said if _COMPLAINT.search(line)] or said
            shown = "\n".join(f"  {line[:400]}" for line in lines[:_SHOWN_COMPLAINTS])
            raise Rejected(shown or f"  {command[0]} stopped with status {done.returncode}")


def _probes(spellings: Mapping[str, str]) -> Iterator[str]:
    """A pointer to each type. Taking its size demands a definition, and instantiates a template."""
    for n, text in enumerate(spellings.values()):
        yield f"{text} *abidsl_{n}; char abidsl_size_{n}[sizeof({text})];"
