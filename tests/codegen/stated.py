"""Asking the generated C, Rust and Python the same questions.

A question is a line of words with tabs between them. stated.c.j2 and stated.rs.j2 answer it.
"""

import re
from dataclasses import replace
from pathlib import Path

import jinja2

from abidsl import runtime as rt
from abidsl.emit.c import names as c_names
from abidsl.emit.naming import Naming
from abidsl.emit.rust import names as rust_names
from abidsl.lower import tree
from abidsl.lower.launches import filler
from abidsl.lower.placement import Placement
from abidsl.lower.signature import CLASSES, FLAGS
from abidsl.lower.stated import Stated
from abidsl.runtime.model import types as t
from abidsl.runtime.placement import reasons
from abidsl.runtime.placement.rules import Context, Passed
from abidsl.spec.conditions import Key, Not
from abidsl.spec.load import load_spec
from abidsl.spec.names import snake
from abidsl.targets import catalog
from tests.codegen.questions import Questions
from tests.tools import WARNINGS, run

C11 = ["-std=c11", *WARNINGS[1:]]
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), undefined=jinja2.StrictUndefined
)
_SIZES = [1, 1, 2, 3, 7, 64, 100, 255, 256, 1000, 65535, 65536, 2**32 - 1, 2**32, 2**63]


def build(language, folder, targets):
    """`folder` holds the targets' generated files."""
    source = folder / {"c": "stated.c", "rust": "stated.rs"}[language]
    context = {"targets": targets, "classes": CLASSES, "form": _form}
    source.write_text(_TEMPLATES.get_template(f"{source.name}.j2").render(context))
    program = folder / f"stated-{language}"
    if language == "c":
        sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        run("gcc", *C11, *sanitize, "-I", folder / "c", source, "-o", program)
    else:
        run("rustc", "--edition=2021", "-Cdebuginfo=0", source, "-o", program)
    return program


def _form(fact):
    """How a member is spelled in a question."""
    if isinstance(fact.type, tree.Maybe):
        return {tree.Plain.BOOL: "answer", tree.U32: "optional"}.get(fact.type.of, "access")
    forms = {tree.Plain.BOOL: "flag", tree.Plain.TEXT: "text", tree.U32: "number"}
    return forms.get(fact.type, "class")


def _answer(test, k, p):
    """Of a test that a driver answers itself."""
    if isinstance(test, Not):
        return not _answer(test.operand, k, p)
    if test.key is Key.HOLDS:
        return p.holds(*test.values)
    flag = FLAGS[test.key]
    return getattr(k if flag.of_kernel else p, flag.method)(*test.values)


def _number(values, value):
    return [None, *values].index(value)


def _hex(pack):
    try:
        return pack().hex()
    except rt.Error:
        return "unfit"


class Target:
    def __init__(self, source):
        self.spec, self.python = load_spec(source), catalog.target(source)
        self.module, self.stated = snake(self.spec.name), Stated(self.spec, "find_image")
        Placement(self.stated)  # It gathers the facts.
        self.fills = filler(self.stated) is not None
        self.parameter_facts = self.stated.parameter_struct.fields
        self.kernel_facts = self.stated.kernel_struct.fields[1:]
        self.questions = Questions(self.spec, self.python, "stated")
        self.c = Naming(c_names.CONVENTIONS, f"gpuabi_{self.module}")
        self.rust = Naming(rust_names.CONVENTIONS)

    def ask(self, program, questions):
        lines = ("\t".join(map(str, [self.module, *words])) + "\n" for words in questions)
        return run(program, input="".join(lines)).stdout.splitlines()

    def exam(self, count):
        """Each question's words, with a pattern for Python's answer."""
        for word, *operands in self.questions.ask(count):
            if word == "layout":
                yield from self.layout(*operands, self.launch())
            elif word in ("space", "image", "pipe"):
                words, answer = getattr(self, f"_{word}")(*operands)
                yield [word, *words], re.escape(answer)
        for record in self.python.records.values():
            yield from (self._record(record, self.launch()) for _ in range(count // 5))
        for rule in self.python.block_layouts.values():
            yield from (self._block(rule) for _ in range(count // 5))

    def launch(self):
        random = self.questions.random
        sizes, dimensions = _SIZES[: random.choice([7, 7, 10, 15])], random.randint(1, 3)
        lanes = (random.choices(sizes, k=dimensions) for _ in range(3))
        return rt.Launch(*lanes, dynamic_local_size=random.choice([0, *sizes]))

    @staticmethod
    def launch_words(launch):
        lanes = (launch.global_size, launch.local_size, launch.global_offset)
        padded = (number for each in lanes for number in (*each, 0, 0)[:3])
        return [len(launch.global_size), *padded, launch.dynamic_local_size]

    def kernel_words(self, function, parameters, without=None):
        """What a driver would state. The fact that is named `without` is left out."""
        k = Context(function, None, [Passed(self.python, p) for p in parameters])
        words = [*self._stated(self.kernel_facts, self._of_kernel(function), k, None, without)]
        words.append(len(parameters))
        for p in k.parameters:
            words += self._stated(self.parameter_facts, self._of_parameter(p), k, p, without)
        return words

    def _stated(self, facts, values, k, p, without):
        for fact in facts:
            test = self.stated.meanings.get((p is None, fact.name))
            value = _answer(test, k, p) if test else values[fact.name]
            value = None if fact.name == without else value
            if _form(fact) in ("text", "optional", "answer"):
                yield "" if value is None else int(value) if isinstance(value, bool) else value
            else:
                yield int(value or 0)

    def _of_kernel(self, function):
        features = function.attributes.get("target-features", "")
        versions = sorted((name, int(n)) for name, n in re.findall(r"\+([a-z]+)(\d+)", features))
        return {
            **{fact.name: 0 for fact in self.kernel_facts if fact.name.endswith("_version")},
            **{f"{name}_version": number for name, number in versions},
            "cpu": function.cpu,
            "implicit_size": function.attributes.get(self.python.implicit.size_attribute),
        }

    def _of_parameter(self, p):
        layout = self.python.data_layout
        # A driver passes a handle for an opaque type, to which LLVM gives no size.
        sized = t.pointer() if isinstance(p.type, t.Opaque) else p.type
        return {
            "type_class": _number(CLASSES, type(p.type).__name__.lower()),
            "size": layout.size(sized),
            "align": layout.align(sized),
            "store_size": layout.store_size(sized),
            "bits": p.bits,
            "address_space": getattr(p.type, "address_space", None),
            "source_space": p.parameter.source_space,
            "name": p.parameter.name,
            "type_name": p.type_name,
            "declared_type": "" if p.declared_type == p.type_name else p.declared_type or "other",
            "access": _number(rt.Access, p.access),
            "attr_align": p.parameter.align,
            "attr_alignstack": p.parameter.stack_align,
            "omitted": p.parameter.omitted,
        }

    def layout(self, function, parameters, launch):
        """Nothing, for a question that C and Rust cannot be asked."""
        if not re.fullmatch(r"None|0|[1-9]\d*", str(self._of_kernel(function)["implicit_size"])):
            return
        known = tuple(fact for fact in function.stated or () if fact in self.python.facts)
        function = replace(function, stated=known)
        words = ["layout", *self.kernel_words(function, parameters), *self.launch_words(launch)]
        cpus = [pattern for family in self.python.families for pattern in family.patterns]
        if self.stated.reads("cpu") and not rt.matches(function.cpu or "", *cpus):
            yield words, re.escape(f"refused -1 {reasons.UNKNOWN_CPU}")
            return
        # Where Python assumes a version, C and Rust ask for it.
        unstated = [n for n, v in self._of_kernel(function).items() if "version" in n and v == 0]
        asks = [rf"refused \d past \d+ bytes .* `{name}` is needed" for name in unstated]
        try:
            kernel = rt.layout(self.python, parameters, function)
        except rt.Refusal as refusal:
            if "has no size" not in refusal.reason:
                answer = re.escape(f"refused {refusal.position} {refusal.reason}")
                yield words, "|".join([answer, *asks * ("past the limit" in refusal.reason)])
            return
        if any("version is named" in warning for warning in kernel.warnings):
            yield words, "|".join(asks)
            return
        if self.fills and kernel.size > 1 << 15:
            return
        arguments = "".join(map(self._argument, (*kernel.arguments, *kernel.header)))
        figures = f"{kernel.size or 0} {kernel.align or 0} {kernel.buffer_align or 0}"
        filled = _hex(lambda: self._filled(kernel, launch)) if self.fills else ""
        # They do not fill a parameter that is narrower than its slot, as Python can.
        bits = self.python.data_layout.bits
        made = [a for a in kernel.arguments if a.is_declared and a.source != "supplied"]
        made = [a for a in made if not isinstance(a.type, t.Opaque)]
        if any(a.size and (bits(a.type) != 8 * a.size or a.size > 8) for a in made):
            filled = "unfit"
        yield words, re.escape(f"{figures}{arguments} {filled}")

    def _argument(self, a):
        is_added = a.kind == "implicit" and not a.is_declared
        rules = "," if is_added or a.rule is None else f"{a.rule},{a.slot_rule or ''}"
        return (
            f" [{list(rt.Kind).index(a.kind)} {-1 if a.offset is None else a.offset}"
            f"+{a.size}/{a.align} {rules} {a.pointee_align or 0} {a.api_size or 0}"
            f" {_number(rt.Extension, a.extension)} {_number(rt.Access, a.access)} {a.bound:d}]"
        )

    @staticmethod
    def _filled(kernel, launch):
        implicit = tuple(
            a for a in kernel.arguments if a.index is None and a.source != "local_blocks_size"
        )
        waived = {a.name: None for a in (*implicit, *kernel.header) if a.source == "supplied"}
        alone = replace(kernel, arguments=implicit, group=rt.GroupLimits())
        return alone.pack(launch=replace(launch, supplied=waived))

    def _record(self, record, launch):
        """Each supplied element is 1 more than the last. The programs count alike."""
        values, count = {}, 0
        for field in (field for field in record.fields if field.source == "supplied"):
            elements = [(count := count + 1) % 100 for _ in range(field.length or 1)]
            values[field.name] = elements if field.length else elements[0]
        words = ["record", record.name, *self.launch_words(launch)]
        return words, _hex(lambda: record.pack(launch, **values))

    def _space(self, number):
        s, layout = self.python.address_space(number), self.python.data_layout
        pointer = t.pointer(number)
        measures = s and (s.pointer_size, s.null, layout.size(pointer), layout.align(pointer))
        return [number], " ".join(map(str, measures or ()))

    def _image(self, name, access):
        image = self.python.image(name, access)
        return [name, _number(rt.Access, access)], str(image.dimensions if image else 0)

    def _pipe(self, name, size, align):
        pipe = self.python.pipes.get(name)
        return [name, size, align], pipe.select(size, align).symbol if pipe else name

    def _block(self, rule):
        """A struct of scalars and vectors, each repeated as an array, as a matrix, or not."""
        random, layout = self.questions.random, self.python.data_layout
        words, members = [], []
        for _ in range(random.randint(1, 5)):
            lane, lanes = random.choice([t.f16, t.f32, t.f64]), random.randint(1, 4)
            way, count = random.randrange(3 if lanes > 1 else 2), random.randint(2, 4)
            member = t.vector(lane, lanes) if lanes > 1 else lane
            member = t.matrix(lane, columns=count, rows=lanes) if way == 2 else member
            members.append(t.array(member, count) if way == 1 else member)
            words += [layout.size(lane), layout.align(lane), lanes, way, count]
        whole = rule.footprint(layout, t.structure(members))
        answer = " ".join(map(str, (whole.size, whole.align, *whole.offsets)))
        return ["block", rule.name, len(members), *words], answer
