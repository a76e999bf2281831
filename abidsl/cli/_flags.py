"""The flags that several commands share."""

import argparse

CPU_HELP = "the processor (default: the one that the file names)"
KERNEL_HELP = "a name, mangled or not or as short as fill<float>, or a pattern such as 'fill*'"
MODULE_HELP = "only this module of a library, by its index in `abidsl modules`"


def add_module_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--module", metavar="N", type=int, help=MODULE_HELP)


def add_specialize_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--specialize",
        metavar="NAME=VALUE",
        action="append",
        help="give a shader's specialisation constant a value, by its name or id; repeatable",
    )


def add_types_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--types", metavar="FILE", help="take the source's types from this debug build"
    )


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
