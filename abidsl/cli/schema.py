import argparse

from ..system.locations import PACKAGE


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--layout", action="store_true", help="that of `layout --json`, not of specs"
    )
    parser.add_argument("--json", action="store_true", help="no effect: a schema is JSON anyway")


def run(options: argparse.Namespace) -> int:
    path = PACKAGE / ("report" if options.layout else "spec") / "schema.json"
    print(path.read_text(encoding="utf-8"), end="")
    return 0
