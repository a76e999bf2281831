"""The kernels of one file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from .runtime import Error, Kernel
from .runtime.model.errors import did_you_mean


class _NoSuchKernel(Error, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it.


@dataclass(frozen=True)
class Variable:
    """A global variable that carries annotations."""

    name: str
    annotations: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Module(Mapping[str, Kernel]):
    """Kernels by name. Asking for a refused one raises the reason."""

    target: str
    kernels: Mapping[str, Kernel]
    errors: Mapping[str, str] = field(default_factory=dict)
    """Why each refused kernel was refused."""
    warnings: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()

    def __getitem__(self, name: str) -> Kernel:
        if name in self.kernels:
            return self.kernels[name]
        if name in self.errors:
            raise _NoSuchKernel(f"kernel '{name}': {self.errors[name]}")
        names = [*self.kernels, *self.errors]
        listed = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
        hint = did_you_mean(str(name), names) or (f"; there is {listed}" if names else "")
        raise _NoSuchKernel(f"no kernel is named '{name}'{hint}")

    def built(self) -> "Module":
        """The same module with every kernel built, so that it no longer needs its file."""
        kernels = dict(self.kernels)
        lines = (*self.warnings, *(line for kernel in kernels.values() for line in kernel.warnings))
        warnings = tuple(dict.fromkeys(lines))
        return replace(self, kernels=kernels, errors=dict(self.errors), warnings=warnings)

    def only(self, name: str) -> "Module":
        """The same module with just this kernel, or just its refusal."""
        if name in self.errors:
            return replace(self, kernels={}, errors={name: self.errors[name]})
        return replace(self, kernels={name: self[name]}, errors={})

    def __contains__(self, name: object) -> bool:
        return name in self.kernels

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    def __len__(self) -> int:
        return len(self.kernels)
