"""Every back end has the same shape."""

from dataclasses import replace

import pytest

from abidsl.emit.registry import BACKENDS
from abidsl.runtime import Error
from abidsl.spec import conditions
from abidsl.spec.conditions import Key
from abidsl.system.locations import PACKAGE

GENERATORS = [name for name, backend in BACKENDS.items() if backend.target_files]


def test_every_folder_is_registered():
    folders = {file.parent.name for file in PACKAGE.glob("emit/*/__init__.py")}
    assert folders == BACKENDS.keys()


@pytest.mark.parametrize("name", GENERATORS)
def test_it_has_the_usual_files(name):
    stems = {file.stem for file in (PACKAGE / "emit" / name).glob("*.py")}
    assert {"names", "literals", "conditions", "files"} <= stems


@pytest.mark.parametrize("name", GENERATORS)
def test_it_has_a_row_for_every_condition(name):
    assert set(BACKENDS[name].dialect.rows) == set(Key)


def test_a_missing_row_is_an_error():
    dialect = replace(BACKENDS["python"].dialect, rows={})
    with pytest.raises(Error, match="the Python back end has no row for the test `image`"):
        dialect.line(conditions.Test(Key.IMAGE))
