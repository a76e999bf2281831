"""Packing by name gives the bytes that g++ gives for the same initialiser."""

from functools import cache

import pytest

from abidsl import Launch
from tests.source_types.builds import built, load
from tests.source_types.random_structs import holds, sample

KERNELS = 40

cached_sample = cache(sample)


def compare(seed, build, *flags):
    source, values, host_bytes = cached_sample(seed, KERNELS, build.startswith("nvcc"))
    module = load(built(source, build, "-w", *flags))
    for number, (value, expected) in enumerate(zip(values, host_bytes, strict=True)):
        kernel = module[f"k{number}"].typed()
        waived = {a.name: None for a in kernel.arguments if a.source == "supplied"}
        data = kernel.pack(after=-2, value=value, before=1, launch=Launch(1, 1, supplied=waived))
        slot = kernel.explicit[1]
        assert data[slot.offset : slot.offset + slot.size].hex() == expected.hex(), (number, value)
        assert holds(kernel.unpack(data), {"before": 1, "value": value, "after": -2}), number


@pytest.mark.parametrize(
    "build", ["nvcc", "cuda-cubin", "cuda-ir-19", "hip-object", "hip-ir", "hip-ir-14"]
)
def test_packing_by_name_matches_the_host_compiler(build):
    compare(1, build)
