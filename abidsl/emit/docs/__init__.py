"""Reference pages in Markdown."""

from ..backend import Backend, Overview
from . import files

BACKEND = Backend(
    target_files=files.target_files,
    is_default=True,
    overview=Overview("README.md", files.summary, files.comparison),
)
