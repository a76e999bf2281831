"""Rust without `std`, `unsafe` or dependencies."""

from ..backend import Backend, Bind
from . import bind, conditions, files, names

BACKEND = Backend(
    target_files=files.target_files,
    dialect=conditions.dialect(names.Names(), {}),
    bind=Bind((".rs",), bind.write),
)
