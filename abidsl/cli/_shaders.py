"""What the commands share for shaders: `--specialize`, and reading the stages of a pipeline."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..kernels.module import Module
from ..kernels.names import select
from ..kernels.pipeline import Pipeline
from ..loading.load import read_kernels
from ..runtime import Error, Kernel
from ..runtime.model.errors import did_you_mean, listed
from ..system.files import display_name

Setting = tuple[str, bool | int | float]


def specialized(module: Module, options: argparse.Namespace) -> Module:
    """With the constants of `--specialize`. Each kernel takes those that it has."""
    return specialized_together({"": module}, options)[""]


def specialized_together(
    modules: Mapping[str, Module], options: argparse.Namespace
) -> dict[str, Module]:
    settings = [_setting(text) for text in options.specialize or ()]
    if not settings:
        return dict(modules)
    kernels = [kernel for module in modules.values() for kernel in module.values()]
    known = dict.fromkeys(key for kernel in kernels for key in _keys(kernel))
    for key, _ in settings:
        if key not in known:
            names = [name for name in known if not name.isdigit()]
            hint = did_you_mean(key, names) or f"; there are {listed(names) or 'none'}"
            raise Error(f"no kernel has the specialisation constant '{key}'{hint}")
    return {name: _specialized(module, settings) for name, module in modules.items()}


def _specialized(module: Module, settings: Sequence[Setting]) -> Module:
    kernels = {}
    for name, kernel in module.items():
        keys = _keys(kernel)
        kernels[name] = kernel.specialize({key: value for key, value in settings if key in keys})
    stale = {line for kernel in module.values() for line in kernel.warnings}
    lines = [line for line in module.warnings if line not in stale]
    lines += [line for kernel in kernels.values() for line in kernel.warnings]
    return replace(module, kernels=kernels, warnings=tuple(dict.fromkeys(lines)))


def _keys(kernel: Kernel) -> dict[str, None]:
    constants = [a for a in kernel.arguments if a.constant_id is not None]
    return dict.fromkeys(key for a in constants for key in (a.name, str(a.constant_id)))


def _setting(text: str) -> Setting:
    key, _, word = (part.strip() for part in text.partition("="))
    if word.lower() in ("true", "false"):
        return key, word.lower() == "true"
    for parse in (int, lambda digits: int(digits, 0), float):
        try:
            return key, parse(word)
        except ValueError:
            continue
    raise Error(f"--specialize takes NAME=VALUE, with a number, true or false, not {text!r}")


def stages_of(modules: Mapping[str, Module]) -> dict[str, Kernel]:
    """By their file's name, and their own where a file has several."""
    return {
        file if len(module.names) == 1 else f"{file}:{name}": kernel
        for file, module in modules.items()
        for name, kernel in module.items()
    }


def read_shaders(files: Sequence[str], options: argparse.Namespace) -> dict[str, Module]:
    return {
        display_name(file): read_kernels(file, options.target, options.cpu, options.module).built()
        for file in files
    }


def chosen_shaders(
    modules: Mapping[str, Module], options: argparse.Namespace, names: Sequence[str] | None
) -> dict[str, Module]:
    """By file, and specialised. `names` chooses kernels, each of which some file must have."""
    if names:
        every = [name for module in modules.values() for name in module.names]
        wanted = {found for name in names for found in select(name, dict.fromkeys(every))}
        own = {file: [name for name in modules[file].names if name in wanted] for file in modules}
        modules = {file: modules[file].only(*own[file]) for file in modules if own[file]}
    return specialized_together(modules, options)


def read_pipeline(files: Sequence[str], options: argparse.Namespace) -> Pipeline:
    """Its warnings include those of the files. A kernel that is refused is an error."""
    modules = chosen_shaders(read_shaders(files, options), options, options.kernel)
    for file, module in modules.items():
        for name, reason in module.errors.items():
            raise Error(f"{file}: kernel '{name}': {reason}")
        if not module:
            raise Error(f"{file}: it has no kernels")
    pipeline = Pipeline(stages_of(modules))
    pipeline.warnings[:0] = file_warnings(modules)
    return pipeline


def file_warnings(modules: Mapping[str, Module]) -> list[str]:
    return [
        f"{file}: {line}" if len(modules) > 1 else line
        for file, module in modules.items()
        for line in module.warnings
    ]
