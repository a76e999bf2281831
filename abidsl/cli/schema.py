import argparse

from ..system.locations import PACKAGE


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--layout", action="store_true", help="that of `layout --json`")
    which.add_argument("--style", action="store_true", help="that of a style file")
    parser.add_argument("--json", action="store_true", help="no effect: a schema is JSON anyway")


def run(options: argparse.Namespace) -> int:
    if options.layout:
        path = PACKAGE / "loading" / "saved" / "schema.json"
    elif options.style:
        path = PACKAGE / "spec" / "style.schema.json"
    else:
        path = PACKAGE / "spec" / "schema.json"
    print(path.read_text(encoding="utf-8"), end="")
    return 0
