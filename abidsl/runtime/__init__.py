"""What generated Python needs. It uses the standard library alone, and is copied beside it."""

from .kernel import Kernel
from .model import shapes, types
from .model.address_spaces import AddressSpaceInfo, find_address_space
from .model.annotations import AnnotationKey, Annotations, Attribute, Encoding, Mark
from .model.arguments import Argument, Extension, Kind
from .model.block_layout import BlockLayout, BlockSteps, Footprint, find_block_layout
from .model.data_layout import DataLayout, power_of_two_ceiling, round_up
from .model.errors import Error, Refusal
from .model.fields import BitField, Field
from .model.formulas import Formula, Operator
from .model.images import Image, find_image
from .model.launch import GroupLimits, Launch, Local
from .model.locations import Binding, InBuffer, Piece
from .model.pipes import PipeBuiltin, PipeCall
from .model.records import Link, Read, Route
from .model.signature import Access, Function, Parameter
from .model.sources import Source
from .placement.offsets import classify, layout
from .placement.patterns import matches
from .placement.plan import Group, Plan, Slot
from .placement.rules import Context, Passed, Spelling, TypeKind
from .placement.target import (
    ArgumentMetadata,
    Block,
    Detection,
    DeviceLimit,
    Family,
    KernelMarks,
    LaunchBound,
    LocalMemory,
    Target,
)
from .records import Record

__all__ = [
    "Access",
    "AddressSpaceInfo",
    "AnnotationKey",
    "Annotations",
    "Argument",
    "ArgumentMetadata",
    "Attribute",
    "Binding",
    "BitField",
    "Block",
    "BlockLayout",
    "BlockSteps",
    "Context",
    "DataLayout",
    "Detection",
    "DeviceLimit",
    "Encoding",
    "Error",
    "Extension",
    "Family",
    "Field",
    "Footprint",
    "Formula",
    "Function",
    "Group",
    "GroupLimits",
    "Image",
    "InBuffer",
    "Kernel",
    "KernelMarks",
    "Kind",
    "Launch",
    "LaunchBound",
    "Link",
    "Local",
    "LocalMemory",
    "Mark",
    "Operator",
    "Parameter",
    "Passed",
    "Piece",
    "PipeBuiltin",
    "PipeCall",
    "Plan",
    "Read",
    "Record",
    "Refusal",
    "Route",
    "Slot",
    "Source",
    "Spelling",
    "Target",
    "TypeKind",
    "classify",
    "find_address_space",
    "find_block_layout",
    "find_image",
    "layout",
    "matches",
    "power_of_two_ceiling",
    "round_up",
    "shapes",
    "types",
]
