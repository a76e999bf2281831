"""What the commands that read only IR share: a file and a target."""

import argparse
from dataclasses import dataclass

from ..formats.llvm_process import read_module
from ..formats.registry import identify
from ..llvm_text.module import PrintedModule
from ..loading.load import read_one
from ..runtime import Error, Target
from ..targets import detection
from ._flags import add_module_flag


@dataclass(frozen=True)
class Subject:
    name: str
    module: PrintedModule
    target: Target
    warnings: tuple[str, ...]


def add_subject(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="LLVM IR or bitcode, or - for stdin")
    parser.add_argument("--target", metavar="T", help="a target's name or a spec's path")
    parser.add_argument("--cpu", metavar="C", help="which bitcode of a bundle or an object to read")
    add_module_flag(parser)


def read_subject(options: argparse.Namespace) -> Subject:
    data, name = read_one(options.file, options.cpu, options.module, {})
    if identify(data):
        raise Error(f"{name}: this is compiled code; give LLVM IR or bitcode")
    module = read_module(data, name)
    try:
        choice = detection.for_module(options.target, module)
    except Error as error:
        raise (error if options.target else Error(f"{name}: {error}")) from None
    return Subject(name, module, choice.target, tuple(choice.warnings))
