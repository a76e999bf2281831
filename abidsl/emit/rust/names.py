"""Names in Rust. A reserved one gains an underscore, which ends no spec's name."""

import re

from ...spec.names import camel
from ..naming import PADDING, WORD_START, Conventions, Request, Role

# Of every edition. An underscore serves them all, where `r#self` and `r#crate` are not allowed.
_KEYWORDS = """
    Self abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield
"""
# A type of ours would hide these from the code beside it.
_PRELUDE = """
    AsMut AsRef Clone Copy Debug Default Drop Eq Err From Into Iterator None Ok Option Ord PartialEq
    PartialOrd Result Send Sized Some Sync TryFrom TryInto
"""
KEYWORDS = frozenset(_KEYWORDS.split())
PRELUDE = frozenset(_PRELUDE.split())
_TYPES = """
    Access AddressSpace Annotation AnnotationKey Argument BlockLayout Class Encoding Extension Field
    Footprint Image ImplicitArgument Kernel Kind Launch Layout Parameter Plan Refusal Source
"""
_BESIDE_RECORDS = frozenset(_TYPES.split())


def is_reserved(name: str) -> bool:
    """For a field, a function, a module or a variant."""
    return name in KEYWORDS


def is_reserved_type(name: str) -> bool:
    return name in KEYWORDS or name in PRELUDE


def snake_case(name: str) -> str:
    """rustc warns of capitals in a field's name, so `blockDim` becomes `block_dim`."""
    return WORD_START.sub("_", name).replace("-", "_").lower()


def camel_case(name: str) -> str:
    return camel(snake_case(name))


def _usual(request: Request, prefix: str) -> str:
    name = "_".join(request.words)
    if request.role in (Role.CONSTANT, Role.TABLE):
        return re.sub(r"\W|^(?=\d)", "_", snake_case(name).upper())
    if request.role in (Role.MEMBER, Role.FUNCTION):
        name = snake_case(name)
        is_taken = name in KEYWORDS or PADDING.fullmatch(name) is not None
    elif request.role is Role.TYPE and not request.is_own:
        name = camel_case(name)
        is_taken = is_reserved_type(name) or name in _BESIDE_RECORDS
    else:
        name = camel_case(name)
        is_taken = name in KEYWORDS
    return f"{name}_" if is_taken else name


CONVENTIONS = Conventions(_usual, is_reserved_type)
