"""Every back end. Each is the `BACKEND` of the folder that has its name."""

from importlib import import_module

from .backend import Backend

_NAMES = ("python", "cpp", "c", "rust", "docs")

BACKENDS: dict[str, Backend] = {
    name: import_module(f".{name}", __package__).BACKEND for name in _NAMES
}
