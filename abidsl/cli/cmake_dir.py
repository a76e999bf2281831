"""`abidsl cmake-dir`"""

import argparse

from ..system.locations import PACKAGE
from ._flags import add_json_flag
from ._output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(options: argparse.Namespace) -> int:
    folder = (PACKAGE / "cmake").as_posix()
    if options.json:
        print_json({"format": 1, "path": folder})
    else:
        print(folder)
    return 0
