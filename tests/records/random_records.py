"""Seeded specs of records, each with a value and the bytes that its offsets give for that."""

import random
import struct
from itertools import count

INTEGERS = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"]
SIZES = {type: int(type[1:]) // 8 for type in [*INTEGERS, "f32", "f64"]} | {"bool": 1, "char": 1}
ENUMS = {
    "small": {"type": "u8", "values": {"none": 0, "some": 200}},
    "plain": {"scoped": False, "values": {"first": 1, "second": 2}},
    "signed": {"type": "i32", "values": {"none": 0, "below": -3}},
    "wide": {"type": "u64", "flags": True, "values": {"low": 1, "high": 1 << 63}},
}


def spec_of(seed, size, byte_order="little"):
    chance, records, numbers = random.Random(seed), {}, count()
    for n in range(size):
        records[f"r{n}"] = _record(chance, records, numbers, byte_order)
    layout = {"data_layout": "E"} if byte_order == "big" else {}
    return {"abidsl": 1, "name": "random", **layout, "enums": ENUMS, "records": records}


def _record(chance, earlier, numbers, byte_order):
    is_union, is_packed = chance.random() < 0.2, chance.random() < 0.2
    fields, end, align, inlined = {}, 0, 1, set()
    for _ in range(chance.randint(1, 6)):
        field = _field(chance, earlier, byte_order)
        held = earlier.get(field.get("record"))
        if field.get("anonymous"):
            names = _names(held, earlier)
            field["anonymous"] = not names & inlined
            inlined |= names
        unit = 1 if is_packed else held["align"] if held else SIZES[field["type"]]
        start = 0 if is_union else end + 8 * chance.choice([0, 0, 0, 0, 1, 7, 20])
        if "width" in field:
            start += 0 if is_union else chance.choice([0, 0, 3])
            offset, shift = start // (8 * unit) * unit, start % (8 * unit)
            if shift + field["width"] > 8 * SIZES[field["type"]]:
                offset, shift = offset + unit, 0
            field["shift"] = shift
            stop = 8 * offset + shift + field["width"]
        else:
            offset = -(-start // (8 * unit)) * unit
            stop = 8 * (offset + _size(field, earlier))
        fields[f"f{next(numbers)}"] = {"offset": offset, **field}
        end, align = max(end, stop), max(align, unit)
    align *= chance.choice([1, 1, 1, 4])
    size = -(-end // (8 * align)) * align + align * chance.choice([0, 0, 0, 1])
    flags = {"union": is_union, "packed": is_packed, "natural_padding": chance.random() < 0.5}
    return {"size": size, "align": align, **flags, "fields": fields}


def _field(chance, earlier, byte_order):
    small = [name for name, record in earlier.items() if record["size"] <= 96]
    kind = chance.choice(["record", "bit field", "bit field", "enum", "word", "scalar", "scalar"])
    if kind == "record" and small:
        field = {"record": chance.choice(small)}
        if chance.random() < 0.5:
            return field | {"anonymous": True}
    elif kind == "bit field" and byte_order == "little":
        type = chance.choice([*INTEGERS, "bool"])
        return {"type": type, "width": 1 if type == "bool" else chance.randint(1, 8 * SIZES[type])}
    elif kind == "enum":
        name = chance.choice(list(ENUMS))
        field = {"type": ENUMS[name].get("type", "u32"), "enum": name}
    elif kind == "word":
        return {"type": "u16", "bits": {"mid": {"shift": 4, "width": 8}}}
    else:
        field = {"type": chance.choice(list(SIZES)), "volatile": chance.random() < 0.2}
    return field | chance.choice([{}, {}, {}, {"length": 3}, {"extents": [2, 2]}])


def _names(record, records):
    inner = (f["record"] for f in record["fields"].values() if f.get("anonymous"))
    return set(record["fields"]).union(*(_names(records[name], records) for name in inner))


def extents(field):
    return field.get("extents") or ([field["length"]] if "length" in field else [])


def _size(field, records, depth=0):
    size = records[field["record"]]["size"] if "record" in field else SIZES[field["type"]]
    for extent in extents(field)[depth:]:
        size *= extent
    return size


def sample(spec, name, chance):
    """A value by each field's name, anonymous ones too, with its bytes. A union has one field."""
    record, order = spec["records"][name], "big" if "data_layout" in spec else "little"
    fields, values, whole = list(record["fields"].items()), {}, 0
    for key, field in [chance.choice(fields)] if record["union"] else fields:
        values[key], data = _sample(spec, field, 0, chance, order)
        whole |= int.from_bytes(data, "little") << 8 * field["offset"] + field.get("shift", 0)
    return values, whole.to_bytes(record["size"], "little")


def _sample(spec, field, depth, chance, order):
    if depth < len(extents(field)):
        count = extents(field)[depth]
        items = [_sample(spec, field, depth + 1, chance, order) for _ in range(count)]
        return [value for value, _ in items], b"".join(data for _, data in items)
    if "record" in field:
        return sample(spec, field["record"], chance)
    type, size = field["type"], SIZES[field["type"]]
    if type.startswith("f"):
        number = chance.randint(-999, 999) / 4
        code = {"little": "<", "big": ">"}[order] + {4: "f", 8: "d"}[size]
        return number, struct.pack(code, number)
    bits = {"bool": 1, "char": 7}.get(type, field.get("width", 8 * size))
    number = chance.getrandbits(bits) - (1 << bits - 1 if type.startswith("i") else 0)
    if "enum" in field:
        number = chance.choice(list(ENUMS[field["enum"]]["values"].values()))
    data = (number % (1 << bits)).to_bytes(size, order)
    return bool(number) if type == "bool" else number, data


def as_packed(spec, name, values):
    """As `pack` takes them: an anonymous member's fields are among its holder's."""
    made = {}
    for key, value in values.items():
        field = spec["records"][name]["fields"][key]
        if field.get("anonymous"):
            made |= as_packed(spec, field["record"], value)
        else:
            made[key] = _each(value, lambda one, f=field: as_packed(spec, f["record"], one))
    return made


def _each(value, convert):
    if isinstance(value, list):
        return [_each(item, convert) for item in value]
    return convert(value) if isinstance(value, dict) else value
