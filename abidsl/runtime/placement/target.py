"""The tables and functions that a generated module fills in for one target."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from ..model.address_spaces import AddressSpaceInfo, find_address_space
from ..model.annotations import AnnotationKey
from ..model.arguments import Extension
from ..model.block_layout import BlockLayout
from ..model.data_layout import DataLayout
from ..model.errors import Error, did_you_mean
from ..model.fields import Field
from ..model.images import Image, find_image
from ..model.pipes import PipeBuiltin
from ..model.records import Route
from ..records import Record
from .patterns import matches
from .plan import Group, Plan, Slot
from .rules import Context, Passed, Spelling


class Detection(NamedTuple):
    triples: tuple[str, ...] = ()
    """Patterns, with `*` and `?`."""
    module_flags: Mapping[str, int] = MappingProxyType({})
    without_flags: bool = False
    """Whether to assume this target for a module that lacks the flags."""
    priority: int = 0
    processors: Mapping[str, str] = MappingProxyType({})
    """By the architecture that names them. Each `?` carries one character over, in order."""

    def processor(self, triple: str) -> str | None:
        """The processor that a triple names, if it names one."""
        architecture = triple.partition("-")[0]
        for pattern, name in self.processors.items():
            if matches(architecture, pattern):
                for letter, wanted in zip(architecture, pattern, strict=False):
                    name = name.replace("?", letter, 1) if wanted == "?" else name
                return name
        return None


class KernelMarks(NamedTuple):
    """Any one of these makes a defined function a kernel."""

    calling_conventions: Mapping[str, int] = MappingProxyType({})
    """LLVM's keywords, with their numbers."""
    annotation: str | None = None
    named_metadata: str | None = None
    """A list of nodes: the function, then nodes that each hold a key and its values."""
    function_attribute: str | None = None


class ArgumentMetadata(NamedTuple):
    """Keys of function metadata with one entry per parameter. The first that is present counts."""

    name: tuple[str, ...] = ()
    type_name: tuple[str, ...] = ()
    declared_type: tuple[str, ...] = ()
    access: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()
    source_space: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    """This one has an entry for each of the source's arguments: whether the kernel lacks it."""


class Family(NamedTuple):
    """Processors that lay out arguments alike."""

    name: str
    patterns: tuple[str, ...]


class DeviceLimit(NamedTuple):
    """What every device offers. A kernel that needs more gets a warning."""

    name: str
    of: str
    most: int
    rules: tuple[str, ...] = ()
    """If there are any, only the arguments that they classify count."""


class Block(NamedTuple):
    """A header, or the implicit arguments that follow the declared ones."""

    size: int = 0
    align: int = 1
    fields: tuple[Field, ...] = ()
    size_attribute: str | None = None
    """A function attribute whose value replaces `size`."""
    omit_past_size: bool = False
    extension: Extension | None = None
    route: Route | None = None


class LocalMemory(NamedTuple):
    address_space: int
    raise_align_up_to: int = 1
    """The compiler aligns a variable to its size, rounded up to a power of two, up to this."""
    allocator: str = "least_padding"
    """How the compiler places variables. With `unknown`, only its output tells the static size."""
    reserved: int = 0
    """Bytes that the system keeps at the start, on the processors that fit `reserved_on`."""
    reserved_on: tuple[str, ...] = ("*",)


class LaunchBound(NamedTuple):
    """Where IR states one bound. docs/spec-reference.md explains each key."""

    name: str
    annotation: str | None = None
    metadata: str | None = None
    flag_attribute: str | None = None
    range_attribute: str | None = None
    default: int | None = None
    list_attribute: str | None = None
    unset: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    name: str
    doc: str
    evidence: str | None
    triple: str | None
    """The triple to compile for."""
    detection: Detection
    data_layout: DataLayout
    address_spaces: tuple[AddressSpaceInfo, ...]
    images: Mapping[str, Image]
    spellings: Mapping[str, Spelling]
    """By `%` and a typed pointer's pointee, or by the text of an opaque type."""
    kernels: KernelMarks
    argument_metadata: ArgumentMetadata
    annotation_metadata: str | None
    annotation_keys: tuple[AnnotationKey, ...]
    watched_calls: tuple[str, ...]
    """Patterns of the functions that conditions ask about."""
    default_cpu: str | None
    families: tuple[Family, ...]
    reads_family: bool
    """Whether a layout can depend on which it is."""
    fixed_offsets: bool
    """Whether IR alone tells them."""
    offsets: str = "fixed"
    """The spec's word for who does: fixed, consumer, stated or indirect."""
    facts: tuple[str, ...] = ()
    """What a caller can state about a kernel."""
    appends_local_variables: bool = False
    inline: tuple[str, ...] = ()
    """Which of `byval` and `byref` put the pointee in the buffer."""
    min_buffer_align: int | None = None
    size_multiple: int = 1
    header: Block
    implicit: Block
    implicit_since_llvm: int | None = None
    """IR from an older clang does not predict its implicit arguments."""
    groups: tuple[Group, ...] = ()
    """The implicit arguments that lie in neither block."""
    local_memory: LocalMemory | None = None
    launch_bounds: tuple[LaunchBound, ...] = ()
    block_layouts: Mapping[str, BlockLayout] = field(default_factory=dict)
    device_limits: tuple[DeviceLimit, ...] = ()
    constant_spaces: tuple[int, ...]
    pipes: Mapping[str, PipeBuiltin]
    records: Mapping[str, Record]
    most_for_each: int = 1
    """The most arguments that a parameter can give,"""
    most_besides: int = 0
    """and that a kernel can have besides."""

    classify: Callable[[Context, Passed, Slot], None]
    lay_out: Callable[[Context, Plan], None]
    # Steps of `lay_out`, for a kernel whose slots come from a file.
    place: Callable[[Context, Plan], None] | None = None
    has_block: Callable[[Context], bool] | None = None
    """Without it, every kernel has the implicit block."""
    add_block: Callable[[Context, Plan, int], None] | None = None

    @cached_property
    def fields(self) -> dict[str, tuple[Field, Group]]:
        """Every implicit argument that the rules can add to a plan, by name."""
        groups = (Group(self.implicit.fields, self.implicit.extension), *self.groups)
        return {field.name: (field, group) for group in groups for field in group.fields}

    def address_space(self, key: str | int) -> AddressSpaceInfo | None:
        return find_address_space(self.address_spaces, key)

    def buffer_align(self, align: int | None) -> int | None:
        """What a launcher must align a buffer to, given the compiler's figure if there is one."""
        return max(align or 0, self.min_buffer_align or 0) or None

    def reserved_local(self, cpu: str | None) -> int:
        """The bytes of local memory that lie before a kernel's own variables."""
        memory = self.local_memory
        return memory.reserved if memory and matches(cpu or "", *memory.reserved_on) else 0

    def image(self, type_name: str, access: str | None = None) -> Image | None:
        return find_image(self.images, type_name, access)

    def record(self, name: str) -> Record:
        if name not in self.records:
            known = f"; it has {', '.join(self.records)}" if self.records else ""
            hint = did_you_mean(name, self.records) or known
            raise Error(f"{self.name} has no record '{name}'{hint}")
        return self.records[name]
