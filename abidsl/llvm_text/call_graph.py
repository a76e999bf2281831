"""Which kernels can reach a function, by LLVM's own cautious reckoning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from .module import PrintedModule
from .uses import ANYWHERE, Uses


class CallGraph:
    """Functions are known by symbol. Only the bodies that a kernel can reach are read."""

    def __init__(self, module: PrintedModule, uses: Uses, kernels: Collection[str]) -> None:
        self._module = module
        self._uses = uses
        self._kernels = kernels

    @cached_property
    def _callees(self) -> Mapping[str, set[str]]:
        functions = self._module.functions
        graph: dict[str, set[str]] = {}
        waiting = list(self._kernels)
        while waiting:
            if (symbol := waiting.pop()) in graph:
                continue
            if symbol == ANYWHERE:
                callees = {s for s, f in functions.items() if self._uses.is_address_taken(f)}
            else:
                callees = self._uses.callees(functions[symbol])
            graph[symbol] = {callee for callee in callees if callee not in self._kernels}
            waiting += graph[symbol]
        return graph

    @cached_property
    def _origins(self) -> Mapping[str, set[str]]:
        """For each function, up to two of the kernels that reach it."""
        origins: dict[str, set[str]] = defaultdict(set)
        for kernel in self._kernels:
            waiting = [kernel]
            while waiting:
                found = origins[symbol := waiting.pop()]
                if len(found) < 2 and kernel not in found:
                    found.add(kernel)
                    waiting += self._callees[symbol]
        return origins

    def some_kernels_reaching(self, functions: Iterable[str]) -> set[str]:
        """Enough of them to tell none, one and several apart."""
        # An unused copy of a kernel's body is common, and is no reason to build the graph.
        used = [
            symbol
            for symbol in functions
            if symbol in self._uses.users
            or self._uses.is_address_taken(self._module.functions[symbol])
        ]
        return {kernel for symbol in used for kernel in self._origins.get(symbol, ())}

    def kernels_reaching(self, functions: Iterable[str]) -> set[str]:
        callers = defaultdict(set)
        for caller, callees in self._callees.items():
            for callee in callees:
                callers[callee].add(caller)
        seen = set(functions)
        waiting = list(seen)
        while waiting:
            found = callers[waiting.pop()] - seen
            seen |= found
            waiting += found
        return {symbol for symbol in seen if symbol in self._kernels}
