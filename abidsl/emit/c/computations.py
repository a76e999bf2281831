"""The functions that work a bound header's formulas out, and the operands that they take."""

from ...lower.formulas import function_of
from ...lower.tree import Failure
from ...runtime import Source
from ...runtime.model.formulas import Formula
from ...runtime.packing.plan import Place
from ..bound import facts_read
from ..naming import Conventions, Naming
from ..scope import Scope
from .printer import CPrinter

_AS_GIVEN = Conventions(lambda request, _: request.words[0], lambda _: False)
_WHOLE_LAUNCH = {
    Source.DIMENSIONS: "launch.dimensions",
    Source.DYNAMIC_LOCAL_SIZE: "dynamic_local_bytes",
    Source.LOCAL_BLOCKS_SIZE: "(end - start - dynamic_local_bytes)",
}


def operands(place: Place) -> list[str]:
    """Where `launch` is a `struct abidsl_geometry`."""
    return [
        _WHOLE_LAUNCH.get(source, f"launch.{source}[{lane}]") for source, lane in facts_read(place)
    ]


class Computations:
    """Those of one header. Equal formulas share a function."""

    def __init__(self, file: Scope) -> None:
        self.printer = CPrinter(Naming(_AS_GIVEN), "abidsl")
        self.texts: list[str] = []
        self._file = file
        self._names: dict[Formula, str] = {}

    def call(self, stem: str, place: Place, result: str) -> str:
        """It is false if the place's formula has no value. `result` points to a uint64_t."""
        assert place.formula
        if place.formula not in self._names:
            name = self._names[place.formula] = self._file.claim(f"{stem}_{place.name}_formula")
            self.texts.append(
                self.printer.functions(function_of(name, place.formula, Failure.FLAG))
            )
        return f"{self._names[place.formula]}({', '.join([result, *operands(place)])})"
