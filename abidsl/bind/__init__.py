"""Code for particular kernels: a C struct or a Python packer for each."""

from collections.abc import Sequence

from ..backends.cpp.files import render as render_c
from ..backends.python.files import render
from ..runtime import Kernel
from .c import Header
from .python import Packers


def c_header(kernels: Sequence[Kernel], banner: str) -> str:
    context = {"header": Header(kernels), "banner": banner, "title": _title}
    return render_c("bind/header.h.j2", context)


def python_module(kernels: Sequence[Kernel], banner: str) -> str:
    context = {"packers": Packers(kernels), "banner": banner, "title": _title}
    return render("bind/module.py.j2", context)


def _title(kernel: Kernel) -> str:
    return f"Kernel {kernel.name}, on {kernel.cpu}." if kernel.cpu else f"Kernel {kernel.name}."
