from random import Random

import pytest

from tests.spec.mutations import is_accepted, mutated_text, mutated_tree


@pytest.mark.parametrize("mutate", [mutated_tree, mutated_text])
def test_a_damaged_spec_is_refused_with_a_place_or_else_works(tmp_path, mutate):
    path = tmp_path / "damaged.yaml"
    outcomes = set()
    for seed in range(30):
        path.write_bytes(mutate(Random(seed)))
        outcomes.add(is_accepted(path))
    assert outcomes == {True, False}
