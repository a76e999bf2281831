"""A kernel as its author declared it: the input of a classifier."""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum

from .errors import Error
from .types import Type

PARAMETER_ATTRIBUTES = frozenset(
    """
    align alignstack allocalign allocptr byref byval captures dead_on_return dead_on_unwind
    dereferenceable dereferenceable_or_null elementtype immarg inalloca initializes inreg nest
    noalias nocapture noext nofpclass nofree nonnull noundef preallocated range readnone readonly
    returned signext sret swiftasync swifterror swiftself writable writeonly zeroext
    """.split()  # noqa: SIM905
)
"""LLVM's keywords. A string attribute may have any other name."""


class Access(StrEnum):
    READ_ONLY = "read_only"
    WRITE_ONLY = "write_only"
    READ_WRITE = "read_write"


@dataclass(frozen=True, slots=True)
class Parameter:
    type: Type
    name: str = ""
    _: KW_ONLY
    byval: Type | None = None
    byref: Type | None = None
    align: int | None = None
    stack_align: int | None = None
    """The `alignstack` attribute."""
    attributes: Collection[str] = ()
    """The names of any other attributes, such as `signext`."""
    type_name: str = ""
    """The source language's name for the type, with typedefs resolved: `image2d_t`."""
    declared_type: str = ""
    """The same name as it was written, which may be a typedef's."""
    access: Access | None = None
    qualifiers: Collection[str] = ()
    """The source language's qualifiers, such as `pipe`."""
    pointee_name: str = ""
    """The struct that a typed pointer points to, without its `%`."""
    annotations: Collection[str] = ()
    """The spec's names for the annotations that mark this parameter."""
    passed_to: Collection[str] = ()
    """Functions that the kernel hands it to. Only those in `Target.watched_calls` matter."""
    source_space: int = 0
    """The source language's number for a pointer's address space. 0 is none."""
    dead: bool = False
    """Whether the optimised kernel never reads it. It counts once `Function.stated` is given."""
    omitted: bool = False
    """Whether it stands for an argument of the source that the kernel lacks. Its type is unused."""

    def __post_init__(self) -> None:
        for given in (self.type, self.byval or self.type, self.byref or self.type):
            if not isinstance(given, Type):
                raise Error(f"{given!r} is not a type")
        for align in (self.align, self.stack_align):
            if align is not None and (
                not isinstance(align, int) or align.bit_count() != 1 or align < 0
            ):
                raise Error(f"the alignment {align!r} is not a power of two")
        if self.access is not None and self.access not in list(Access):
            raise Error(f"the access {self.access!r} is none of {', '.join(Access)}")
        for words in (self.attributes, self.qualifiers, self.annotations, self.passed_to):
            if isinstance(words, str):
                raise Error(f"give a collection of words, such as [{words!r}], not one string")


@dataclass(frozen=True, slots=True)
class Function:
    """What a layout depends on besides the parameters."""

    name: str = "kernel"
    _: KW_ONLY
    cpu: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Function attributes. One without a value maps to the empty string."""
    linkage: str = "external"
    address_taken: bool = False
    named_metadata: Collection[str] = ()
    """The names of the module's named metadata, without their `!`."""
    module_calls: Collection[str] = ()
    """Declared functions that the module calls as builtins. Only the watched ones matter."""
    listed_with: tuple[str, ...] = ()
    """The keys, in order, of its node in the named metadata that lists kernels."""
    uses_dynamic_local: bool = False
    """Whether it, or a function that it calls, uses an unsized variable in local memory."""
    static_local_size: int | None = 0
    """Bytes of local memory that its own variables take. None when only a compiler can tell."""
    launch_bounds: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The values of its annotations that are counts, by the spec's names for them."""
    metadata: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """Its metadata that holds numbers, by key. Only those in `Target.launch_bounds` matter."""
    stated: Collection[str] | None = None
    """Those of `Target.facts` that hold. None means that nobody knows, as with IR alone."""
