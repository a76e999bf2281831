"""The variables of two builds, which a host fills and reads by name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...kernels.module import Module
from ...kernels.names import shortened
from ...kernels.private_names import without_hashes
from ...kernels.variable import Variable
from ...runtime import Error
from .changes import GONE, NEW, Change, Code, Finding, Impact, was
from .members import is_complete, member_changes
from .pairing import Pairing
from .pointees import Pointees
from .values import type_change


@dataclass
class Variables:
    changes: list[Change] = field(default_factory=list)
    compared: int = 0
    warnings: list[str] = field(default_factory=list)


def compare_variables(old: Module, new: Module, are_alike: bool, pointees: Pointees) -> Variables:
    """A back end drops and adds variables, so only builds of one form can lose or gain one."""
    if old.lists_variables != new.lists_variables and (old.variables or new.variables):
        return Variables(warnings=["variables are not compared, since one side does not list them"])
    pairing = Pairing(old.variables, new.variables)
    result = Variables(compared=len(pairing.pairs))
    untyped, faults = [], []
    for before, after in pairing.pairs:
        found = list(_storage(before, after))
        try:
            found += _contents(before, after, are_alike, pointees)
            if not (is_complete(before.shape) and is_complete(after.shape)):
                untyped.append(before.name)
        except Error as error:
            faults.append(str(error))
        result.changes += (Change(code, "", text, variable=before.name) for code, text in found)
    removed, added = (_public(side) for side in (pairing.removed, pairing.added))
    if are_alike:
        result.changes += (Change(Code.VARIABLE_REMOVED, "", GONE, variable=n) for n in removed)
        result.changes += (Change(Code.VARIABLE_ADDED, "", NEW, variable=n) for n in added)
    elif removed:
        result.warnings.append(
            f"variables that only the old build lists are not compared, such as"
            f" '{shortened(removed[0])}', since the builds are of different forms"
        )
    if untyped:
        result.warnings.append(
            f"a variable's members are not compared by name where a build does not give them, as"
            f" for '{shortened(untyped[0])}'. Debug information gives them"
        )
    if faults:
        result.warnings.append(f"some variables are compared by size only: {faults[0]}")
    return result


def _public(variables: Iterable[Variable]) -> list[str]:
    """No launcher can rely on a symbol that differs in each build. Headers define many such."""
    return [each.name for each in variables if without_hashes(each.name)[0] == each.name]


def _storage(old: Variable, new: Variable) -> Iterator[Finding]:
    if old.size != new.size:
        yield Code.VARIABLE_CHANGED, was(old.size, new.size, subject="its size")
    spaces = old.address_space, new.address_space
    if all(spaces) and spaces[0] != spaces[1]:
        # The host finds it by name, and copies to it in the same way.
        yield Code.RESOURCES_CHANGED, was(*spaces, subject="its address space")


def _contents(old: Variable, new: Variable, are_alike: bool, pointees: Pointees) -> list[Finding]:
    if old.shape and new.shape:
        found, behind = member_changes(old.shape, new.shape), pointees.changes(old.shape, new.shape)
    elif old.type and new.type and are_alike:
        change = type_change(old.type, old.data_layout, new.type, new.data_layout)
        found, behind = [change] if change else [], []
    else:
        return []
    own = [(Code.VARIABLE_CHANGED if c.impact is Impact.BINARY else c, text) for c, text in found]
    return [*own, *behind]
