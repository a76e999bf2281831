"""Rust without `std`, `unsafe` or dependencies."""

from ..backend import Backend, Bind
from . import bind

BACKEND = Backend(bind=Bind((".rs",), bind.write))
