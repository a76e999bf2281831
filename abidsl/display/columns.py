"""Text in aligned columns.

A large module's layout has tens of thousands of cells, and table libraries take longer over
them than LLVM takes to parse the module.
"""

from collections.abc import Collection, Sequence


def printable(text: str) -> str:
    """Text from a user's file, with control characters escaped so that it stays on its line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def align(rows: Sequence[Sequence[str]], right: Collection[int] = (), indent: str = "") -> str:
    """Rows of equal length. The columns numbered in `right` are set flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    line = "  ".join(f"{{:{'>' if n in right else '<'}{width}}}" for n, width in enumerate(widths))
    return "\n".join((indent + line.format(*row)).rstrip() for row in cells)
