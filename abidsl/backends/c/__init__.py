"""C11 that also compiles as C++17."""

from ..backend import Backend, Bind
from . import bind

BACKEND = Backend(bind=Bind((".h", ".hh", ".hpp", ".hxx", ".cuh"), bind.write, has_table=True))
