"""Finding calls to pipe builtins, and pointing them at the functions for their packet size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..runtime import PipeBuiltin, PipeCall, Target
from .calls import Call, call_lines, called_function, is_nobuiltin, read_call
from .globals import PrintedFunction
from .module import PrintedModule
from .tokens import is_number, number, symbol_of

__all__ = ["CallSite", "call_sites", "specialize"]


@dataclass(frozen=True, slots=True)
class CallSite:
    function: str
    """The caller."""
    builtin: str
    callee: str
    """What it calls now: the builtin, or a function that is already specialised."""
    size: int | None
    align: int | None
    """Of the packet. None unless the operand is a constant."""
    selected: PipeCall
    """What it should call."""
    reason: str | None = None
    """Why it stays generic, although the target specialises the builtin."""

    @property
    def changes(self) -> bool:
        return self.selected.symbol != self.callee


def call_sites(module: PrintedModule, target: Target) -> list[CallSite]:
    """Every call to a pipe builtin or to one of its specialised forms, in the module's order."""
    return [site for site, _, _ in _Survey(module, target).sites()]


def specialize(module: PrintedModule, target: Target) -> str:
    """The module's text with its calls specialised. It is for LLVM to read, not in printed form."""
    parts = []
    declarations: dict[str, str] = {}
    position = 0
    for site, call, (start, end) in _Survey(module, target).sites():
        if not site.changes:
            continue
        symbol = symbol_of(site.selected.symbol)
        new = _spell([*call.result, *call.lead], symbol, call.arguments, call.trailer)
        parts += [module.text[position:start], f"\n  {new}"]
        position = end
        if symbol not in module.functions:
            generic = module.functions[call.callee]
            # Debug information on the declaration describes the generic function.
            lead = ["declare", *(word for word in generic.keywords if word[0] != "!")]
            declarations[symbol] = _spell(lead, symbol, generic.parameters, generic.trailer)
    parts.append(module.text[position:])
    return "\n".join(["".join(parts), *declarations.values(), ""])


def _spell(
    lead: Sequence[str], symbol: str, operands: Sequence[Sequence[str]], trailer: Sequence[str]
) -> str:
    """A call or a declaration, without its size and alignment."""
    kept = ", ".join(" ".join(operand) for operand in operands[:-2])
    return f"{' '.join(lead)} {symbol}({kept}) {' '.join(trailer)}"


class _Survey:
    def __init__(self, module: PrintedModule, target: Target) -> None:
        self._module = module
        self._callees: dict[str, tuple[PipeBuiltin, int | None]] = {}
        """By symbol, with the packet size of a specialised one."""
        for builtin in target.pipes.values():
            for size, name in [(None, builtin.name), *builtin.specialized.items()]:
                if symbol_of(name) in module.functions:
                    self._callees[symbol_of(name)] = (builtin, size)

    def sites(self) -> Iterator[tuple[CallSite, Call, tuple[int, int]]]:
        """Each with its instruction, and that line's span in the module's text."""
        for caller in self._module.definitions:
            present = [symbol for symbol in self._callees if symbol in caller.body]
            for line in call_lines(caller) if present else ():
                if any(symbol in line[0] for symbol in present):
                    call = read_call(line[0])
                    if call.callee in self._callees:
                        span = (caller.body_start + line.start(), caller.body_start + line.end())
                        yield self._site(caller, call), call, span

    def _site(self, caller: PrintedFunction, call: Call) -> CallSite:
        builtin, size = self._callees[call.callee]
        callee = self._module.functions[call.callee].name
        if size is not None:
            return CallSite(
                caller.name, builtin.name, callee, size, size, builtin.select(size, size)
            )
        align = None
        if len(call.arguments) == len(builtin.operands) + 2:
            size, align = (number(a[-1]) if is_number(a[-1]) else None for a in call.arguments[-2:])
        selected = builtin.select(size or 0, align or 0)
        reason = None
        if builtin.specialized:
            reason = _packet_obstacle(builtin, size, align) or self._obstacle(
                caller, call, selected
            )
        if reason:
            selected = builtin.select(0, 0)
        return CallSite(caller.name, builtin.name, callee, size, align, selected, reason)

    def _obstacle(self, caller: PrintedFunction, call: Call, selected: PipeCall) -> str | None:
        module = self._module
        generic = called_function(module, call)
        if generic is None or generic.is_variadic:
            return "the call does not match the builtin's declaration"
        if generic.is_defined:
            return "the module defines the builtin"
        if is_nobuiltin(module, call, generic):
            return "the call is nobuiltin"
        if "call" not in call.lead or "musttail" in call.lead:
            return "it is not an ordinary call"
        symbol = symbol_of(selected.symbol)
        if symbol == caller.symbol:
            return f"{selected.symbol} would call itself"
        if symbol in module.functions or symbol in module.variables:
            shorter = call._replace(callee=symbol, arguments=call.arguments[:-2])
            if called_function(module, shorter) is None:
                return f"the module has a different {selected.symbol}"
        return None


def _packet_obstacle(builtin: PipeBuiltin, size: int | None, align: int | None) -> str | None:
    if size is None or align is None:
        return "the size or alignment is not a constant operand"
    if size != align:
        return "the size differs from the alignment"
    return None if size in builtin.specialized else "the target has no function for this size"
