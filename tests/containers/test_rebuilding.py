"""A library that changes while a program has it loaded."""

import mmap
import os
import pickle

import pytest

import abidsl
from abidsl import Error
from tests.binary.compilers import cubin, ptx
from tests.containers.builds import fat_binary

PADDING = bytes(17 << 20)
"""A smaller file is read at once."""


def library(bits):
    sources = (ptx(f".visible .entry {name}(.param .u{bits} a) {{ ret; }}") for name in "kj")
    return PADDING.join(fat_binary(("elf", 80, cubin(source))) for source in sources)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lib.so").write_bytes(library(32))
    return tmp_path / "lib.so"


def overwrite_with_the_old_time(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        with path.open("r+b") as file:
            file.write(library(16))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize(
    "rebuild", [lambda path: os.truncate(path, 0), overwrite_with_the_old_time]
)
def test_rewriting_it_in_place_is_an_error(path, rebuild):
    module = abidsl.load(path)
    rebuild(path)
    with pytest.raises(Error, match=r"lib\.so: .*the file has changed since it was opened"):
        module["k"]


def test_a_linker_that_replaces_it_changes_nothing(path):
    module = abidsl.load(path)
    path.unlink()
    path.write_bytes(library(64))
    assert [kernel.size for kernel in module.values()] == [4, 4]
    assert pickle.loads(pickle.dumps(module["k"])).size == 4


def test_a_callers_own_mapping_is_not_kept(path):
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        module = abidsl.load(mapped)
        mapped[:4096] = bytes(4096)
    assert module["k"].size == 4
