"""A zebin kernel's arguments, from its payload's entries, which come in the compiler's order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...runtime import Access, Argument, Binding, InBuffer, Kind, Piece, Source
from ..arguments import implicit, opencl_type
from ..elf.tables import corrupt
from ..entry import Entry

MAX_UNLISTED = 64
"""Arguments of one kernel that have no entry, and are known only from a later one's index."""
_MAX_PREFIX = 256
"""Characters of an argument's name that are repeated in the names of its implicit ones."""

_PER_DIMENSION = {
    "global_id_offset": Source.GLOBAL_OFFSET,
    "local_size": Source.LOCAL_SIZE,
    "enqueued_local_size": Source.LOCAL_SIZE,
    "group_count": Source.GROUPS,
    "global_size": Source.GLOBAL_SIZE,
    "region_group_size": Source.SUPPLIED,
}
_LANE_SIZE = 4
_LOCAL_ALIGN = 16
"""What compute-runtime takes for a missing slm_alignment, which came with version 1.14."""
_KINDS = {
    "global": Kind.BUFFER,
    "constant": Kind.BUFFER,
    "local": Kind.LOCAL_BUFFER,
    "image": Kind.IMAGE,
    "sampler": Kind.SAMPLER,
}
_ACCESS = {
    spelling: access
    for access in Access
    for spelling in (access.replace("_", ""), f"__{access}")  # In the payload, and in args_info.
}
_SPACES = ("global", "constant", "local")
_IMAGE_TYPE = re.compile(r"image[123]d(?:_array|_buffer|_msaa|_depth)*_t")
_NOTHING = Entry({}, "")


def arguments(payload: Sequence[Entry], declared: Sequence[Entry]) -> tuple[Argument, ...]:
    infos = {info.number("index"): info for info in declared}
    own: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in payload:
        if entry.text("arg_type") in ("arg_byvalue", "arg_bypointer", "buffer_address"):
            own[entry.number("arg_index")].append(entry)
    count = max((*infos, *own), default=-1) + 1
    if count - len({*infos, *own}) > MAX_UNLISTED:
        raise corrupt(f"it has an argument {count - 1}, and says nothing of most before it")
    explicit = [_explicit(index, own[index], infos.get(index, _NOTHING)) for index in range(count)]
    appended = sorted(_implicit(payload, explicit), key=lambda argument: argument.offset or 0)
    return (*explicit, *appended)


def _holds_value(entry: Entry) -> bool:
    """A buffer's stateful or bindless entry names its surface state, and not its address."""
    if entry.text("arg_type") != "arg_bypointer":
        return entry.text("arg_type") in ("arg_byvalue", "buffer_address")
    is_buffer = _KINDS.get(entry.optional_text("addrspace")) is Kind.BUFFER
    return not is_buffer or entry.optional_text("addrmode") not in ("stateful", "bindless")


def _explicit(index: int, entries: Sequence[Entry], info: Entry) -> Argument:
    type_name, _, size_text = info.optional_text("type_name").partition(";")
    api_size = int(size_text) if size_text.isdecimal() and len(size_text) < 10 else None
    name = info.optional_text("name") or f"arg{index}"
    argument = Argument(name, index, Kind.UNKNOWN, location=None, size=0, align=None)
    pointer = next((e for e in entries if e.text("arg_type") == "arg_bypointer"), None)
    by_value = any(entry.text("arg_type") == "arg_byvalue" for entry in entries)
    argument = _placed(argument, entries, api_size if by_value else None)
    if by_value and not pointer:
        type = opencl_type(type_name, api_size)
        return replace(argument, kind=Kind.VALUE, type=type, api_size=api_size)
    pointer = pointer or _NOTHING
    space = pointer.optional_text("addrspace")
    kind = _KINDS.get(space, Kind.UNKNOWN)
    if "pipe" in info.optional_text("type_qualifiers").split():
        kind = Kind.PIPE
    elif type_name == "queue_t":
        kind = Kind.QUEUE
    if kind in (Kind.BUFFER, Kind.LOCAL_BUFFER):
        unstated = _LOCAL_ALIGN if kind is Kind.LOCAL_BUFFER else None
        align = pointer.optional_number("slm_alignment") or unstated
        argument = replace(argument, address_space=space, pointee_align=align)
    elif kind is Kind.IMAGE:
        image = pointer.optional_text("image_type").replace("image_", "image") + "_t"
        argument = replace(
            argument,
            image=type_name if _IMAGE_TYPE.fullmatch(type_name) else image,
            access=_ACCESS.get(pointer.optional_text("access_type")),
        )
    elif kind is Kind.PIPE:
        argument = replace(argument, access=_ACCESS.get(info.optional_text("access_qualifier")))
    if kind in (Kind.PIPE, Kind.QUEUE) and space in _SPACES:
        argument = replace(argument, address_space=space)
    location = Binding() if entries and not argument.size else argument.location
    return replace(argument, kind=kind, location=location)


def _placed(argument: Argument, entries: Sequence[Entry], api_size: int | None) -> Argument:
    pieces = sorted(
        {
            Piece(e.number("offset"), e.number("size"), e.optional_number("source_offset") or 0)
            for e in entries
            if _holds_value(e) and e.optional_number("size")
        },
        key=lambda piece: (piece.source_offset, piece.offset),
    )
    match pieces:
        case []:
            return argument
        case [whole] if not whole.source_offset and whole.size >= (api_size or 0):
            return replace(argument, location=InBuffer(whole.offset), size=whole.size)
    is_copied = not any(e.text("arg_type") == "arg_byvalue" for e in entries)
    return replace(
        argument,
        size=pieces[0].size if is_copied else api_size,
        location=InBuffer(None, tuple(pieces)),
    )


def _implicit(payload: Sequence[Entry], explicit: Sequence[Argument]) -> Iterator[Argument]:
    seen: Counter[str] = Counter()
    for entry in payload:
        size = entry.optional_number("size")
        if not size or _holds_value(entry):
            continue
        offset, kind = entry.number("offset"), entry.text("arg_type")
        name = "surface_state" if kind == "arg_bypointer" else kind
        index = entry.optional_number("arg_index")
        if index is not None and index < len(explicit):
            name = f"{explicit[index].name[:_MAX_PREFIX]}_{name}"
        seen[name] += 1
        if seen[name] > 1:
            name += str(seen[name])
        if kind not in _PER_DIMENSION:
            source = Source.DIMENSIONS if kind == "work_dimensions" else Source.SUPPLIED
            yield implicit(name, offset, size, source)
        elif size not in (_LANE_SIZE, 2 * _LANE_SIZE, 3 * _LANE_SIZE):
            raise corrupt(f"{kind} takes {size} bytes")
        else:
            for lane, axis in enumerate("xyz"[: size // _LANE_SIZE]):
                at = offset + lane * _LANE_SIZE
                yield implicit(f"{name}_{axis}", at, _LANE_SIZE, _PER_DIMENSION[kind], lane)
