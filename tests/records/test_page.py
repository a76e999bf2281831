"""The reference page says what a record's spec does."""

from tests.tools import ROOT, abidsl


def test_a_page_of_records_alone(tmp_path):
    abidsl("generate", ROOT / "tests" / "records" / "ring.yaml", "--only", "docs", "-o", tmp_path)
    page = (tmp_path / "docs" / "ring.md").read_text()
    for row in (
        "| 16 | `kind` | `ring_kind in u32` |",
        "| 20, bits 0-2 | `priority` | `u32` |",
        "| 24 | `bell` | `anonymous ring_bell` |",
        "| 40 | `write_index` | `volatile u64` |",
        "| 48 | `scratch` | `ring_span[2]` |",
        "| `ring_kind` | `u32` | `compute` 0, `copy` 2 |",
        "It is a union",
    ):
        assert row in page
    assert "Placement" not in page
