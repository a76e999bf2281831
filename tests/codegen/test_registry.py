"""Every back end has the same shape."""

import pytest

from abidsl.emit.registry import BACKENDS
from abidsl.system.locations import PACKAGE


def test_every_folder_is_registered():
    folders = {file.parent.name for file in PACKAGE.glob("emit/*/files.py")}
    assert folders == BACKENDS.keys()


@pytest.mark.parametrize("name", sorted(BACKENDS.keys() - {"docs"}))
def test_a_language_has_the_usual_files(name):
    stems = {file.stem for file in (PACKAGE / "emit" / name).glob("*.py")}
    assert {"names", "literals", "printer", "structs", "files"} <= stems
