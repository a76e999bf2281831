"""What a build was read from, since each form says different things. Saved JSON keeps it."""

from enum import Enum, auto

from ...kernels.module import Module


class Form(Enum):
    IR = auto()
    ASSEMBLY = auto()
    BINARY = auto()


def form_of(module: Module) -> Form | None:
    """Only IR gives an argument a rule, and no binary gives it an alignment."""
    arguments = (argument for kernel in module.values() for argument in kernel.explicit)
    # A source's parameter that the compiler dropped or split has neither.
    first = next((a for a in arguments if not a.shape or a.rule or a.offset is not None), None)
    if first is None:
        return None
    if first.rule:
        return Form.IR
    return Form.ASSEMBLY if first.align else Form.BINARY


Forms = set[Form | None]
"""Those of the two builds. If they are alike, there is one."""
