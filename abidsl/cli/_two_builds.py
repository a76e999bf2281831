"""Opening the two builds that `diff` compares. Specs do not need the libraries that this does."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..compare.diff.pairing import source_name
from ..kernels.module import Module
from ..kernels.names import find, matching
from ..loading.load import borrow_types, read_kernels
from ._input import progress

Flags = Mapping[str, Any]
"""What the options say of one side."""


def open_builds(options: argparse.Namespace, flags: Mapping[str, Flags]) -> tuple[Module, Module]:
    first, second = flags["old"]["kernel"], flags["new"]["kernel"]
    names = [name for name in (first, second) if name]
    old, new = (_build(getattr(options, side), flags[side], names) for side in ("old", "new"))
    asked = first or second
    if not asked:
        return old.built(), new.built()
    old, new = replace(old, variables=()), replace(new, variables=())
    if (second or asked) == asked:
        # A kernel that the new build lacks was removed, unless only its symbol has changed.
        old = old.only(asked)
        same = matching(asked, new.names) or _namesakes(old, new)
        return old, new.only(*same) if same else replace(new, kernels={}, errors={})
    # The two are compared under the old name.
    name, later = find(asked, old.names), find(second or asked, new.names)
    new = new.only(later)
    kernels = {name: new[later]} if later in new.kernels else {}
    errors = {name: new.errors[later]} if later in new.errors else {}
    return old.only(name), replace(new, kernels=kernels, errors=errors)


def _namesakes(old: Module, new: Module) -> list[str]:
    wanted = set(map(source_name, old.names))
    return [name for name in new.names if source_name(name) in wanted]


def _build(file: str, flags: Flags, asked: list[str]) -> Module:
    module = read_kernels(file, flags["target"], flags["cpu"], flags["module"], progress, asked)
    return borrow_types(module, flags["types"], flags["target"], flags["cpu"])
