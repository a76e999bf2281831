import argparse
from pathlib import Path

from ..spec.starter import start_spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the new target's name")
    parser.add_argument("--extends", metavar="T", help="a spec to build on, by name or path")
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        default=Path(),
        help="where to put NAME.yaml and, for editors, a copy of the schema (default: here)",
    )


def run(options: argparse.Namespace) -> int:
    print(start_spec(options.name, options.output, options.extends))
    return 0
