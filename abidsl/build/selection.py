"""Which of the loaded specs a run generates."""

from collections.abc import Sequence

from ..runtime import Error
from ..runtime.model.errors import did_you_mean
from ..spec.load import load_spec
from ..spec.model import Spec
from ..spec.names import snake
from ..spec.sources import known_specs
from ..spec.versions import at_version, split_version


def select(loaded: Sequence[Spec], names: Sequence[str]) -> list[Spec]:
    """The named targets, loaded or found by name; without names, every loaded target."""
    if not names:
        if not (concrete := [spec for spec in loaded if not spec.abstract]):
            raise Error("there is nothing to generate: every spec is abstract")
        return concrete
    by_key = {_key(spec.name): spec for spec in loaded}
    findable = known_specs()
    selected = {}
    for name, version in map(split_version, names):
        key = _key(name)
        if key not in by_key and key not in map(_key, findable):
            known = [*(spec.name for spec in loaded), *findable]
            raise Error(f"no target is named '{name}'{did_you_mean(name, known)}")
        selected[key] = by_key.get(key) or load_spec(name)
        if version:
            selected[key] = at_version(selected[key], version)
        if selected[key].abstract:
            raise Error(f"{name} is abstract, so it generates nothing")
    return list(selected.values())


def _key(name: str) -> str:
    return snake(name).lower()
