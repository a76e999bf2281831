"""Targets as generated code: the shipped ones, and a user's own."""

from __future__ import annotations

import json
import os
from copy import copy
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ..runtime import Error, Target
from ..runtime.model.errors import did_you_mean
from ..spec import versions
from ..system import locations

if TYPE_CHECKING:
    from ..spec.model import Spec
    from ..spec.own import OwnSpecs


_SPECS: WeakKeyDictionary[Target, Spec] = WeakKeyDictionary()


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


def triple_patterns() -> dict[str, list[str]]:
    """The triples that each target is detected by, with a user's own targets."""
    own = _own_specs()
    return _triples() | {s.name: [*s.detect.triple] for s in (own.detected if own else ())}
