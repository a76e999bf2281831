from pathlib import Path

import pytest

from tests.tools import missing, require, run


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    include = Path(require("ptxas")).resolve().parent.parent / "include"
    if not (include / "cuda.h").exists():
        missing("cuda.h")
    library = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    source = Path(__file__).with_name("stand_in.c")
    run("gcc", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{include}", source, "-o", library)
    return library
