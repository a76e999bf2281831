"""Rust without `std`, `unsafe` or dependencies."""

from ..backend import Backend

BACKEND = Backend()
