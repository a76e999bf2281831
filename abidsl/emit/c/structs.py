"""A spec's records and enums in C."""

from ...spec import model
from ..cpp.structs import Dialect, declarations
from ..naming import Naming
from ..structs.from_records import Definitions
from ..structs.model import Printed
from ..structs.types import Types
from . import literals

_BIT_FIELDS = """\
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
#endif

"""


def print_types(types: Types, naming: Naming) -> Printed:
    """The text needs `uint32_t` and its like, `bool`, `alignas`, `offsetof` and `static_assert`."""
    made = Definitions(types, naming, _enumerator, has_own_masks=False)
    assertion = 'static_assert({}, "");'
    dialect = Dialect(False, 3, literals.comment, assertion, has_typedefs=naming.is_styled)
    text = declarations(made, dialect, {})
    if any(definition.bits for definition in made.records.values()):
        text = _BIT_FIELDS + text
    return Printed(text)


def _enumerator(naming: Naming, enum: model.Enumeration, value: str) -> str:
    return naming.constant(value, of=enum.name if enum.scoped else "")
