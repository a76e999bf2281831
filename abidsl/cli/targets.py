"""`abidsl targets`"""

import argparse
import re

from ..display.columns import align
from ..targets import catalog
from ._flags import add_json_flag
from ._output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    own = catalog.own_targets()
    files = {target.name: str(path) for path, target in own.items()}
    shipped = [*catalog.shipped(), *map(catalog.target, catalog.layer_names())]
    targets = [*own.values(), *(t for t in shipped if t.name not in files)]
    if options.json:
        entries = [
            {"name": t.name, "evidence": t.evidence, "triple": t.triple, "doc": t.doc}
            | {"file": files.get(t.name)}
            for t in targets
        ]
        print_json({"format": 1, "targets": entries})
    else:
        rows = [
            (t.name, t.evidence or "", re.split(r"\.\s", t.doc)[0].rstrip(".")) for t in targets
        ]
        print(align([("target", "evidence", "for"), *rows]))
    return 0
