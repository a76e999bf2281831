"""C++17: a namespace with one header for each target."""

from ..backend import Backend
from . import files, names

BACKEND = Backend(
    target_files=files.target_files,
    shared_files=files.shared_files,
    filters=files.FILTERS,
    reserves_package=names.reserves_package,
    is_default=True,
    extras=("llvm",),
    has_sections=True,
)
