"""A spec's names in Python. A reserved one gains an underscore, which no spec's name ends with."""

import sys
from keyword import iskeyword

from ...spec.names import camel, snake, upper
from ..naming import Conventions, Request, Role

# Files and folders beside a target's own. Some file systems ignore case.
_FILES = ("runtime", "types", "llvm", "llvm_text", "sections")
EXPORTS = "Access Argument Error Function Kernel Kind Launch Local Parameter Refusal Source"
_BESIDE_RECORDS = "TARGET DATA_LAYOUT ADDRESS_SPACES IMAGES HEADER IMPLICIT_ARGUMENTS PIPES RECORDS"
# The base class's method, and the builtins in the annotations of the queries that follow.
_BESIDE_QUERIES = ("of", "str", "tuple", "int", "bool")


def _escaped(name: str, is_taken: bool) -> str:
    return f"{name}_" if is_taken or iskeyword(name) else name


def module(target: str) -> str:
    name = snake(target)
    return _escaped(name, name.lower() in _FILES or name in EXPORTS.split())


def record(name: str) -> str:
    return _escaped(upper(name), upper(name) in _BESIDE_RECORDS.split())


def query(name: str) -> str:
    return _escaped(snake(name), name in _BESIDE_QUERIES)


def reserves_package(name: str) -> bool:
    return iskeyword(name) or name == "llvmlite" or name in sys.stdlib_module_names


def _usual(request: Request, prefix: str) -> str:
    name = "_".join(request.words)
    match request.role:
        case Role.TYPE:
            name = camel(name)
        case Role.CONSTANT if not request.is_own:
            name = record(name)
        case Role.CONSTANT | Role.ENUMERATOR | Role.TABLE:
            name = upper(name)
        case Role.MEMBER | Role.FUNCTION:
            name = snake(name)
    return f"{name}_" if iskeyword(name) else name


CONVENTIONS = Conventions(_usual, iskeyword)
