"""Targets as generated code: the shipped ones, a user's own, and the one that a module means."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from copy import copy
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from ..llvm_text.doubts import about_flags
from ..llvm_text.module import PrintedModule
from ..runtime import Error, Target
from ..runtime.model.errors import did_you_mean
from ..spec import versions
from ..system import locations
from .triples import fits, is_same_machine

if TYPE_CHECKING:
    from ..spec.model import Spec
    from ..spec.own import OwnSpecs


_SPECS: WeakKeyDictionary[Target, Spec] = WeakKeyDictionary()


class Choice(NamedTuple):
    target: Target
    warnings: tuple[str, ...] = ()
    assumed_version: bool = False


@cache
def _triples() -> dict[str, list[str]]:
    """The shipped targets, each with the triples that it is detected by."""
    if not locations.MANIFEST.is_file():
        raise Error("the shipped targets are missing; run `abidsl generate` in abidsl's checkout")
    entries = json.loads(locations.MANIFEST.read_bytes())["entries"]
    return {
        key.removeprefix("gpuabi/"): entry["triples"]
        for key, entry in entries.items()
        if key.startswith("gpuabi/") and entry["spec"].startswith("shipped:")
    }


def names() -> tuple[str, ...]:
    """The shipped targets."""
    return tuple(_triples())


def layer_names() -> tuple[str, ...]:
    """The shipped layers. Each is generated when it is used, for the version that a file needs."""
    return tuple(sorted(path.stem for path in locations.LAYERS.glob("*.yaml")))


def target(name_or_path: str | os.PathLike[str]) -> Target:
    """A user's or a shipped target by name, or a spec's by its path.

    Either may end in `@` and a version.
    """
    text, version = versions.split_version(os.fspath(name_or_path))
    if version is None and not text.lower().endswith((".yaml", ".yml")):
        name, own = text.strip().lower().replace("_", "-"), _own_specs()
        if own and name in own.sources:
            return _own(own, name)
        if name in names():
            return _shipped(name)
        if name in layer_names():
            return _layer(name)
        if not os.path.isfile(text):
            known = [*(own.sources if own else ()), *names(), *layer_names()]
            hint = did_you_mean(text, known) or f"; the targets are {', '.join(known)}"
            raise Error(f"'{text}' is neither a target nor a spec file{hint}")
    return _from_spec(name_or_path)


def _from_spec(name_or_path: str | os.PathLike[str]) -> Target:
    from ..spec.load import load_spec  # Shipped targets need neither YAML nor jsonschema.

    return compile_spec(load_spec(os.fspath(name_or_path)))


@cache
def _layer(name: str) -> Target:
    return _from_spec(locations.LAYERS / f"{name}.yaml")


@lru_cache(maxsize=64)
def at_version(target: Target, version: str) -> Target:
    """One of the versions that a target's spec describes."""
    return compile_spec(versions.at_version(_SPECS[target], version))


def _own_specs() -> OwnSpecs | None:
    if not locations.own_folders():
        return None
    from ..spec.own import own_specs  # Late, for the same reason.

    return own_specs()


@lru_cache(maxsize=256)
def _own(own: OwnSpecs, name: str) -> Target:
    return target(own.sources[name].path)


def own_targets() -> dict[Path, Target]:
    """A user's targets, by file."""
    own = _own_specs()
    if own is None:
        return {}
    return {s.path: _own(own, name) for name, s in own.sources.items() if not s.is_abstract}


def compile_spec(spec: Spec) -> Target:
    """Generate a spec's Python classifier, and run it."""
    from ..emit.python.files import classifier  # Nor do they need Jinja.

    if spec.abstract:
        raise Error(f"{spec.name} is abstract: other specs extend it, but it is not a target")
    compiled = copy(_compile(classifier(spec)))  # Two specs can have the same code.
    _SPECS[compiled] = spec
    return compiled


def spec_of(target: Target) -> Spec | None:
    """What a target was generated from, unless that was done ahead of time."""
    return _SPECS.get(target)


@lru_cache(maxsize=32)
def _compile(source: str) -> Target:
    return _run(compile(source, "<generated>", "exec"))


@cache
def _shipped(name: str) -> Target:
    path = locations.GENERATED_PYTHON / f"{name.replace('-', '_')}.py"
    code = SourceFileLoader(name, str(path)).get_code(name)  # It keeps the bytecode.
    assert code is not None
    return _run(code)


def _run(code: CodeType) -> Target:
    # As a module of abidsl, it imports abidsl.runtime and not the copy beside it, so there
    # is one Error and one Launch.
    namespace: dict[str, object] = {"__name__": "abidsl._target", "__package__": "abidsl"}
    exec(code, namespace)
    found = namespace["TARGET"]
    assert isinstance(found, Target)
    return found


def shipped() -> list[Target]:
    return [_shipped(name) for name in names()]


def for_module(named: str | os.PathLike[str] | Target | None, module: PrintedModule) -> Choice:
    """Like `choose`, but a module that has no triple may be told by its calling conventions."""
    triple, warnings = module.triple, module.warnings
    if named is None and not triple and (triple := _implied_triple(module)):
        warnings += (f"the module has no triple; its calling convention suggests {triple}",)
    choice = choose(named, triple, module.flags)
    return choice._replace(warnings=warnings + choice.warnings)


def _implied_triple(module: PrintedModule) -> str:
    """Nothing, unless all the targets that would find a kernel in it are for one architecture."""
    keywords = {word for function in module.definitions for word in function.keywords}
    finders = [t for t in shipped() if not keywords.isdisjoint(t.kernels.calling_conventions)]
    triples = [t.triple or "" for t in sorted(finders, key=lambda t: -t.detection.priority)]
    return triples[0] if len({triple.partition("-")[0] for triple in triples}) == 1 else ""


def choose(
    named: str | os.PathLike[str] | Target | None, triple: str, flags: Mapping[str, int]
) -> Choice:
    """The named target, or else the likeliest for a module with this triple and these flags."""
    if named is None:
        return _detect(triple, flags)
    chosen = named if isinstance(named, Target) else target(named)
    warnings = []
    if triple and not _is_for(chosen, triple):
        warnings.append(f"the module's triple is {triple}, which {chosen.name} is not for")
    if is_for_another_version(chosen, triple, flags):
        warnings += about_flags(chosen, flags)
    return Choice(chosen, tuple(warnings))


def is_for_another_version(target: Target, triple: str, flags: Mapping[str, int]) -> bool:
    """Whether a module's flags ask for a version whose arguments lie otherwise."""
    if not any(about_flags(target, flags)):
        return False
    try:
        return not are_alike(target, _detect(triple, flags).target)
    except Error:
        return True


def are_alike(one: Target, other: Target) -> bool:
    """Whether they are for one machine, and add the same implicit arguments."""
    ours, theirs = ((t.triple, t.data_layout.text, t.header, t.implicit) for t in (one, other))
    return ours == theirs


def _is_for(target: Target, triple: str) -> bool:
    """A target that names no triple is for any."""
    if target.triple and is_same_machine(target.triple, triple):
        return True
    patterns = target.detection.triples
    return fits(triple, patterns) if patterns else not target.triple


def _detect(triple: str, flags: Mapping[str, int]) -> Choice:
    own = _own_specs()
    patterns = _triples() | {s.name: [*s.detect.triple] for s in (own.detected if own else ())}
    family = [target(name) for name, each in patterns.items() if triple and fits(triple, each)]
    exact = [t for t in family if t.detection.module_flags.items() <= flags.items()]
    assumed = [
        t
        for t in family
        if t.detection.without_flags and not t.detection.module_flags.keys() & flags.keys()
    ]
    if not (candidates := exact or assumed):
        raise Error(_no_target(triple, flags, family))
    candidates = [t for t in candidates if t.name not in names()] or candidates  # A user's first.
    best, *others = sorted(candidates, key=lambda t: -t.detection.priority)
    warnings = []
    if not exact:
        missing = " or ".join(best.detection.module_flags)
        warnings.append(f"the module has no {missing} flag; assuming {best.name} (see --target)")
    if others:
        rest = ", ".join(t.name for t in others)
        warnings.append(f"assuming {best.name}; the module also fits {rest} (see --target)")
    return Choice(best, tuple(warnings), assumed_version=not exact)


def _no_target(triple: str, flags: Mapping[str, int], family: list[Target]) -> str:
    asked = sorted({flag for t in family for flag in t.detection.module_flags} & flags.keys())
    values = "".join(f" with {flag} {flags[flag]}" for flag in asked)
    fault = f"no target is for {triple}{values}" if triple else "the module has no triple"
    return f"{fault}; name one with --target: {', '.join(names())}, or a spec's path"
