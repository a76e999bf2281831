"""A kernel whose facts its caller states, in a language that gets no type engine.

A target's parameter and kernel have a member for each fact that its rules read, and few others.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from .. import runtime as rt
from ..runtime.model import types
from ..runtime.placement import reasons
from ..spec import model
from ..spec.conditions import Condition, Key, Not, Test
from . import building as b
from . import tree
from .fields import unique
from .signature import ADDRESS_SPACE, CLASSES, FLAGS, Signature
from .tree import (
    INDEX,
    U32,
    U64,
    Block,
    Expression,
    Field,
    Maybe,
    Named,
    Origin,
    Passing,
    Plain,
    Variable,
)

CLASS = Named("Class", is_enum=True)
IMPLICIT = Named("implicit_argument", Origin.OWN, is_enum=True, stem="implicit")
_ACCESS = Maybe(b.enum_type(rt.Access))
_PARAMETER = Named("parameter", Origin.OWN, borrows=True)
_KERNEL = Named("kernel", Origin.OWN, borrows=True)
_PARAMETERS = Field("parameters", tree.Sequence(_PARAMETER, "parameter_count"))

_FACTS = (
    Field("type_class", CLASS),
    Field("size", U32, "With padding: 16 for a `float3`."),
    Field("align", U32, "The type's own."),
    Field("store_size", U32, "Without padding: 12 for a `float3`."),
    Field("bits", U32, "The width of an integer or a float. Otherwise 0."),
    Field("address_space", Maybe(U32, has_flag=True), "Of a pointer."),
    Field("source_space", U32, "The source language's number for it, or 0."),
    Field("name", Plain.TEXT, "The parameter's own."),
    Field("type_name", Plain.TEXT, "With typedefs resolved, such as `image2d_t`."),
    Field("declared_type", Plain.TEXT, "As it was written, if that differs."),
    Field("access", _ACCESS, "Of an image or a pipe."),
    Field("attr_align", U32, "The `align` attribute, or 0."),
    Field("attr_alignstack", U32, "The `alignstack` attribute, or 0."),
    Field("omitted", Plain.BOOL, "The compiler dropped it. Then nothing else needs stating."),
)
_ALWAYS = ("type_class", "size", "align", "address_space", "type_name", "access", "attr_align")

ARGUMENT = tree.Struct(
    Named("Argument"),
    "One argument of a kernel: what it is, and where it lies.",
    (
        Field("kind", b.enum_type(rt.Kind), default=b.expression(rt.Kind.UNKNOWN)),
        Field("parameter", Maybe(INDEX), "The parameter that it is or describes."),
        Field("implicit", Maybe(IMPLICIT), "Which of the target's implicit arguments it is."),
        Field("offset", Maybe(U64), "Unless it has no slot, or a later compiler chooses."),
        Field("size", U32),
        Field("align", U32, default=b.expression(1)),
        Field("pointee_align", Maybe(U32), "Of a local buffer's block."),
        Field("api_size", Maybe(U32), "What the runtime's API takes, where the target says."),
        Field("bits", U32, "The width of a parameter that a rule made implicit."),
        Field("extension", Maybe(b.enum_type(rt.Extension)), "How a value grows to fill its slot."),
        Field("access", _ACCESS),
        Field("bound", Plain.BOOL, "The driver binds it, so it has no slot."),
        Field("dropped", Plain.BOOL, "The compiler removed it, so it has no slot."),
        Field("holds_size", Plain.BOOL, "A local buffer's slot takes its block's size."),
        Field("rule", Plain.WORD, "The spec's name for the rule that gave the kind."),
        Field("slot_rule", Maybe(Plain.WORD), "And for the one that gave the size and alignment."),
    ),
)
EMPTY_ARGUMENT = tree.Global(ARGUMENT.type, "empty_argument", Origin.SHARED)
PLAN = tree.Struct(
    Named("Plan", Origin.SHARED, borrows=True),
    "A layout in the making.",
    (
        Field("arguments", tree.Sequence(ARGUMENT.type, "count", is_mutable=True, grows=True)),
        Field("parameter", Maybe(INDEX), "The one at hand, which a refusal is about."),
        Field("start", Maybe(U64), "Of the implicit arguments at hand."),
        Field("end", U64, "Of the arguments so far, without any header."),
        Field("size", Maybe(U64)),
        Field("align", U32),
        Field("buffer_align", U32),
    ),
)
FIELD = tree.Struct(
    Named("Field"),
    "Where an implicit argument lies in its block, and the source and lane of its value.",
    (
        Field("name", Plain.WORD),
        Field("offset", U32),
        Field("size", U32),
        Field("source", b.enum_type(rt.Source)),
        Field("lane", INDEX),
        Field("constant", U64),
    ),
)
FIELDS = tree.Global(tree.Sequence(FIELD.type), "implicit_arguments")

_AGGREGATES = {"vector", "array", "struct"}
_FLOAT_BITS = {"float": 32, "double": 64, "x86_fp80": 80}
"""The formats that have a width to themselves."""
_POINTER = re.compile(r"ptr(?: addrspace\(([1-9][0-9]*)\))?")
_INTEGER = re.compile("i([1-9][0-9]*)")


class Stated(Signature):
    """It gathers the facts while the rules are lowered."""

    k = Variable(_KERNEL, "k", Passing.READ)
    p = Variable(_PARAMETER, "p", Passing.READ)
    parameters = tree.Member(_PARAMETERS.type, k, "parameters")
    argument, plan_struct = ARGUMENT, PLAN
    subject = (k, Signature.i)
    has_types = False

    def __init__(self, spec: model.Spec, find_image: str) -> None:
        """`find_image` names the function that a template defines to look an image up."""
        super().__init__(spec)
        self.has_offsets = b.expression(spec.placement.offsets in ("fixed", "stated"))
        self.meanings: dict[tuple[bool, str], Condition] = {}
        """Of the members that answer a test, by whether they are the kernel's, and their name."""
        self._find_image = tree.Function(
            (find_image,),
            (Variable(Plain.TEXT, "type_name"), Variable(_ACCESS, "access")),
            (),
            Maybe(Named("Image")),
            is_public=True,
            is_external=True,
        )
        self._read = set(_ALWAYS)
        self._of_parameter: dict[Condition | str, Field] = {}
        self._of_kernel: dict[Condition | str, Field] = {}
        self._answerers: dict[Field, set[str]] = {}

    @property
    def parameter_struct(self) -> tree.Struct:
        doc = "What a driver knows of a parameter. `attr_x` says that LLVM's IR has attribute `x`."
        if inline := self.spec.placement.inline:
            doc += f" With {' or '.join(inline)}, the type is the one that is pointed to."
        facts = (fact for fact in _FACTS if fact.name in self._read)
        return tree.Struct(_PARAMETER, doc, (*facts, *self._of_parameter.values()))

    @property
    def kernel_struct(self) -> tree.Struct:
        doc = "What a driver knows of a kernel."
        return tree.Struct(_KERNEL, doc, (_PARAMETERS, *self._of_kernel.values()))

    def reads(self, name: str) -> bool:
        return name in self._read or name in self._of_kernel

    def fact(self, name: str, of: Expression | None = None) -> Expression:
        self._read.add(name)
        return tree.Member(next(f.type for f in _FACTS if f.name == name), of or self.p, name)

    def _kernel_fact(self, name: str, type: tree.Type, doc: str) -> Expression:
        self._of_kernel.setdefault(name, Field(name, type, doc))
        return tree.Member(type, self.k, name)

    def _answer(self, means: Condition, wanted: Field, of_kernel: bool = False) -> tree.Member:
        """The member that answers a test, which is added when it is first asked."""
        members = self._of_kernel if of_kernel else self._of_parameter
        if means not in members:
            name = unique(wanted.name.lower(), [f.name for f in (*_FACTS, *members.values())])
            members[means] = Field(name, wanted.type, wanted.doc)
            self.meanings[of_kernel, name] = means
        return tree.Member(wanted.type, self.k if of_kernel else self.p, members[means].name)

    def is_of_class(self, *classes: str) -> Expression:
        chosen = (tree.Enumerator(CLASS, name) for name in CLASSES if name in classes)
        return b.is_any(self.fact("type_class"), *chosen)

    def flag(self, test: Test) -> Expression:
        flag, word = FLAGS[test.key], "".join(map(str, test.values))
        if test.key is Key.ATTRIBUTE and word in ("align", "alignstack"):
            return b.binary(self.fact(f"attr_{word}"), "!=", 0)
        if test == Test(Key.LINKAGE, ("external",)):
            # A flag that is left out is false, and a kernel is external unless it says otherwise.
            opposite = Field("linkage_not_external", Plain.BOOL)
            return b.negated(self._answer(Not(test), opposite, of_kernel=True))
        wanted = Field(flag.member.format(word), Plain.BOOL, flag.doc.format(word))
        return self._answer(test, wanted, flag.of_kernel)

    @cached_property
    def _points_to(self) -> tree.Function:
        space = Variable(ADDRESS_SPACE, "space")
        own = tree.OrElse(U32, self.fact("address_space"), b.expression(0))
        is_there = b.binary(own, "==", tree.Cast(U32, space))
        body = tree.Return(b.all_of(self.is_of_class("pointer"), is_there))
        return b.function("points_to", (self.p, space), body, returns=Plain.BOOL)

    def points_to(self, space: Expression) -> Expression:
        return b.call(self._points_to, self.p, space)

    def holds(self, scalar: str, classes: Collection[str]) -> Expression:
        """The driver is asked only where the class, the width and the address space do not tell."""
        itself = self._is_scalar(scalar)
        asked = _AGGREGATES.intersection(classes) if itself else set(classes or CLASSES)
        if not asked:
            return itself or b.FALSE
        doc = "Of a vector, an array or a struct." if itself else f"Any `{scalar}` in it."
        means = Test(Key.HOLDS, (scalar,))
        answer = self._answer(means, Field(f"holds_{scalar}", Maybe(Plain.BOOL), doc))
        self._answerers.setdefault(self._of_parameter[means], set()).update(asked)
        return b.any_of(itself or b.FALSE, b.is_any(answer, True))

    def _is_scalar(self, spelling: str) -> Expression | None:
        if pointer := _POINTER.fullmatch(spelling):
            names = {space.number: space.name for space in self.spec.address_spaces}
            name = names.get(int(pointer[1] or 0))
            return self.points_to(tree.Enumerator(ADDRESS_SPACE, name)) if name else None
        integer = _INTEGER.fullmatch(spelling)
        bits = int(integer[1]) if integer else _FLOAT_BITS.get(spelling)
        if not bits:
            return None
        is_of_class = self.is_of_class("integer" if integer else "float")
        return b.all_of(is_of_class, b.is_any(self.fact("bits"), bits))

    def is_at(self, position: int) -> Expression:
        if position >= 0:
            return b.binary(self.i, "==", position)
        return b.binary(b.binary(self.i, "+", -position), "==", b.length(self.parameters))

    def is_empty(self) -> Expression:
        return b.binary(self.fact("size"), "==", 0)

    def is_image(self) -> Expression:
        if not self.spec.images:
            return b.FALSE
        found = b.call(self._find_image, self.fact("type_name"), self.fact("access"))
        return b.negated(b.is_absent(found))

    def is_omitted(self) -> Expression:
        return self.fact("omitted")

    def declared_type(self) -> Expression:
        declared = self.fact("declared_type")
        return b.choice(b.is_any(declared, ""), self.fact("type_name"), declared)

    @cached_property
    def _family_of(self) -> tree.Function:
        cpu = Variable(Plain.TEXT, "cpu")
        body = [b.when(b.is_any(cpu, ""), tree.Return(b.expression("")))]
        for family in self.spec.processors.families:
            found = tree.Return(b.expression(family.name))
            body += [(tree.Comment(family.doc),), b.when(b.matches(cpu, *family.names), found)]
        doc = "The processors that lay out arguments as this one does. Empty if it is unknown."
        unknown = tree.Return(b.expression(""))
        return b.function("family_of", (cpu,), body, unknown, returns=Plain.WORD, doc=doc)

    def family(self) -> Expression:
        default = self.spec.processors.default
        cpu = self._kernel_fact("cpu", Plain.TEXT, f"Such as `{default}`." if default else "")
        return b.call(self._family_of, cpu)

    def _check_cpu(self) -> Block:
        if not self.reads("cpu"):
            return ()
        return b.when(b.is_any(self.family(), ""), b.refuse(reasons.UNKNOWN_CPU))

    def version(self, feature: str) -> Expression:
        doc = f"The number after `+{feature}` in `target-features`."
        return self._kernel_fact(_version_name(feature), U32, doc)

    def without_version(self, limit: model.Limit, blame: Block) -> Block:
        name = _version_name(limit.feature or "")
        reason = f"past {limit.size} bytes of arguments, the kernel's `{name}` is needed"
        return b.block(blame, b.refuse(reason))

    def implicit_size(self, block: model.ImplicitArguments) -> tuple[Block, Expression]:
        doc = f"`{block.size_attribute}`."
        stated = self._kernel_fact("implicit_size", Maybe(U32, has_flag=True), doc)
        return (), tree.OrElse(U32, stated, b.expression(block.size))

    def start_argument(self, arg: Variable) -> Block:
        is_outside = b.binary(self.i, ">=", b.length(self.parameters))
        checks = [b.when(fails, b.refuse(reason)) for fails, reason in self._demands()]
        return b.block(
            b.when(is_outside, b.refuse(reasons.NO_SUCH_PARAMETER)),
            self._check_cpu(),
            b.let(self.p, b.item(self.parameters, self.i)),
            b.when(b.negated(self.is_omitted()) if self.reads("omitted") else b.TRUE, checks),
            b.let(arg, EMPTY_ARGUMENT),
            b.assign(self.of(arg, "parameter"), self.i),
        )

    def _demands(self) -> Iterator[tuple[Expression, str]]:
        """What a parameter is refused for, before any rule is tried."""
        aligns = [self.fact(n) for n in ("align", "attr_align", "attr_alignstack") if self.reads(n)]
        yield (
            b.any_of(
                b.all_of(self.is_empty(), b.negated(self.is_of_class("array", "struct"))),
                tree.IsUnset(Plain.BOOL, self.fact("type_class")),
                b.binary(aligns[0], "==", 0),
                *(b.binary(b.power_of_two(align), "!=", align) for align in aligns),
            ),
            reasons.BAD_SHAPE,
        )
        if self.reads("bits"):
            is_number, lacks = self.is_of_class("integer", "float"), b.is_any(self.fact("bits"), 0)
            is_other = b.all_of(b.negated(is_number), b.negated(lacks))
            yield b.any_of(b.all_of(is_number, lacks), is_other), reasons.BAD_BITS
        if self.reads("store_size"):
            lacks = b.all_of(b.negated(self.is_empty()), b.is_any(self.fact("store_size"), 0))
            yield lacks, "its `store_size` is not stated"
        lacks = b.all_of(self.is_of_class("pointer"), b.is_absent(self.fact("address_space")))
        yield lacks, "its `address_space` is not stated"
        for field, classes in self._answerers.items():
            is_absent = b.is_absent(tree.Member(field.type, self.p, field.name))
            yield (
                b.all_of(self.is_of_class(*classes), is_absent),
                f"its `{field.name}` is not stated",
            )

    def start_layout(self) -> Block:
        return self._check_cpu()

    def finish_layout(self) -> Block:
        if not self.implicit.header:
            return ()
        return b.block(
            tree.Comment(self.spec.placement.header.doc),
            b.assign(self.planned("start"), 0),
            (self.append(lane.field) for lane in self.implicit.header),
        )

    def make_implicit(self, arg: Variable, field: rt.Field, name: str | None) -> Block:
        whole = b.binary(8, "*", b.smaller(self.fact("size"), 16))
        bits = b.choice(b.is_any(self.fact("bits"), 0), whole, self.fact("bits"))
        return self.make_companion(arg, field) + b.assign(self.of(arg, "bits"), bits)

    def make_companion(self, arg: Variable, first: rt.Field) -> Block:
        return b.assign(self.of(arg, "implicit"), tree.Enumerator(IMPLICIT, first.name))

    def make_pointer(self, arg: Variable, space: int) -> Block:
        if not self.implicit.by_rule:
            return ()
        bits = rt.DataLayout(self.spec.data_layout).bits(types.Pointer(space))
        return b.assign(self.of(arg, "bits"), bits)

    def make_sized(self, arg: Variable) -> Block:
        return b.assign(self.of(arg, "holds_size"), True)

    @cached_property
    def _append(self) -> tree.Function:
        which, arg = Variable(IMPLICIT, "which"), self.arg(Passing.VALUE)
        field = Variable(FIELD.type, "field", Passing.READ)
        size, offset = (b.member(field, FIELD, name) for name in ("size", "offset"))
        owners = [(self.spec.implicit_arguments.extension, [x.field for x in self.implicit.block])]
        for entry, fields in self.implicit.companions:
            assert isinstance(entry, model.Companion)
            owners.append((entry.extension, list(fields)))
        extended = (
            b.when(
                b.is_any(which, *(tree.Enumerator(IMPLICIT, each.name) for each in fields)),
                b.assign(self.of(arg, "extension"), rt.Extension(extension)),
                b.assign(self.of(arg, "api_size"), size),
            )
            for extension, fields in owners
            if extension
        )
        start = tree.OrElse(U64, self.planned("start"), b.expression(0))
        values: dict[str, b.Operand] = {
            "kind": rt.Kind.IMPLICIT,
            "parameter": self.planned("parameter"),
            "implicit": which,
            "size": size,
            "align": size,
        }
        return b.function(
            "append",
            (self.plan, which),
            b.let(field, b.item(FIELDS, which)),
            b.let(arg, EMPTY_ARGUMENT),
            (b.assign(self.of(arg, name), value) for name, value in values.items()),
            b.when(
                b.negated(b.is_absent(self.planned("start"))),
                b.assign(self.of(arg, "offset"), b.binary(start, "+", offset)),
            ),
            extended,
            tree.Append(self.planned("arguments"), arg),
        )

    def append(self, field: rt.Field) -> tree.Statement:
        return tree.Do(b.call(self._append, self.plan, tree.Enumerator(IMPLICIT, field.name)))

    def blame(self, arg: Variable, index: Variable) -> Block:
        return b.assign(self.planned("parameter"), self.of(arg, "parameter"))


def _version_name(feature: str) -> str:
    return unique(f"{feature.lower()}_version", ())
