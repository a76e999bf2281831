"""What generated Python needs. It uses the standard library alone, and is copied beside it."""

from . import types
from .annotations import AnnotationKey, Annotations, Attribute, Encoding, Mark
from .data_layout import DataLayout
from .errors import Error, Refusal
from .fields import BitField, Field, Source
from .kernel import Argument, Extension, Kernel, Kind, Piece
from .launch import Launch, Local
from .pipes import PipeBuiltin, PipeCall
from .placement import classify, layout
from .records import Link, Read, Record, Route
from .rules import Context, Passed, Slot, Verdict, matches
from .signature import Access, Function, Parameter
from .target import (
    AddressSpaceInfo,
    ArgumentMetadata,
    Block,
    Companion,
    Detection,
    Family,
    Image,
    KernelMarks,
    Limit,
    LocalMemory,
    Spelling,
    Target,
    find_address_space,
    find_image,
)

__all__ = [
    "Access",
    "AddressSpaceInfo",
    "AnnotationKey",
    "Annotations",
    "Argument",
    "ArgumentMetadata",
    "Attribute",
    "BitField",
    "Block",
    "Companion",
    "Context",
    "DataLayout",
    "Detection",
    "Encoding",
    "Error",
    "Extension",
    "Family",
    "Field",
    "Function",
    "Image",
    "Kernel",
    "KernelMarks",
    "Kind",
    "Launch",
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
    "Verdict",
    "classify",
    "find_address_space",
    "find_image",
    "layout",
    "matches",
    "types",
]
