"""Reference pages in Markdown."""

from ..backend import Backend, Overview
from . import conditions, files

BACKEND = Backend(
    target_files=files.target_files,
    dialect=conditions.DIALECT,
    is_default=True,
    overview=Overview("README.md", files.summary, files.comparison),
)
