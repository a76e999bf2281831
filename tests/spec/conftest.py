import textwrap
from pathlib import Path

import pytest

from abidsl.spec.load import SpecError, load_specs


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a spec, named after its file unless told, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write(file, body="", **keys):
        path = Path(file)
        head = {"abidsl": 1, "name": path.stem, **keys}
        text = "".join(f"{key}: {value}\n" for key, value in head.items()) + textwrap.dedent(body)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def errors():
    """The diagnostics of a run that must fail."""

    def errors(*paths):
        with pytest.raises(SpecError) as raised:
            load_specs(paths)
        return raised.value.diagnostics

    return errors
