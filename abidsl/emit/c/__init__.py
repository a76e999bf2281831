"""C11 that also compiles as C++17."""

from ..backend import Backend, Bind
from . import bind, conditions, files, names

BACKEND = Backend(
    target_files=files.target_files,
    dialect=conditions.dialect(names.Names("", ""), {}),
    bind=Bind((".h", ".hh", ".hpp", ".hxx", ".cuh"), bind.write, has_table=True),
)
