"""Keys that an earlier release accepted still mean what they did."""

import pytest

from abidsl.spec.load import load_spec


@pytest.mark.parametrize(
    ("parent", "body", "allocator"),
    [
        ("nvptx-cuda", "local_memory: {predictable: true}", "least_padding"),
        ("amdhsa-v5", "local_memory: {predictable: false}", "unknown"),
        ("nvptx-cuda", "remove: local_memory.predictable", "least_padding"),
    ],
)
def test_predictable_still_replaces_an_inherited_allocator(write, parent, body, allocator):
    assert load_spec(write("mine.yaml", body, extends=parent)).local_memory.allocator == allocator
