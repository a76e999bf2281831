"""Python 3.11: a package with one module for each target."""

from ..backend import Backend, Bind
from . import bind, files, names

BACKEND = Backend(
    target_files=files.target_files,
    shared_files=files.shared_files,
    filters=files.FILTERS,
    reserves_package=names.reserves_package,
    is_default=True,
    extras=("llvm",),
    has_sections=True,
    can_be_flat=False,
    bind=Bind((".py",), bind.write),
)
