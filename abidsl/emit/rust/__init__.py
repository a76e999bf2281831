"""Rust without `std`, `unsafe` or dependencies."""

from ..backend import Backend, Bind
from . import bind, files

BACKEND = Backend(
    target_files=files.target_files,
    has_sections=True,
    bind=Bind((".rs",), bind.write),
)
