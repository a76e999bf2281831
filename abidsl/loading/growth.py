"""A limit on how far a layout can outgrow its module.

IR names a struct or a string once, and a layout spells it out for every argument that uses it.
"""

from collections.abc import Iterable

from ..llvm_text.signatures import Signature
from ..runtime import Error
from ..runtime.model import types

MAX_FIELDS = 1_000_000
"""Arguments and their members, in all the kernels of a module."""
BYTES_PER_EXTRA_FIELD = 4
"""A large module is allowed more, in proportion to its text."""

_CHARACTERS_PER_FIELD = 64


def check_growth(signatures: Iterable[Signature], module_size: int) -> None:
    limit = MAX_FIELDS + module_size // BYTES_PER_EXTRA_FIELD
    counted: dict[int, int] = {}
    total = 0
    for signature in signatures:
        characters = len(signature.function.cpu or "")
        for parameter in signature.parameters:
            characters += len(parameter.name + parameter.type_name + parameter.declared_type)
            total += _fields(parameter.byval or parameter.byref or parameter.type, counted)
        total += characters // _CHARACTERS_PER_FIELD
        if total > limit:
            raise Error(
                f"its kernels' arguments, written out, pass the limit of {limit} fields;"
                " split the module with llvm-extract"
            )


def _fields(type: types.Type, counted: dict[int, int]) -> int:
    """Types are known by identity, since comparing two equal ones visits every member."""
    if not isinstance(type, types.Struct | types.Array):
        return 1
    if id(type) not in counted:
        members = type.members if isinstance(type, types.Struct) else (type.element,)
        counted[id(type)] = 1 + sum(_fields(member, counted) for member in members)
    return counted[id(type)]
