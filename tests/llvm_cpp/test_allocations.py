from benchmarks.cpp_header import allocations
from tests.tools import require


def test_the_plain_layout_allocates_nothing():
    assert allocations(require("g++")) == (0, 1)
