import argparse

from ..spec.load import build_specs, find_spec
from ..spec.resolved import as_json, as_yaml
from ._flags import add_json_flag
from ._output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a spec's name or path")
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    (built,) = build_specs([find_spec(options.target)])
    if options.json:
        print_json(as_json(built))
    else:
        print(as_yaml(built))
    return 0
