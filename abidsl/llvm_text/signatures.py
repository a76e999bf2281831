"""The kernels of a module, as a classifier takes them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from ..runtime import Access, Argument, Encoding, Error, Function, Parameter, Target, matches
from .calls import call_lines, is_nobuiltin, read_call
from .globals import PrintedFunction
from .local_blocks import implied_align
from .local_memory import LocalUse, address_of, as_parameter, named_after
from .marks import annotated_variables, annotations
from .metadata import Global, Node, Operand
from .module import PrintedModule
from .omissions import with_omitted
from .parameters import local_name, parse_parameter, read_parameter
from .pointees import Pointee
from .tokens import unquote
from .uses import Uses

__all__ = ["Signature", "annotated_variables", "annotations", "kernels", "parse_parameter"]

MAX_PARAMETERS = 1 << 16

_ACCESSES = {access.value: access for access in Access}

_Lists = list[tuple[str, Sequence[Operand]]]


class Signature(NamedTuple):
    name: str
    function: Function
    parameters: tuple[Parameter, ...]
    error: str | None = None
    """Why the parameters could not be read."""
    warnings: tuple[str, ...] = ()
    variables: tuple[Argument, ...] = ()
    """The addresses of its local variables, if the target passes them after the arguments."""


def kernels(module: PrintedModule, target: Target) -> list[Signature]:
    """The kernels that the module defines, in its order."""
    reader = _KernelReader(module, target)
    return [reader.signature(kernel) for kernel in reader.kernels.values()]


class _KernelReader:
    def __init__(self, module: PrintedModule, target: Target) -> None:
        self._module = module
        self._target = target
        self._annotations = annotations(module, target)
        self._bounds = [k.name for k in target.annotation_keys if k.encoding is Encoding.COUNT]
        self._listed = _listed_kernels(module, target.kernels.named_metadata)
        conventions = target.kernels.calling_conventions
        self._conventions = {*conventions, *(f"cc{number}" for number in conventions.values())}
        self.kernels = {f.symbol: f for f in module.definitions if self._is_kernel(f)}
        self._triples_cpu = target.detection.processor(module.triple)
        self._uses = Uses(module)
        self._local = LocalUse(module, target, self._uses, self.kernels)
        self._variables = named_after(module, self._uses) if target.appends_local_variables else {}
        # Kernels repeat one another's parameters, and building one is the costliest step.
        self._plain = cache(partial(read_parameter, types=module.types))
        self._parameter = cache(self._build_parameter)
        self._watched = {
            function.symbol
            for function in (module.functions.values() if target.watched_calls else ())
            if matches(function.name, *target.watched_calls)
        }
        self._watchers = {u for symbol in self._watched for u in self._uses.users.get(symbol, ())}
        self._module_calls = tuple(sorted(self._builtins_called()))

    def _builtins_called(self) -> Iterator[str]:
        """The watched functions that a back end may lower calls to."""
        for symbol in self._watched:
            callee, users = self._module.functions[symbol], self._uses.users.get(symbol, ())
            lines = (line[0] for user in users for line in call_lines(user))
            calls = (read_call(line) for line in lines if symbol in line)
            if not callee.is_defined and any(
                call.callee == symbol and not is_nobuiltin(self._module, call, callee)
                for call in calls
            ):
                yield callee.name

    def _is_kernel(self, function: PrintedFunction) -> bool:
        marks = self._target.kernels
        return (
            not self._conventions.isdisjoint(function.keywords)
            or function.symbol in self._listed
            or marks.annotation in self._annotations.of(function.name)
            or bool(marks.function_attribute and marks.function_attribute in function.attributes)
        )

    def signature(self, kernel: PrintedFunction) -> Signature:
        warnings: list[str] = []
        try:
            parameters = self._parameters(kernel, self._columns(kernel, warnings))
            variables = tuple(
                address_of(variable, self._module, self._target.data_layout)
                for variable in self._variables.get(kernel.name, ())
            )
        except Error as error:
            return Signature(kernel.name, self._function(kernel, ()), (), str(error))
        if variables and self._target.fixed_offsets:
            parameters += tuple(map(as_parameter, variables))
        function = self._function(kernel, parameters)
        return Signature(kernel.name, function, parameters, None, tuple(warnings), variables)

    def _function(self, kernel: PrintedFunction, parameters: Sequence[Parameter]) -> Function:
        marked = self._annotations.of(kernel.name)
        linkage = kernel.linkage
        return Function(
            kernel.name,
            cpu=kernel.attributes.get("target-cpu") or self._triples_cpu,
            attributes=kernel.attributes,
            linkage=linkage,
            address_taken=linkage in ("internal", "private")
            and self._uses.is_address_taken(kernel),
            named_metadata=self._module.named_metadata,
            module_calls=self._module_calls,
            listed_with=tuple(key for key, _ in self._listed.get(kernel.symbol, ())),
            uses_dynamic_local=self._local.is_dynamic(kernel),
            static_local_size=self._local.static_size(kernel, [p.type for p in parameters]),
            launch_bounds={name: marked[name] for name in self._bounds if name in marked},
            metadata=self._bounds_in_metadata(kernel),
        )

    def _bounds_in_metadata(self, kernel: PrintedFunction) -> dict[str, tuple[int, ...]]:
        keys = [bound.metadata for bound in self._target.launch_bounds if bound.metadata]
        found = {key: self._numbers(kernel, key) for key in keys}
        return {key: numbers for key, numbers in found.items() if numbers}

    def _numbers(self, kernel: PrintedFunction, key: str) -> tuple[int, ...]:
        """What the kernel's metadata holds under this key, unless some of it is not a number."""
        values = self._metadata(kernel, key) or ()
        numbers = tuple(value for value in values if isinstance(value, int))
        return numbers if len(numbers) == len(values) else ()

    def _parameters(
        self, kernel: PrintedFunction, columns: Sequence[Mapping[int, Any]]
    ) -> tuple[Parameter, ...]:
        if len(kernel.parameters) > MAX_PARAMETERS:
            raise Error(f"it has more parameters than the limit of {MAX_PARAMETERS}")
        names, type_names, declared_types, accesses, qualifiers, spaces = columns
        pointees = self._module.pointees.get(kernel.symbol, {})
        receivers = self._receivers(kernel)
        parameters = []
        for index, (*spelling, value) in enumerate(kernel.parameters):
            name = names.get(index) or local_name(value)
            try:
                parameter = self._parameter(
                    tuple(spelling),
                    name,
                    type_names.get(index, ""),
                    declared_types.get(index, ""),
                    accesses.get(index, ""),
                    qualifiers.get(index, ""),
                    pointees.get(index, Pointee()),
                    tuple(self._annotations.of(kernel.name, index)),
                    tuple(receivers.get(value, ())),
                    spaces.get(index, 0),
                )
            except Error as error:
                raise Error(f"argument {name or f'arg{index}'}: {error}") from None
            parameters.append(parameter)
        for key in self._target.argument_metadata.omitted:
            if flags := self._metadata(kernel, key):
                return with_omitted(parameters, key, flags)
        return tuple(parameters)

    def _build_parameter(
        self,
        spelling: tuple[str, ...],
        name: str,
        type_name: str,
        declared_type: str,
        access: str,
        qualifiers: str,
        pointee: Pointee,
        annotations: tuple[str, ...],
        passed_to: tuple[str, ...],
        source_space: int,
    ) -> Parameter:
        plain = self._plain(spelling)
        return replace(
            plain,
            align=plain.align or implied_align(plain, pointee, self._module, self._target),
            name=name,
            type_name=type_name,
            declared_type=declared_type,
            access=_ACCESSES.get(access),
            qualifiers=tuple(qualifiers.split()),
            pointee_name=pointee.name,
            annotations=annotations,
            passed_to=passed_to,
            source_space=source_space,
        )

    def _columns(self, kernel: PrintedFunction, warnings: list[str]) -> list[dict[int, Any]]:
        """For each sort of argument metadata, its entries by parameter.

        A pass that drops or adds a parameter may leave the metadata as it was. Then nothing tells
        which entry is whose.
        """
        columns, stale = [], {}
        for sort, keys in self._target.argument_metadata._asdict().items():
            if sort == "omitted":
                continue
            kind = int if sort == "source_space" else str
            found = ((key, self._metadata(kernel, key)) for key in keys)
            key, values = next(((k, v) for k, v in found if v is not None), ("", ()))
            if values and len(values) != len(kernel.parameters):
                stale[key], values = len(values), ()
            columns.append({at: v for at, v in enumerate(values) if isinstance(v, kind)})
        if stale:
            counts = ", ".join(f"{key} has {count}" for key, count in stale.items())
            warnings.append(
                f"kernel '{kernel.name}': metadata that does not have one entry for each of its"
                f" {len(kernel.parameters)} parameters is not used ({counts})"
            )
        return columns

    def _metadata(self, kernel: PrintedFunction, key: str) -> Sequence[Operand] | None:
        if key in kernel.attachments:
            return self._module.metadata.operands(Node(kernel.attachments[key]))
        return dict(self._listed.get(kernel.symbol, ())).get(key)

    def _receivers(self, kernel: PrintedFunction) -> Mapping[str, Mapping[str, None]]:
        """The watched functions that each value is handed to, in order."""
        receivers: dict[str, dict[str, None]] = defaultdict(dict)
        for line in call_lines(kernel) if kernel in self._watchers else ():
            call = read_call(line[0])
            for argument in call.arguments if call.callee in self._watched else ():
                receivers[argument[-1]][unquote(call.callee)] = None
        return receivers


def _listed_kernels(module: PrintedModule, name: str | None) -> dict[str, _Lists]:
    """The kernels in a named list, by symbol, each with its values by key."""
    listed: dict[str, _Lists] = {}
    for node in module.metadata.named(name):
        if node and isinstance(node[0], Global):
            lists = map(module.metadata.operands, node[1:])
            keyed: _Lists = [(n[0], n[1:]) for n in lists if n and isinstance(n[0], str)]
            listed.setdefault(node[0].symbol, keyed)
    return listed
