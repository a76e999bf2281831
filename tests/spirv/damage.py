"""Damaged copies of a module, and what must hold of reading them."""

import json
from array import array
from contextlib import suppress

import abidsl
from abidsl.compare.blocks.departures import findings
from abidsl.report.document import module_document
from abidsl.report.picture import module_svg
from abidsl.report.table import module_text
from abidsl.targets import catalog

_NUMBERS = (0, 1, 2, 3, 4, 8, 16, 64, 255, 5349, 1 << 16, 1 << 31, (1 << 32) - 1)


def damaged(data, random):
    """An endless run. Most keep their instructions whole, so that they reach past the parser."""
    words, instructions, at = array("I", data), [], 5
    while at < len(words):
        instructions.append(words[at : at + (words[at] >> 16)])
        at += words[at] >> 16
    declarations = next(n for n, each in enumerate(instructions) if each[0] & 0xFFFF == 54) + 12
    while True:
        copy = list(instructions)
        for _ in range(random.choice((1, 1, 2, 4))):
            index = random.randrange(min(declarations, len(copy)))
            copy[index : index + 1] = _changed(
                array("I", copy[index]), instructions, words[3], random
            )
        whole = data[:20] + b"".join(copy)
        yield whole[: random.randrange(4, len(whole))] if random.random() < 0.03 else whole


def _changed(words, others, bound, random):
    choice = random.random()
    if choice < 0.1:
        return random.choice(([], [words, words], [words, random.choice(others)]))
    if choice < 0.2:
        words[0] = words[0] & ~0xFFFF | random.choice(others)[0] & 0xFFFF
    elif choice < 0.3:
        words = words[: random.randrange(1, len(words) + 1)] + words[1 : random.randrange(3)]
        words[0] = len(words) << 16 | words[0] & 0xFFFF
    else:
        at = random.randrange(len(words))
        words[at] = random.choice((random.randrange(bound), random.choice(_NUMBERS), words[at] ^ 1))
    return [words]


def survive(data):
    """Use a module in every way. Returns its number of kernels; only Error may be raised."""
    try:
        module = abidsl.load(data)
        findings(module.values(), catalog.target(module.target))
    except abidsl.Error:
        return 0
    module_text(module)
    module_svg(module)
    saved = json.dumps(module_document(module), allow_nan=False).encode()
    assert list(abidsl.load(saved)) == list(module)
    for kernel in module.values():
        with suppress(abidsl.Error):
            kernel.specialize({a.name: 2 for a in kernel.arguments if a.constant_id is not None})
        with suppress(abidsl.Error):
            abidsl.Pipeline([kernel, kernel]).block(
                kernel.arguments[0].name if kernel.arguments else ""
            )
    return len(module)
