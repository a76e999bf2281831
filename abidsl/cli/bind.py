"""`abidsl bind`: a typed argument struct or packer for each kernel."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..emit.backend import BindOptions
from ..emit.registry import BACKENDS
from ..emit.scope import identifier
from ..kernels.module import Module
from ..kernels.private_names import without_hashes
from ..kernels.variable import Variable
from ..loading.typed import typed_module
from ..runtime import Error
from ..system.files import STDIN, display_name, write_output
from ._flags import CPU_HELP, KERNEL_HELP, add_module_flag, add_specialize_flag, add_types_flag
from ._input import chosen_kernels
from ._output import warn
from ._shaders import read_pipeline, specialized

_LANGUAGES = {name: backend.bind for name, backend in BACKENDS.items() if backend.bind}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="any file that `layout` reads")
    parser.add_argument(
        "more", metavar="SHADER", nargs="*", help="after a shader, the pipeline's other stages"
    )
    parser.add_argument("--target", metavar="T", help="a target's name or a spec's path")
    parser.add_argument("--cpu", metavar="C", help=CPU_HELP)
    parser.add_argument("--kernel", metavar="K", action="append", help=f"{KERNEL_HELP}; repeatable")
    add_module_flag(parser)
    add_types_flag(parser)
    parser.add_argument(
        "--typed", action="store_true", help="fail for a kernel that lacks its source's types"
    )
    add_specialize_flag(parser)
    parser.add_argument(
        "--pipeline", metavar="NAME", help="bind the shaders together under this name"
    )
    parser.add_argument(
        "--table", metavar="NAME", help="in C, add NAME_kernels, to pack any kernel from void **"
    )
    parser.add_argument(
        "--language", choices=_LANGUAGES, help="by default from OUT's suffix; c for stdout"
    )
    parser.add_argument("-o", "--output", metavar="OUT", default=STDIN, help="default: stdout")


def run(options: argparse.Namespace) -> int:
    files, language = [options.file, *options.more], _language(options)
    _check_usage(options, files, language)
    if options.more or options.pipeline:
        pipeline = read_pipeline(files, options)
        warn(pipeline.warnings)
        banner = _banner(options, files, language, "a pipeline")
        kernels = []
        wanted = BindOptions(banner, pipeline=(options.pipeline or "pipeline", pipeline))
    else:
        module = specialized(chosen_kernels(options.file, options, options.kernel), options)
        module = typed_module(module) if options.typed else module
        warn(module.warnings)
        kernels = [module[name] for name in (*module.errors, *module)]
        variables = list(_variables(module))
        if not kernels and (options.table or not variables):
            raise Error(f"{display_name(options.file)}: it has no kernels")
        banner = _banner(options, files, language, module.target)
        wanted = BindOptions(banner, options.table, variables)
    write_output(options.output, _LANGUAGES[language].write(kernels, wanted).encode())
    return 0


def _language(options: argparse.Namespace) -> str:
    suffix = ".h" if options.output == STDIN else Path(options.output).suffix.lower()
    by_suffix = (name for name, bind in _LANGUAGES.items() if suffix in bind.suffixes)
    language: str = options.language or next(by_suffix, "")
    if not language:
        options.usage_error(f"the suffix of {options.output} names no language; give --language")
    return language


def _check_usage(options: argparse.Namespace, files: list[str], language: str) -> None:
    if options.table is not None and not _LANGUAGES[language].has_table:
        options.usage_error(f"--table is not written in {language}")
    if options.table is not None and (options.more or options.pipeline):
        options.usage_error("--table cannot hold the stages of a pipeline")
    for flag, name in (("--table", options.table), ("--pipeline", options.pipeline)):
        if name is not None and identifier(name).rstrip("_") != name:
            options.usage_error(f"{flag} takes a name such as my_module, not {name!r}")
    output = Path(options.output)
    for file in (*files, options.target or STDIN, options.types or STDIN):
        are_files = STDIN not in (file, options.output) and output.exists() and Path(file).exists()
        if are_files and output.samefile(file):
            options.usage_error("OUT is an input file")


def _variables(module: Module) -> Iterator[Variable]:
    """One that differs between a library's modules has no one layout, so it is left out."""
    uses = Counter(variable.name for variable in module.variables)
    for variable in {variable.name: variable for variable in module.variables}.values():
        try:
            if uses[variable.name] > 1:
                module.variable(variable.name)  # It words the refusal.
            if variable.buffer.size and not _is_empty_object(variable):
                yield variable
        except Error as error:
            warn([f"{error}; it is left out"])


def _is_empty_object(variable: Variable) -> bool:
    """libcu++ puts a dozen into every module, under names that change with each build."""
    is_private = without_hashes(variable.name)[0] != variable.name
    return is_private and variable.size == 1 and variable.shape is None


def _banner(options: argparse.Namespace, files: list[str], language: str, target: str) -> str:
    """It holds no absolute path, so the output is the same on every machine."""
    sources = [Path(file).name for file in files]
    words = ["abidsl", "bind", *sources, "--language", language]
    flags = [
        ("--target", options.target and Path(options.target).name),
        ("--cpu", options.cpu),
        ("--module", options.module),
        ("--types", options.types and Path(options.types).name),
        ("--table", options.table),
        ("--pipeline", options.pipeline),
        *(("--kernel", name) for name in options.kernel or ()),
        *(("--specialize", setting) for setting in options.specialize or ()),
    ]
    words += [str(word) for flag in flags if flag[1] is not None for word in flag]
    if options.typed:
        words.append("--typed")
    origin = f"Generated by abidsl from {', '.join(sources)}, for {target}."
    return f"{origin} Do not edit; run `{shlex.join(words)}`."
