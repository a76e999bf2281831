"""What a driver states about a kernel, in a language that gets no type engine.

A target's parameter and kernel have a member for each fact that its rules read, and few others.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ..spec.conditions import AllOf, AnyOf, AnyParameter, Condition, Key, Not, Test, tests_in
from ..spec.model import Spec
from .scope import Scope

CLASSES = ("integer", "float", "pointer", "vector", "array", "struct", "opaque")
_AGGREGATES = {"vector", "array", "struct"}
_FLOAT_BITS = {"float": 32, "double": 64, "x86_fp80": 80}
"""The formats that have a width to themselves."""
_POINTER = re.compile(r"ptr(?: addrspace\(([1-9][0-9]*)\))?")
_INTEGER = re.compile("i([1-9][0-9]*)")
_IS_EXTERNAL = Test(Key.LINKAGE, ("external",))


class Form(StrEnum):
    FLAG = "flag"
    ANSWER = "answer"
    """Yes, no, or left out."""
    NUMBER = "number"
    """0 is none."""
    OPTIONAL = "optional"
    """A number that can be 0 or left out."""
    TEXT = "text"
    CLASS = "class"
    ACCESS = "access"


@dataclass(frozen=True)
class Fact:
    name: str
    form: Form
    doc: str = ""
    means: Condition | None = None
    """Of a flag or an answer, in the spec's terms."""


class Demand(NamedTuple):
    """A parameter for which `when` holds is refused unless the fact is stated."""

    fact: Fact
    when: Condition
    reason: str


_PARAMETER = (
    Fact("type_class", Form.CLASS),
    Fact("size", Form.NUMBER, "With padding: 16 for a `float3`."),
    Fact("align", Form.NUMBER, "The type's own."),
    Fact("store_size", Form.NUMBER, "Without padding: 12 for a `float3`."),
    Fact("bits", Form.NUMBER, "The width of an integer or a float. Otherwise 0."),
    Fact("address_space", Form.OPTIONAL, "Of a pointer."),
    Fact("source_space", Form.NUMBER, "The source language's number for it, or 0."),
    Fact("name", Form.TEXT, "The parameter's own."),
    Fact("type_name", Form.TEXT, "With typedefs resolved, such as `image2d_t`."),
    Fact("declared_type", Form.TEXT, "As it was written, if that differs."),
    Fact("access", Form.ACCESS, "Of an image or a pipe."),
    Fact("attr_align", Form.NUMBER, "The `align` attribute, or 0."),
    Fact("attr_alignstack", Form.NUMBER, "The `alignstack` attribute, or 0."),
)
_ALWAYS = ("type_class", "size", "align", "address_space", "type_name", "access", "attr_align")
_READS = {
    Key.BITS: "bits",
    Key.BITS_ABOVE: "bits",
    Key.NAME: "name",
    Key.SOURCE_SPACE: "source_space",
    Key.DECLARED_TYPE: "declared_type",
}

# Tests that the driver answers itself. Each value becomes a flag, with this name and doc.
PARAMETER_FLAGS = {
    Key.ATTRIBUTE: ("attr_{}", ""),
    Key.QUALIFIER: ("qualifier_{}", ""),
    Key.ANNOTATION: ("annotation_{}", ""),
    Key.PASSED_TO: ("passed_to_{}", "The kernel hands it to `{}`."),
    Key.DEAD: ("dead", "The optimised kernel never reads it."),
}
KERNEL_FLAGS = {
    Key.FUNCTION_ATTRIBUTE: ("attr_{}", ""),
    Key.NAMED_METADATA: ("metadata_{}", "The module has `!{}`."),
    Key.MODULE_CALLS: ("calls_{}", "The module calls `{}`."),
    Key.LISTED_WITH: ("listed_with_keys", "The module lists it with exactly these keys: {}."),
    Key.LINKAGE: ("linkage_{}", ""),
    Key.ADDRESS_TAKEN: ("address_taken", ""),
    Key.USES_DYNAMIC_LOCAL: ("uses_dynamic_local", "It uses an unsized local array."),
    Key.STATED: ("stated_{}", ""),
}


class Facts:
    """It gathers the facts while conditions are lowered."""

    def __init__(self, spec: Spec) -> None:
        self._spaces = {space.number: space.name for space in spec.address_spaces}
        self._names = Scope(lambda name: False, [fact.name for fact in _PARAMETER])
        self._read = set(_ALWAYS)
        self._members: dict[Condition, Fact] = {}
        self._answerers: dict[Fact, set[str]] = {}
        self._parameter_flags: list[Fact] = []
        self._kernel_flags: list[Fact] = []
        self._kernel_values: dict[str, Fact] = {}
        self.keys: set[Key] = set()
        """Of the lowered tests."""
        self.searches: dict[Condition, str] = {}
        """A function's name for each lowered condition that is tried on every parameter."""

    @property
    def parameter(self) -> list[Fact]:
        values = [fact for fact in _PARAMETER if fact.name in self._read]
        return [*values, *self._parameter_flags, *self._answerers]

    @property
    def kernel(self) -> list[Fact]:
        return [*self._kernel_values.values(), *self._kernel_flags]

    def __contains__(self, name: str) -> bool:
        return name in self._read or name in self._kernel_values

    def read(self, name: str) -> str:
        self._read.add(name)
        return name

    def read_of_kernel(self, name: str, form: Form, doc: str) -> str:
        return self._kernel_values.setdefault(name, Fact(name, form, doc)).name

    @property
    def demands(self) -> Iterator[Demand]:
        for fact in self.parameter:
            reason = f"its `{fact.name}` is not stated"
            if fact.name == "address_space":
                yield Demand(fact, of_class("pointer"), reason)
            elif fact.form is Form.ANSWER:
                yield Demand(fact, of_class(*self._answerers[fact]), reason)
            elif fact.name == "store_size":
                yield Demand(fact, Not(Test(Key.EMPTY)), reason)

    def lowered(self, when: Condition, classes: Collection[str] = CLASSES) -> Condition:
        """A test that the driver answers gets its members' names for values.

        The parameter is known to be of one of the `classes`.
        """
        match when:
            case Not(operand):
                return Not(self.lowered(operand, classes))
            case AnyOf(operands):
                return AnyOf(tuple(self.lowered(operand, classes) for operand in operands))
            case AllOf(operands):
                for test in (t for t in operands if isinstance(t, Test) and t.key is Key.TYPE):
                    classes = [name for name in classes if name in test.values]
                return AllOf(tuple(self.lowered(operand, classes) for operand in operands))
            case AnyParameter(operand):
                if (inner := self.lowered(operand)) not in self.searches:
                    first = next(tests_in(operand))
                    words = ["any", first.key, *map(str, first.values[:1])]
                    self.searches[inner] = self._names.claim("_".join(words).lower())
                return AnyParameter(inner)
            case Test(Key.HOLDS, values):
                return AnyOf(tuple(self._holds(str(value), classes) for value in values))
        self.keys.add(when.key)
        if when.key in PARAMETER_FLAGS | KERNEL_FLAGS:
            is_one = when.key is Key.LISTED_WITH or not when.values
            singles = [when] if is_one else [Test(when.key, (value,)) for value in when.values]
            return AnyOf(tuple(map(self._flag, singles)))
        if when.key in _READS:
            self.read(_READS[when.key])
        return when

    def _flag(self, test: Test) -> Condition:
        words = ", ".join(map(str, test.values))
        if test.key is Key.ATTRIBUTE and words in ("align", "alignstack"):
            return Test(test.key, (self.read(f"attr_{words}"),))
        # A flag that is left out is false, and a kernel is external unless it says otherwise.
        is_inverted = test == _IS_EXTERNAL
        if test not in self._members:
            name, doc = (PARAMETER_FLAGS | KERNEL_FLAGS)[test.key]
            name = self._names.claim(name.format("not_" * is_inverted + words).lower())
            fact = Fact(name, Form.FLAG, doc.format(words), Not(test) if is_inverted else test)
            (self._kernel_flags if test.key in KERNEL_FLAGS else self._parameter_flags).append(fact)
            self._members[test] = fact
        flag = Test(test.key, (self._members[test].name,))
        return Not(flag) if is_inverted else flag

    def _holds(self, scalar: str, classes: Collection[str]) -> Condition:
        """The driver is asked only where the class, the width and the address space do not tell."""
        test, itself = Test(Key.HOLDS, (scalar,)), self._is_scalar(scalar)
        terms = [self.lowered(itself)] if itself else []
        if asked := _AGGREGATES.intersection(classes) if itself else set(classes or CLASSES):
            if test not in self._members:
                doc = "Of a vector, an array or a struct." if itself else f"Any `{scalar}` in it."
                name = self._names.claim(f"holds_{scalar}".lower())
                self._members[test] = Fact(name, Form.ANSWER, doc, test)
            self._answerers.setdefault(self._members[test], set()).update(asked)
            terms.append(Test(Key.HOLDS, (self._members[test].name,)))
        return AnyOf(tuple(terms))

    def _is_scalar(self, spelling: str) -> Condition | None:
        if pointer := _POINTER.fullmatch(spelling):
            space = self._spaces.get(int(pointer[1] or 0))
            return Test(Key.POINTER_TO, (space,)) if space else None
        integer = _INTEGER.fullmatch(spelling)
        if not (bits := int(integer[1]) if integer else _FLOAT_BITS.get(spelling)):
            return None
        return AllOf((of_class("integer" if integer else "float"), Test(Key.BITS, (bits,))))


def of_class(*classes: str) -> Test:
    return Test(Key.TYPE, tuple(name for name in CLASSES if name in classes))
