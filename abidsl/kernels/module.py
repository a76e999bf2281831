"""The kernels of one file."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..runtime import Error, Kernel
from ..runtime.model.errors import did_you_mean, listed
from .deferred import Deferred
from .names import NoSuchKernel, demangle, find, named, select
from .variable import Variable


@dataclass(frozen=True, eq=False)
class Module(Mapping[str, Kernel]):
    """Kernels by name. Asking for a refused one raises the reason."""

    target: str
    kernels: Mapping[str, Kernel]
    errors: Mapping[str, str] = field(default_factory=dict)
    """Why each refused kernel was refused."""
    warnings: tuple[str, ...] = ()
    annotated: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The annotations of its variables, textures and samplers."""
    variables: tuple[Variable, ...] = ()
    lists_variables: bool = True
    """False where the input does not tell which variables it has."""
    host: str | None = None
    """What it was compiled to run beside, such as `aarch64-linux`, if the file tells."""

    @property
    def names(self) -> Collection[str]:
        """Every kernel's mangled name, refused or not. Asking builds none of them."""
        if isinstance(self.kernels, Deferred):
            return self.kernels.builders.keys()
        return dict.fromkeys((*self.kernels, *self.errors)).keys()

    def __getitem__(self, name: str) -> Kernel:
        """By its mangled name, its demangled one, or a short one such as `fill<float>`."""
        found = name if name in self.kernels else find(str(name), self.names)
        if found in self.kernels:
            return self.kernels[found]
        raise NoSuchKernel(f"kernel '{name}': {self.errors[found]}")

    def variable(self, name: str) -> Variable:
        """A variable in constant or global memory, by its symbol or its name in the source."""
        symbols = dict.fromkeys(variable.name for variable in self.variables)
        fitting = [name] if name in symbols else [s for s in symbols if demangle(s) == name]
        fitting = fitting or [s for s in symbols if demangle(s).endswith(f"::{name}")]
        found = [variable for variable in self.variables if variable.name in fitting]
        if not found:
            known = [demangle(symbol) for symbol in symbols]
            hint = did_you_mean(str(name), known) or f"; it has {listed(known) or 'none'}"
            raise Error(f"the module has no variable '{name}'{hint}")
        if len(fitting) > 1:
            raise Error(f"variable '{name}' could be any of {listed(fitting)}")
        if len(found) > 1:
            raise Error(f"variable '{name}' differs between modules; choose with --module")
        return found[0]

    def built(self) -> "Module":
        """The same module with every kernel built, so that it no longer needs its file."""
        return self._with(self.names)

    def only(self, name: str, *more: str) -> "Module":
        """Just these kernels, and no variables. A name may be a pattern such as `fill*`."""
        names = self.names
        chosen = [found for asked in (name, *more) for found in select(asked, names)]
        return replace(self._with(chosen), variables=(), lists_variables=False)

    def _with(self, names: Collection[str]) -> "Module":
        kernels = {name: self.kernels[name] for name in names if name in self.kernels}
        errors = {name: self.errors[name] for name in names if name not in kernels}
        # A warning that belongs to a kernel goes with it.
        built = () if isinstance(self.kernels, Deferred) else self.kernels.values()
        owned = {line for kernel in built for line in kernel.warnings}
        owned -= {line for kernel in kernels.values() for line in kernel.warnings}
        general = (line for line in self.warnings if line not in owned)
        lines = (*general, *(line for kernel in kernels.values() for line in kernel.warnings))
        return replace(self, kernels=kernels, errors=errors, warnings=tuple(dict.fromkeys(lines)))

    def __contains__(self, name: object) -> bool:
        if name in self.kernels or not isinstance(name, str):
            return name in self.kernels
        found = named(name, self.names)
        return len(found) == 1 and found[0] in self.kernels

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    def __len__(self) -> int:
        return len(self.kernels)
