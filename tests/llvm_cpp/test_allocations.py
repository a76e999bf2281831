from benchmarks.cpp_header import allocations
from tests import everything
from tests.tools import require


def test_the_plain_layout_allocates_nothing():
    everything.folder()
    assert allocations(require("g++")) == (0, 1)
