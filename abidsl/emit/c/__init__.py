"""C11 that also compiles as C++17."""

from ..backend import Backend, Bind
from . import bind, files

BACKEND = Backend(
    target_files=files.target_files,
    has_sections=True,
    bind=Bind((".h", ".hh", ".hpp", ".hxx", ".cuh"), bind.write, has_table=True),
)
