"""Seeded questions that reach every rule of a spec, valid in LLVM or not."""

import random

from abidsl import runtime as rt
from abidsl.runtime.model import types as t
from abidsl.spec.conditions import Key
from abidsl.spec.conditions import tests_in as conditions_in

_SCALARS = [t.i1, t.i8, t.i16, t.i32, t.i64, t.f16, t.bf16, t.f32, t.f64]
_RARE = [t.integer(3), t.integer(24), t.integer(96), t.i128, t.integer(200), *t.FLOATS.values()]
_IMAGES = ["image1d_t", "image2d_t", "image3d_t", "image2d_array_t", "int"]


class Questions:
    def __init__(self, spec, target, seed=0):
        self.spec, self.target = spec, target
        self.random = random.Random(f"{spec.name} {seed}")
        self.tests = [test for when in spec.conditions() for test in conditions_in(when)]

    def words(self, key):
        """What the spec's conditions ask about, with the wildcards filled in."""
        found = {str(value) for test in self.tests if test.key is key for value in test.values}
        return sorted(word.replace("*", "").replace("?", "0") for word in found)

    def some(self, words, chance):
        return tuple(word for word in words if self.random.random() < chance)

    def sometimes(self, chance, choices, otherwise=None):
        lucky = choices and self.random.random() < chance
        return self.random.choice(choices) if lucky else otherwise

    def scalar(self):
        spaces = [space.number for space in self.target.address_spaces]
        if self.random.random() < 0.3:
            return t.pointer(self.random.choice([*spaces, 77]))
        return self.sometimes(0.1, _RARE, self.random.choice(_SCALARS))

    def type(self, depth=2):
        roll, choice = self.random.random(), self.random.choice
        if roll < 0.6 or not depth:
            return self.scalar()
        if roll < 0.75:
            return t.vector(self.scalar(), choice([1, 2, 3, 4, 5, 8, 16, 32]))
        if roll < 0.85:
            return t.array(self.type(depth - 1), choice([0, 1, 2, 3, 7, 7, 600, 5000]))
        members = [self.type(depth - 1) for _ in range(self.random.randrange(5))]
        return t.structure(members, packed=roll > 0.97)

    def parameter(self):
        target, aligns = self.target, [1, 2, 4, 8, 16, 32, 64, 256]
        spelled = self.sometimes(0.08, list(target.spellings), "")
        spelled = self.sometimes(0.005, ['target("other")'], spelled)
        inline = self.sometimes(0.15, ["byval", "byref"])
        names = [*_IMAGES, *self.words(Key.TYPE_NAME)]
        type, type_name = self.type(), self.sometimes(0.2, names, "")
        if companion := self.sometimes(0.06, self.spec.companions):
            lanes = self.sometimes(0.1, [1], len(companion.lanes) or 1)
            type, type_name = (
                t.array(t.integer(int(companion.type[1:])), lanes),
                companion.type_name,
            )
        if inline or spelled:
            type = t.opaque(spelled) if spelled.startswith("target") else t.pointer(1)
        plain = set(self.words(Key.ATTRIBUTE)) - {"byval", "byref", "align", "alignstack"}
        return rt.Parameter(
            type,
            self.sometimes(0.1, self.words(Key.NAME), ""),
            **({inline: self.type()} if inline else {}),
            align=self.sometimes(0.3, aligns),
            stack_align=self.sometimes(0.1, aligns),
            attributes=self.some(sorted(plain), 0.05),
            type_name=type_name,
            declared_type=self.sometimes(0.1, names, ""),
            access=self.sometimes(0.7, list(rt.Access)),
            qualifiers=self.some(["const", *self.words(Key.QUALIFIER)], 0.04),
            pointee_name=spelled[1:] if spelled.startswith("%") else "",
            annotations=self.some(self.words(Key.ANNOTATION), 0.04),
            passed_to=self.some(self.words(Key.PASSED_TO), 0.2),
            source_space=int(self.sometimes(0.9, self.words(Key.SOURCE_SPACE), 0)),
            dead=self.sometimes(0.3, [test for test in self.tests if test.key is Key.DEAD])
            is not None,
            omitted=bool(self.spec.argument_metadata.omitted) and self.random.random() < 0.1,
        )

    def function(self):
        target = self.target
        patterns = [self.random.choice(family.patterns) for family in target.families]
        cpus = [pattern.replace("?", "0").replace("*", "") for pattern in patterns]
        attributes = dict.fromkeys(self.some(self.words(Key.FUNCTION_ATTRIBUTE), 0.3), "")
        sizes = self.sometimes(0.3, ["0", "8", "30", "48", "512", "010", "many"])
        if sizes and target.implicit.size_attribute:
            attributes[target.implicit.size_attribute] = sizes
        limits = [limit for limit in self.spec.placement.limits if limit.feature]
        versions = [f"+{x.feature}{x.below + d}" for x in limits for d in (-1, 0)]
        attributes["target-features"] = ",".join(["+other", *self.some(versions, 0.4)])
        listed = [test.values for test in self.tests if test.key is Key.LISTED_WITH]
        numbers = [(64,), (8, 2), (8, 2, 3), (0,), (4, 0, 1), (1, 2, 3, 4)]
        texts = ["", "true", "false", "1,128", "64,64", "0,8", "9,8", "1,4096", "1,2,3", "x", "1,"]
        counts, metadata = {}, {}
        for bound in self.some(target.launch_bounds, 0.5):
            for found, key, values in (
                (counts, bound.annotation, numbers),
                (metadata, bound.metadata, numbers),
                (attributes, bound.flag_attribute or bound.range_attribute, texts),
                (attributes, bound.list_attribute, [*texts, "1024,1024,1024"]),
            ):
                found |= {key: self.random.choice(values) for key in self.some([key], 0.7) if key}
        return rt.Function(
            launch_bounds=counts,
            metadata=metadata,
            cpu=self.sometimes(0.85, [*cpus, *cpus, "strange"]),
            attributes=attributes,
            linkage=self.sometimes(0.3, ["internal", "private", "weak"], "external"),
            address_taken=self.random.random() < 0.3,
            named_metadata=self.some(self.words(Key.NAMED_METADATA), 0.5),
            module_calls=self.some(self.words(Key.MODULE_CALLS), 0.3),
            listed_with=self.sometimes(0.6, listed, ()),
            uses_dynamic_local=self.random.random() < 0.2,
            stated=self.stated() if target.offsets == "stated" else None,
        )

    def stated(self):
        facts = self.some(self.words(Key.STATED), 0.5) + self.some(["other"], 0.02)
        return self.sometimes(0.85, [facts])

    def ask(self, count):
        for _ in range(count):
            parameters = tuple(self.parameter() for _ in range(self.random.randrange(7)))
            # A layer refuses most kernels that lack its pointers.
            if self.words(Key.POSITION) and self.random.random() < 0.5:
                pointer = rt.Parameter(t.pointer(1))
                parameters = (pointer, *parameters[:4], pointer, pointer)
            yield "layout", self.function(), parameters
        for _ in range(count // 3):
            yield "classify", self.function(), self.parameter()
            indices = tuple(self.random.randint(-2, 3) for _ in range(self.random.randint(1, 3)))
            yield "gep", self.type(3), indices
        yield ("tables",)
        yield from (("space", number) for number in (*range(12), 101))
        yield from (("space-named", name) for name in ("global", "local", "shared", "nowhere"))
        for name in (*_IMAGES, *self.target.images):
            yield from (("image", name, access) for access in (None, *rt.Access))
        for name in (*self.target.pipes, "printf"):
            yield from (("pipe", name, *packet) for packet in _PACKETS)


_PACKETS = [(1, 1), (4, 4), (8, 4), (8, 8), (12, 12), (16, 16), (128, 128), (256, 256)]
