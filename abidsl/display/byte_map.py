"""Byte maps as SVG: eight bytes to a row, with each run of whole rows drawn as one."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from ..runtime.model.data_layout import round_up
from .columns import printable

MAX_SPANS = 128
"""Drawn in one map. The rest are counted in a note."""

_ROW_BYTES = 8
# In pixels.
_BYTE, _ROW, _LINE, _MARGIN, _GUTTER, _LETTER = 100, 22, 20, 12, 88, 6.7
_WIDTH = _GUTTER + _ROW_BYTES * _BYTE + _MARGIN
_LONGEST_HINT = 200
_FILLS = ("#cfe3fb", "#c9ecd0", "#fde5b4", "#e4d7f7", "#f9d3d3", "#c6ecec", "#e6e2d3")
# The picture has its own background, so it reads the same on a dark page.
_STYLE = (
    "text{font:11px monospace;fill:#1f2328;white-space:pre}"
    ".title{font:bold 13px monospace}.faint{fill:#59636e}.end{text-anchor:end}"
    ".cell{stroke:#59636e}.padding{fill:#f3f4f6;stroke:#c5cbd2}.maybe{stroke-dasharray:4 3}"
)


class Group(NamedTuple):
    """Spans that share a colour and an entry in the legend."""

    name: str
    colour: int


class Span(NamedTuple):
    name: str
    offset: int | None
    """Spans without one are listed under the map."""
    size: int
    group: Group
    detail: str = ""
    is_conditional: bool = False


class ByteMap(NamedTuple):
    title: str
    size: int
    spans: Sequence[Span]
    unplaced: str = "without an offset"
    """The heading of those that are not in the map."""


def draw(maps: Iterable[ByteMap], description: str, notes: Iterable[str] = ()) -> str:
    canvas = _Canvas()
    for byte_map in maps:
        canvas.add_map(byte_map)
    for note in notes:
        canvas.add_line(note, "faint")
    canvas.add_legend()
    height = canvas.top + _MARGIN
    size = f'width="{_WIDTH}" height="{height}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {_WIDTH} {height}">',
        # A comment could not hold the `--` of a command's flags.
        f"<desc>{escape(printable(description), quote=False)}</desc>",
        f"<style>{_STYLE}</style>",
        f'<rect {size} rx="6" fill="#fff"/>',
    ]
    return "\n".join([*lines, *canvas.elements, "</svg>\n"])


class _Canvas:
    def __init__(self) -> None:
        self.elements: list[str] = []
        self.top = _MARGIN
        self._groups: set[Group] = set()
        self._has_conditional = False

    def add_line(self, text: str, style: str) -> None:
        room = (_WIDTH - 2 * _MARGIN) * (11 / 13 if style == "title" else 1)
        self._text(_MARGIN, _fit(text, room), style)
        self.top += _LINE

    def add_map(self, byte_map: ByteMap) -> None:
        self.add_line(byte_map.title, "title")
        # By offset, and then in the order given.
        ranked = sorted(byte_map.spans, key=lambda s: (not _is_placed(s), s.offset or 0))
        shown, hidden = ranked[:MAX_SPANS], ranked[MAX_SPANS:]
        cut_short = bool(hidden) and _is_placed(hidden[0])
        self._add_grid(list(filter(_is_placed, shown)), 0 if cut_short else byte_map.size)
        if unplaced := [span for span in shown if not _is_placed(span)]:
            self.add_line(f"{byte_map.unplaced}:", "faint")
        for span in unplaced:
            self._cell(0, _ROW_BYTES, [span], span.name, _details([span], span.size))
            self.top += _ROW
        if hidden:
            self.add_line(f"{len(hidden)} more are not drawn", "faint")
        self.top += _MARGIN

    def _add_grid(self, spans: Sequence[Span], size: int) -> None:
        bounds = [(span.offset or 0, (span.offset or 0) + span.size, span) for span in spans]
        edges = sorted({0, size, *(edge for bound in bounds for edge in bound[:2])})
        if not edges[1:]:
            return
        for column in range(_ROW_BYTES):
            self._text(_GUTTER + column * _BYTE + 4, f"+{column}", "faint")
        self.top += _LINE
        for start, end in pairwise(edges):
            sharing = [span for first, last, span in bounds if first <= start < last]
            name = " or ".join(span.name for span in sharing)
            parts = list(_parts(start, end))
            widest = max(parts, key=lambda part: min(part[1] - part[0], _ROW_BYTES))
            for first, last in parts:
                if first % _ROW_BYTES == 0:
                    self._text(_GUTTER - 8, _row_label(first, last), "faint end")
                labels = name, _details(sharing, end - start)
                if (first, last) != widest:
                    labels = name and f"({name})", ""
                self._cell(first % _ROW_BYTES, min(last - first, _ROW_BYTES), sharing, *labels)
                if last % _ROW_BYTES == 0:
                    self.top += _ROW
        if edges[-1] % _ROW_BYTES:
            self.top += _ROW

    def _cell(self, column: int, width: int, spans: Sequence[Span], name: str, more: str) -> None:
        left, room = _GUTTER + column * _BYTE, width * _BYTE - 6
        box = f'<rect x="{left}" y="{self.top}" width="{width * _BYTE}" height="{_ROW}"'
        if spans:
            is_conditional = all(span.is_conditional for span in spans)
            self._groups.add(spans[0].group)
            self._has_conditional |= is_conditional
            hint = "; ".join(f"{span.name} {span.detail}"[:_LONGEST_HINT] for span in spans[:4])
            style = "cell maybe" if is_conditional else "cell"
            self.elements.append(
                f'{box} class="{style}" fill="{_fill(spans[0].group)}">'
                f"<title>{escape(printable(hint.strip()))}</title></rect>"
            )
        else:
            self.elements.insert(0, f'{box} class="padding"/>')  # Under its neighbours' edges.
        name = _fit(name, room)
        self._text(left + 4, name, "")
        if name:
            room -= int((_columns(name) + 2) * _LETTER)
        if room >= min(len(more), 12) * _LETTER:
            self._text(left + width * _BYTE - 4, _fit(more, room), "faint end")

    def _text(self, x: int, text: str, style: str) -> None:
        if text:
            styled = f' class="{style}"' if style else ""
            self.elements.append(f'<text x="{x}" y="{self.top + 15}"{styled}>{escape(text)}</text>')

    def add_legend(self) -> None:
        groups = sorted(self._groups, key=lambda group: (group.colour, group.name))
        keys = [(f'class="cell" fill="{_fill(group)}"', group.name) for group in groups]
        if self._has_conditional:
            keys.append(('class="cell maybe" fill="#fff"', "only in some kernels"))
        left = _GUTTER
        for style, name in keys:
            self.elements.append(
                f'<rect x="{left}" y="{self.top + 5}" width="12" height="12" {style}/>'
            )
            self._text(left + 17, name, "faint")
            left += int(len(name) * _LETTER) + 32
        if keys:
            self.top += _LINE


def _is_placed(span: Span) -> bool:
    return span.offset is not None and span.size > 0


def _fill(group: Group) -> str:
    return _FILLS[group.colour]


def _parts(start: int, end: int) -> Iterator[tuple[int, int]]:
    """The rest of the first row, the whole rows, and the start of the last."""
    whole = min(round_up(start, _ROW_BYTES), end)
    tail = max(end - end % _ROW_BYTES, whole)
    return (part for part in pairwise((start, whole, tail, end)) if part[0] < part[1])


def _row_label(start: int, end: int) -> str:
    label = f"{start}-{end - 1}"
    return label if end - start > _ROW_BYTES and len(label) * _LETTER < _GUTTER - 8 else str(start)


def _details(spans: Sequence[Span], size: int) -> str:
    """The size is told where the picture does not show it to scale."""
    is_to_scale = size <= _ROW_BYTES and all(map(_is_placed, spans))
    unit = "byte" if size == 1 else "bytes"
    words = [] if is_to_scale else [f"{size} {unit}"]
    words += dict.fromkeys(span.detail for span in spans) if spans else ["padding"]
    return ", ".join(filter(None, words))


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in text)


def _fit(text: str, room: float) -> str:
    """Long names differ at their ends as often as at their starts, so the middle goes."""
    most = int(room / _LETTER)
    text = printable(text if len(text) <= 2 * most else text[:most] + text[-most:])
    if _columns(text) <= most:
        return text
    keep = (most - 1) // (1 if _columns(text) == len(text) else 2)
    return f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
