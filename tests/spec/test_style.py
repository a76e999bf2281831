"""Reading a style file."""

import pytest

from abidsl.spec.load import SpecError
from abidsl.spec.style import load_style
from tests.tools import CASES


def test_a_style_is_read_however_it_was_saved(tmp_path):
    saved = tmp_path / "style.yaml"
    text = (CASES / "55_style.yaml").read_bytes()
    saved.write_bytes(b"\xef\xbb\xbf\r\n" + text.replace(b"\n", b"\r\n"))
    style = load_style(saved)
    assert style.banner == "SPDX-License-Identifier: MIT"
    assert style.namespace == ("acme", "driver")
    assert style.names["constant"] == "RING_{UPPER}"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("baner: x", "1:1: error[unknown-key]: unknown key 'baner'; did you mean 'banner'?"),
        ("names:\n  types: '{snake}'", "2:3: error[unknown-key]: unknown key 'types'"),
        ("names:\n  type: fixed", "2:9: error[bad-value]: `type` must be an identifier that holds"),
        ("names:\n  type: '{Snake}'", "2:9: error[bad-value]"),
        ("names:\n  type: '{snake.x}'", "2:9: error[bad-value]"),
        ("names:\n  type: '2{snake}'", "2:9: error[bad-value]"),
        ("names:\n  type: {snake}", "if it is meant as text, put it in quotes"),
        ("names:\n  type: {snake}_t", "quotes"),
        ("namespace: a.b", "1:12: error[bad-value]: `namespace` must be names joined by ::"),
        ("- banner", "1:1: error[wrong-type]: a style is a mapping"),
        ("abidsl: 1\nname: x", "is this a spec?"),
        ("", "the file is empty"),
    ],
)
def test_a_fault_is_reported_where_it_stands(tmp_path, text, error):
    (tmp_path / "style.yaml").write_text(text)
    with pytest.raises(SpecError) as raised:
        load_style(tmp_path / "style.yaml")
    assert error in str(raised.value)
