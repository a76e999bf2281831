"""Each file in invalid/ has, under a line at fault, a comment with the column and the error."""

import re
from pathlib import Path

import pytest

from abidsl.spec.load import SpecError, load_specs

INVALID = sorted(Path(__file__).with_name("invalid").glob("*.yaml"))


def expected_errors(path):
    at_fault = 0
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if found := re.fullmatch(r" *# \^(\d+) (error.*)", line):
            yield f"{path}:{at_fault}:{found[1]}: {found[2]}"
        else:
            at_fault = number


def without_line_numbers(errors):
    """Of shipped specs, which are free to move their lines."""
    return [re.sub(r"\.yaml:\d+\)$", ".yaml)", error) for error in errors]


@pytest.mark.parametrize("path", INVALID, ids=lambda path: path.stem)
def test_gives_exactly_the_errors_beside_its_lines(path):
    with pytest.raises(SpecError) as raised:
        load_specs([path])
    errors = [f"{d.at}: error[{d.code}]: {d.message}" for d in raised.value.diagnostics]
    assert without_line_numbers(errors) == without_line_numbers(expected_errors(path))
