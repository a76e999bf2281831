"""How a program learns about a kernel, and where it puts its answers.

There are two ways. In `stated.py` the caller fills plain structs with the facts that the rules
read. In `typed.py` the caller gives LLVM's types, and the shared types work the facts out.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import NamedTuple

from .. import runtime as rt
from ..spec import model
from ..spec.conditions import Key, Test
from . import building as b
from . import tree
from .fields import Implicit
from .tree import INDEX, Block, Expression, Member, Origin, Passing, Variable

CLASSES = ("integer", "float", "pointer", "vector", "array", "struct", "opaque")
ADDRESS_SPACE = tree.Named("address_space", Origin.OWN, is_enum=True)


class Flag(NamedTuple):
    """A test that is answered outside the program, for each of its values in turn."""

    of_kernel: bool
    member: str
    """The name of a stated one, with `{}` for the value."""
    method: str
    """Of a typed one."""
    doc: str = ""


FLAGS = {
    Key.ATTRIBUTE: Flag(False, "attr_{}", "has_attribute"),
    Key.QUALIFIER: Flag(False, "qualifier_{}", "has_qualifier"),
    Key.ANNOTATION: Flag(False, "annotation_{}", "has_annotation"),
    Key.PASSED_TO: Flag(False, "passed_to_{}", "is_passed_to", "The kernel hands it to `{}`."),
    Key.DEAD: Flag(False, "dead", "is_dead", "The optimised kernel never reads it."),
    Key.FUNCTION_ATTRIBUTE: Flag(True, "attr_{}", "has_attribute"),
    Key.NAMED_METADATA: Flag(True, "metadata_{}", "has_metadata", "The module has `!{}`."),
    Key.MODULE_CALLS: Flag(True, "calls_{}", "module_calls", "The module calls `{}`."),
    Key.LISTED_WITH: Flag(
        True, "listed_with_keys", "is_listed_with", "The module lists it with exactly: {}."
    ),
    Key.LINKAGE: Flag(True, "linkage_{}", "has_linkage"),
    Key.ADDRESS_TAKEN: Flag(True, "address_taken", "is_address_taken"),
    Key.USES_DYNAMIC_LOCAL: Flag(
        True, "uses_dynamic_local", "uses_dynamic_local", "It uses an unsized local array."
    ),
    Key.STATED: Flag(True, "stated_{}", "is_stated"),
}


class Signature(ABC):
    k: Variable
    """The kernel."""
    p: Variable
    """One of its parameters,"""
    i = Variable(INDEX, "i")
    """at this position."""
    parameters: Expression
    argument: tree.Struct
    plan_struct: tree.Struct
    subject: tuple[Variable, ...]
    """What `classify` is given."""
    has_offsets: Expression
    has_types: bool
    """Then a type may have no size, and shared code stands between the program and its caller."""

    def __init__(self, spec: model.Spec) -> None:
        self.spec = spec
        self.implicit = Implicit(spec)
        self.searches: dict[Expression, tree.Function] = {}
        """For each test that is tried on every parameter."""

    def arg(self, passing: Passing) -> Variable:
        return Variable(self.argument.type, "arg", passing)

    def of(self, argument: Expression, name: str) -> Member:
        return b.member(argument, self.argument, name)

    @property
    def plan(self) -> Variable:
        """The arguments so far, and where they end."""
        return Variable(self.plan_struct.type, "plan", Passing.WRITE)

    def planned(self, name: str) -> Member:
        return b.member(self.plan, self.plan_struct, name)

    # About a parameter.

    @abstractmethod
    def fact(self, name: str, of: Expression | None = None) -> Expression:
        """A member of `p`, or of another parameter."""

    @abstractmethod
    def is_of_class(self, *classes: str) -> Expression: ...

    @abstractmethod
    def flag(self, test: Test) -> Expression:
        """For a key in `FLAGS`, with at most one value."""

    @abstractmethod
    def points_to(self, space: Expression) -> Expression: ...

    @abstractmethod
    def holds(self, scalar: str, classes: Collection[str]) -> Expression:
        """The parameter is known to be of one of the `classes`."""

    @abstractmethod
    def is_at(self, position: int) -> Expression: ...

    @abstractmethod
    def is_empty(self) -> Expression: ...

    @abstractmethod
    def is_image(self) -> Expression: ...

    @abstractmethod
    def is_omitted(self) -> Expression: ...

    @abstractmethod
    def declared_type(self) -> Expression: ...

    # About the kernel.

    @abstractmethod
    def family(self) -> Expression:
        """The name of its processor's."""

    @abstractmethod
    def version(self, feature: str) -> Expression:
        """0 if none is named."""

    @abstractmethod
    def without_version(self, limit: model.Limit, blame: Block) -> Block:
        """What to do past a limit that holds for some versions, when none is named."""

    @abstractmethod
    def implicit_size(self, block: model.ImplicitArguments) -> tuple[Block, Expression]:
        """For a block that an attribute can resize."""

    # Answers.

    @abstractmethod
    def start_argument(self, arg: Variable) -> Block:
        """It is asked last, when all that the rules read is known."""

    @abstractmethod
    def start_layout(self) -> Block:
        """So is this."""

    @abstractmethod
    def finish_layout(self) -> Block: ...

    @abstractmethod
    def make_implicit(self, arg: Variable, field: rt.Field, name: str | None) -> Block: ...

    @abstractmethod
    def make_companion(self, arg: Variable, first: rt.Field) -> Block: ...

    @abstractmethod
    def make_pointer(self, arg: Variable, space: int) -> Block:
        """Its slot is that of a pointer to this address space."""

    @abstractmethod
    def make_sized(self, arg: Variable) -> Block:
        """A local buffer's slot takes its block's size, and not its offset."""

    @abstractmethod
    def append(self, field: rt.Field) -> tree.Statement:
        """To the plan, for its `parameter`, and at the field's offset from its `start`."""

    @abstractmethod
    def blame(self, arg: Variable, index: Variable) -> Block:
        """Notes which of the plan's arguments the next refusal is about."""
