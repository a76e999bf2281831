"""What `import` and `verify HEADER` share."""

import argparse

from ..formats.source_types.headers import Header


def add_header_flags(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--record",
        metavar="RECORD=STRUCT",
        action="append",
        required=required,
        help="a record's name and the header's type, or one name for both; repeatable",
    )
    parser.add_argument(
        "--compiler",
        metavar="COMMAND",
        help="gcc or clang, which gets the words after -- (default: $CC or $CXX, or cc or c++)",
    )


def chosen_structs(options: argparse.Namespace) -> dict[str, str]:
    """A type's name for each record."""
    structs = {}
    for word in options.record:
        record, has_struct, struct = (part.strip() for part in word.partition("="))
        if not record or (has_struct and not struct):
            options.usage_error(f"--record takes RECORD=STRUCT, not {word!r}")
        if record in structs:
            options.usage_error(f"--record names '{record}' twice")
        structs[record] = struct or record
    return structs


def compiled_header(path: str, structs: dict[str, str], options: argparse.Namespace) -> Header:
    return Header(path, list(structs.values()), options.compiler, options.compiler_flags)
