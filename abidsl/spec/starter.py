"""A new spec to start from."""

import json
import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ..runtime.model.errors import Error
from ..system.files import path_from, replace_files
from .load import load_spec
from .model import Kernels
from .parse import resolve_scalar
from .schema import SCHEMA_PATH
from .sources import is_spec_file, shipped_specs

# A copy beside the spec serves every machine that checks the folder out.
SCHEMA_COPY = "abidsl.schema.json"

_HEAD = """\
# yaml-language-server: $schema={schema}
# Check it with `abidsl validate {name}.yaml`. `abidsl schema` describes every key.
abidsl: 1
name: {quoted}
{extends}doc: Say here which hardware and runtime this is.
"""
_DATA_LAYOUT = """
# Copy this from the `target datalayout` line of your compiler's IR.
data_layout: e-p:64:64-i64:64-n32:64
"""
_ADDRESS_SPACES = """
address_spaces:
  private: {number: 0}
  global: {number: 1}
  constant: {number: 2}
  local: {number: 3}
"""
_KERNELS = """
# What makes a function a kernel. Either mark is enough.
kernels:
  calling_conventions: {{{conventions}}}
  function_attribute: kernel
"""
_ARGUMENTS = """
# The first rule that matches gives an argument its kind.
arguments:
  - name: buffer
    doc: A pointer holds an address.
    when: {type: pointer}
    then: {kind: buffer}
  - name: value
    doc: The rest is copied into the slot.
    then: {kind: value}
"""
_PLACEMENT = """
# A struct that is passed `byval` or `byref` lies in the buffer, aligned as its parameter says.
placement:
  inline: [byval, byref]
  slots:
    - name: inline
      when: {attribute: [byval, byref]}
      then: {align: attribute}
"""
_NEXT_WITHOUT_PARENT = """
# What a launcher appends after the declared arguments.
# implicit_arguments:
#   align: 4
#   size: 12
#   fields:
#     group_count: {offset: 0, type: u32, lanes: [x, y, z], value: groups}

# `abidsl validate` runs these. Take the expected values from your compiler.
examples:
  - name: padded
    parameters: [i8, ptr addrspace(1), i32]
    offsets: [0, 8, 16]
    kinds: [value, buffer, value]
"""
_NEXT_WITH_PARENT = """
# Write only what differs from the parent; `abidsl show {name}.yaml` prints the whole.
# An entry replaces the inherited one of its name, and `remove` deletes one by its dotted path.
# address_spaces:
#   scratch: {{number: 42}}

# A new rule says where it goes among the inherited ones. The first that matches wins.
# arguments:
#   - name: wide-integer
#     before: {first_rule}
#     when: {{type: integer, bits_above: 64}}
#     then: {{refuse: the runtime passes no integer wider than 64 bits}}

# `abidsl validate` runs these. Take the expected values from your compiler.
# examples:
#   - name: two-integers
#     parameters: [i32, i32]
#     sizes: [4, 4]
"""


def start_spec(name: str, folder: Path, extends: str | None) -> Path:
    """Writes a valid NAME.yaml, or nothing."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_-]{0,99}", name):
        raise Error(f"'{name}' cannot name a spec: use a letter, then letters, digits, _ or -")
    if extends and is_spec_file(extends):
        extends = path_from(folder.resolve(), Path(os.path.realpath(extends)))
    elif extends and extends.lower() in shipped_specs():
        extends = extends.lower()
    path = folder / f"{name}.yaml"
    new_folders = list(takewhile(lambda above: not os.path.lexists(above), path.parents))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise Error(f"{path} already exists") from None
    try:
        _fill(path, name, extends)
        if not os.path.lexists(folder / SCHEMA_COPY):
            replace_files({folder / SCHEMA_COPY: SCHEMA_PATH.read_bytes()})
    except BaseException:
        path.unlink()
        with suppress(OSError):
            for made in new_folders:
                made.rmdir()
        raise
    return path


def _fill(path: Path, name: str, extends: str | None) -> None:
    parent = f"extends: {_scalar(extends)}\n" if extends else ""
    text = _HEAD.format(schema=SCHEMA_COPY, name=name, quoted=_scalar(name), extends=parent)
    # As an abstract spec, it loads whatever its parent lacks.
    replace_files({path: f"{text}abstract: true\n".encode()})
    inherited = load_spec(path)
    text += "" if inherited.data_layout else _DATA_LAYOUT
    text += "" if inherited.address_spaces else _ADDRESS_SPACES
    text += _kernels() if inherited.kernels == Kernels() else ""
    text += "" if inherited.arguments else _ARGUMENTS
    places_nothing = not inherited.data_layout and not inherited.placement.slots
    text += _PLACEMENT if places_nothing else ""
    if extends:
        first_rule = inherited.arguments[0].name if inherited.arguments else "buffer"
        text += _NEXT_WITH_PARENT.format(name=name, first_rule=first_rule)
    else:
        text += _NEXT_WITHOUT_PARENT
    replace_files({path: text.encode()})
    load_spec(path)


def _kernels() -> str:
    """It starts with the marks that clang gives a kernel when it knows nothing of the device."""
    marks = load_spec(shipped_specs()["portable"]).kernels.calling_conventions
    return _KERNELS.format(conventions=", ".join(f"{name}: {number}" for name, number in marks))


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w./][\w./-]*", text) and resolve_scalar(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
