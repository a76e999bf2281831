"""What generated Python needs. It uses the standard library alone, and is copied beside it."""

from .kernel import Kernel
from .model import shapes, types
from .model.address_spaces import AddressSpaceInfo, find_address_space
from .model.annotations import AnnotationKey, Annotations, Attribute, Encoding, Mark
from .model.arguments import Argument, Extension, Kind
from .model.block_layout import BlockLayout, Footprint, VectorAlign, find_block_layout
from .model.data_layout import DataLayout
from .model.errors import Error, Refusal
from .model.fields import BitField, Field
from .model.images import Image, find_image
from .model.launch import GroupLimits, Launch, Local
from .model.locations import Binding, InBuffer, Piece
from .model.pipes import PipeBuiltin, PipeCall
from .model.records import Link, Read, Route
from .model.signature import Access, Function, Parameter
from .model.sources import Source
from .placement.offsets import classify, layout
from .placement.rules import Context, Passed, Slot, Verdict
from .placement.target import (
    ArgumentMetadata,
    Block,
    Companion,
    Detection,
    DeviceLimit,
    Family,
    KernelMarks,
    LaunchBound,
    Limit,
    LocalMemory,
    Spelling,
    Target,
    matches,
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
    "Companion",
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
    "Function",
    "GroupLimits",
    "Image",
    "InBuffer",
    "Kernel",
    "KernelMarks",
    "Kind",
    "Launch",
    "LaunchBound",
    "Limit",
    "Link",
    "Local",
    "LocalMemory",
    "Mark",
    "Parameter",
    "Passed",
    "Piece",
    "PipeBuiltin",
    "PipeCall",
    "Read",
    "Record",
    "Refusal",
    "Route",
    "Slot",
    "Source",
    "Spelling",
    "Target",
    "VectorAlign",
    "Verdict",
    "classify",
    "find_address_space",
    "find_block_layout",
    "find_image",
    "layout",
    "matches",
    "shapes",
    "types",
]
