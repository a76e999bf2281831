"""Asking the generated C++ and the generated Python the same questions. See driver.cpp."""

import re
from pathlib import Path

from abidsl import runtime as rt
from abidsl.runtime.model import types as t
from tests.tools import WARNINGS, run

ACCESSES = [None, *rt.Access]
SOURCES = [None, *rt.Source]


def build(folder, include, names, *flags, compiler="g++"):
    modules = [name.replace("-", "_") for name in names]
    lines = [f"#include <gpuabi/{module}.hpp>" for module in modules]
    lines.append("#define EACH_TARGET(X) " + " ".join(f"X(gpuabi::{m})" for m in modules))
    (folder / "targets.inc").write_text("\n".join(lines) + "\n")
    source, program = Path(__file__).with_suffix(".cpp"), folder / "driver"
    strict = [*WARNINGS, "-fno-exceptions", "-fno-rtti"]
    run(compiler, *strict, *flags, "-I", include, "-I", folder, source, "-o", program)
    return program


def ask(program, name, questions):
    """Each question is a word and its operands."""
    lines = (f"{name} {word} {' '.join(_tokens(operands))}\n" for word, *operands in questions)
    return run(program, input="".join(lines)).stdout.splitlines()


def _tokens(value):
    match value:
        case None:
            yield "0"
        case rt.Access():
            yield str(ACCESSES.index(value))
        case str():
            yield '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case int():
            yield str(int(value))
        case list():
            for item in value:
                yield from _tokens(item)
        case tuple():
            yield from _tokens([len(value), *value])
        case _:
            yield from _tokens(_parts(value))


def _parts(v):
    match v:
        case t.Integer():
            return ["integer", v.bits]
        case t.Float():
            return ["float", v.name, v.bits]
        case t.Pointer():
            return ["pointer", v.address_space]
        case t.Opaque():
            return ["opaque", v.spelling]
        case t.Vector() | t.Array():
            return [type(v).__name__.lower(), v.count, v.element]
        case t.Struct():
            return ["packed" if v.packed else "struct", v.members]
        case rt.Function():
            attributes = " ".join(f"{k}={x}" if x else k for k, x in v.attributes.items())
            lists = [" ".join(w) for w in (v.named_metadata, v.module_calls, v.listed_with)]
            lists += [
                " ".join(f"{key}={','.join(map(str, lanes))}" for key, lanes in numbers.items())
                for numbers in (v.launch_bounds, v.metadata)
            ]
            return [
                v.cpu or "",
                attributes,
                v.linkage,
                v.address_taken,
                lists,
                v.uses_dynamic_local,
                0 if v.stated is None else [1, " ".join(v.stated)],
            ]
    inline = [[1, pointee] if pointee else 0 for pointee in (v.byval, v.byref)]
    names = [v.type_name, v.declared_type, v.access, " ".join(v.qualifiers), v.pointee_name]
    marks = [" ".join(v.annotations), " ".join(v.passed_to), v.source_space, v.dead, v.omitted]
    return [v.type, v.name, inline, v.align, v.stack_align, " ".join(v.attributes), names, marks]


def answer(target, word, *operands):
    """What driver.cpp should print, from the Python."""
    try:
        return _ANSWERS[word](target, *operands)
    except rt.Refusal as refusal:
        return f"refused {refusal.position} {refusal.reason}"


def _argument(a):
    space = "" if (a.address_space or "").isdigit() else a.address_space
    words = ",".join(word or "" for word in (a.rule, a.slot_rule, space, a.image, a.access))
    return (
        f" [{a.index} {a.kind} {a.offset}+{a.size}/{a.align} {words},{a.pointee_align or 0},"
        f"{a.api_size},{a.extension or ''},{SOURCES.index(a.source)},{a.lane},{a.bound:d},"
        f"{'' if a.rule or a.index is not None else a.name}]"
    )


def _layout(target, function, parameters):
    k = rt.layout(target, parameters, function)
    arguments = "".join(map(_argument, (*k.header, *k.arguments)))
    for field in (f for group in target.groups if group.is_companion for f in group.fields):
        arguments = re.sub(rf"\w+_({field.name}\])", r"\1", arguments)  # C++ joins no names.
    required = (*k.group.required, 1, 1)[:3] if k.group.required else (0, 0, 0)
    group = f"{k.group.most or 0},{','.join(map(str, required))},{k.group.uniform:d}"
    cluster = (*k.group.cluster, 1, 1)[:3] if k.group.cluster else (0, 0, 0)
    group += f",{','.join(map(str, cluster))},{k.group.grid_counts_clusters:d}"
    launch = f"{k.buffer_align} {k.first_local_offset} {group}"
    return f"{k.size}/{k.align} {launch} {k.cpu or ''} {bool(k.warnings):d}{arguments}"


def _gep(target, type, indices):
    try:
        return str(target.data_layout.gep_offset(type, indices))
    except rt.Error:
        return "None"


def _fields(fields):
    return "".join(
        f" [{f.name} {f.offset}+{f.size}x{f.length or 0} {SOURCES.index(f.source)},{f.lane},"
        f"{f.constant % 2**64},{len(f.bits)}]"
        for f in fields
    )


def _tables(target):
    # C++ prints the size and the offsets of a record's LLVM type, which must be the record's.
    return _fields(target.implicit.fields) + "".join(
        f" {r.name} {r.size}/{r.align} {r.size} {len(r.routes)}{_fields(r.fields)}"
        + "".join(f" {field.offset}" for field in r.fields)
        for r in target.records.values()
    )


def _space(target, key):
    s = target.address_space(key)
    return f"{s.name} {s.number} {s.pointer_size} {s.null % 2**64}" if s else ""


def _image(target, type_name, access):
    image = target.image(type_name, access)
    return str(image.dimensions if image else 0)


def _pipe(target, function, size, align):
    if function not in target.pipes:
        return function
    call = target.pipes[function].select(size, align)
    lane = getattr(call.packet_type, "element", call.packet_type)
    packet = f"{getattr(call.packet_type, 'count', 0)}x{lane.bits if lane else 0}"
    return " ".join([call.symbol, *call.operands, call.returns, packet])


_ANSWERS = {
    "layout": _layout,
    "classify": lambda target, function, p: _argument(rt.classify(target, p, function)),
    "gep": _gep,
    "tables": _tables,
    "space": _space,
    "space-named": _space,
    "image": _image,
    "pipe": _pipe,
}
