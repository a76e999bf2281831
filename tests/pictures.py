"""Reading a byte map back, as its viewer would: from the rows' labels and the boxes' places."""

from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
# The advance of DejaVu Sans Mono, the widest of the usual monospaced fonts.
ADVANCE = 0.603


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def boxes(svg):
    """The bytes of a picture of one map, as (first, last + 1), by the name in each box's hint."""
    root = ElementTree.fromstring(svg)
    labels = list(root.iter(f"{SVG}text"))
    left, second = (int(t.get("x")) - 4 for t in labels if t.text in ("+0", "+1"))
    byte = second - left
    rows = {
        int(t.get("y")) - 15: [int(number) for number in t.text.split("-")]
        for t in labels
        if int(t.get("x")) == left - 8
    }
    found = {}
    for box in root.iter(f"{SVG}rect"):
        if (hint := box.findtext(f"{SVG}title")) and (row := rows.get(int(box.get("y")))):
            start = row[0] + (int(box.get("x")) - left) // byte
            end = row[1] + 1 if row[1:] else start + int(box.get("width")) // byte
            for name in (part.split()[0] for part in hint.split("; ")):
                found[name] = found.get(name, (start,))[0], end
    return found


def assert_legible(svg):
    """No text leaves the picture, or runs into another."""
    root = ElementTree.fromstring(svg)
    lines = {}
    for element in root.iter(f"{SVG}text"):
        style = element.get("class", "")
        columns = sum(2 if ord(letter) > 0x2E80 else 1 for letter in element.text)
        width = columns * ADVANCE * (13 if "title" in style else 11)
        start = int(element.get("x")) - width * ("end" in style)
        lines.setdefault(int(element.get("y")), []).append((start, start + width))
    assert max(lines) < int(root.get("height"))
    for line in lines.values():
        edges = [0, *(edge for extent in sorted(line) for edge in extent), int(root.get("width"))]
        assert edges == sorted(edges)
