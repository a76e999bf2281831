"""Where the shipped specs, templates and generated code are, in a wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent

SPECS = _DATA / "specs"
TEMPLATES = _DATA / "templates"
GENERATED_PYTHON = _DATA / "generated" / "python" / "gpuabi"
MANIFEST = _DATA / "generated" / ".abidsl-manifest.json"
