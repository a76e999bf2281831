"""Which functions mention, call or take the address of which globals."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

from .calls import call_lines, called_function, read_call
from .globals import PrintedFunction
from .module import PrintedModule
from .tokens import NAME

ANYWHERE = ""
"""Stands for the callee of a call whose target LLVM cannot see."""

_SYMBOL = re.compile(f"@{NAME}", re.ASCII)
_STRING_OR_SYMBOL = re.compile(f'@{NAME}|"[^"]*+"', re.ASCII)
_DEBUG_RECORD = re.compile(r"\n    #dbg_[^\n]*+")
_BLOCK_ADDRESS = re.compile(rf"blockaddress\(@{NAME}", re.ASCII)
_KEEP_LISTS = ("@llvm.used", "@llvm.compiler.used")
_ASSUME_LIKE = tuple(
    f"@llvm.{name}"
    for name in ("assume", "invariant.", "objectsize.", "ptr.annotation.", "var.annotation.")
)


def _symbols(text: str) -> list[str]:
    """Every use of a global, once per use."""
    text = _BLOCK_ADDRESS.sub("", _DEBUG_RECORD.sub("", text))
    if '"' not in text:
        return _SYMBOL.findall(text)
    return [word for word in _STRING_OR_SYMBOL.findall(text) if word[0] == "@"]


class Uses:
    """Globals are known by symbol. Each table is built when first asked for."""

    def __init__(self, module: PrintedModule) -> None:
        self._module = module
        self._escapes: dict[str, set[str]] = {}

    @cached_property
    def users(self) -> Mapping[str, list[PrintedFunction]]:
        """The functions whose own instructions mention a global."""
        users = defaultdict(list)
        for function in self._module.definitions:
            for symbol in set(_symbols(function.body)):
                users[symbol].append(function)
        return dict(users)

    def callees(self, function: PrintedFunction) -> set[str]:
        """As in LLVM's call graph, a declared function may call anywhere unless `nocallback`."""
        if not function.is_defined:
            return set() if "nocallback" in function.attributes else {ANYWHERE}
        called = (called_function(self._module, read_call(m[0])) for m in call_lines(function))
        return {callee.symbol if callee else ANYWHERE for callee in called}

    @cached_property
    def _held_by_globals(self) -> set[str]:
        texts = [v.text for v in self._module.variables.values() if v.symbol not in _KEEP_LISTS]
        texts += [function.rest for function in self._module.functions.values()]
        return {symbol for text in texts if "@" in text for symbol in _symbols(text)}

    def is_address_taken(self, function: PrintedFunction) -> bool:
        """LLVM's `hasAddressTaken`, which here ignores `llvm.used` and calls like `llvm.assume`."""
        return function.symbol in self._held_by_globals or any(
            function.symbol in self._escaping(user) for user in self.users.get(function.symbol, ())
        )

    def _escaping(self, user: PrintedFunction) -> set[str]:
        """The globals that a function uses other than by calling them."""
        if user.symbol not in self._escapes:
            uses = Counter(_symbols(user.body))
            for line in call_lines(user):
                call = read_call(line[0])
                if call.callee.startswith(_ASSUME_LIKE):
                    uses.subtract(_symbols(line[0]))
                elif called_function(self._module, call):
                    uses[call.callee] -= 1
            self._escapes[user.symbol] = set(+uses)
        return self._escapes[user.symbol]
