from pathlib import Path

import pytest
import yaml

from abidsl.spec import parse
from abidsl.spec.diagnostics import MAX_ERRORS, Report
from abidsl.spec.load import load_spec
from abidsl.system.locations import SPECS


# YAML 1.2.2, section 10.3.2.
@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("0x160", 352), ("0o17", 15), ("010", 10), ("-1", -1), ("1e3", 1000.0), ("~", None)],
        *[("TRUE", True), ("false", False), ("'1'", "1"), ('"null"', "null"), ("", None)],
        *[(text, text) for text in ("32:32", "on", "no", "y", "1_000", "0b1", "2016-07-01", "=")],
    ],
)
def test_scalars_are_those_of_yaml_1_2(tmp_path, text, value):
    (tmp_path / "a").write_text(f"key: {text}\n")
    found = parse.parse_file(tmp_path / "a", Report()).plain()["key"]
    assert (type(found), found) == (type(value), value)


def test_pyyaml_without_libyaml_gives_the_same_nodes(monkeypatch):
    fast = parse.parse_file(SPECS / "intel-vc.yaml", Report())
    monkeypatch.setattr(parse, "_Parser", yaml.BaseLoader)
    assert parse.parse_file(SPECS / "intel-vc.yaml", Report()) == fast


def test_bom_and_crlf_read_like_a_clean_file(tmp_path):
    clean = SPECS / "clover-r600-2016.yaml"
    saved = tmp_path / "My Specs" / "CLOVER.YML"
    saved.parent.mkdir()
    saved.write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n"))
    spec, original = load_spec(saved), load_spec(clean)
    assert (spec, spec.doc, spec.at.line) == (original, original.doc, original.at.line)


def test_doc_holds_any_text(write):
    path = write("a.yaml", extends="spir", doc=r'"données */ \"\"\" {{ x }} \e \U0001F600 \\"')
    assert load_spec(path).doc == 'données */ """ {{ x }} \x1b \U0001f600 \\'


def aliases(levels, first):
    lines = [f"a{n}: &a{n} [{f'*a{n - 1}, ' * 10}]\n" for n in range(1, levels)]
    return f"a0: &a0 {first}\n{''.join(lines)}".encode()


TOWER = "".join(f"a{n}: &a{n} [[[*a{n - 1}]]]\n" for n in range(1, 99))
REFUSED = {
    "empty": (b"# nothing\n", "1:1", "no-spec"),
    "list": (b"- abidsl\n", "1:1", "no-spec"),
    "latin-1": (b"\xef\xbb\xbfabidsl: 1\ndoc: caf\xe9\n", "2:9", "encoding"),
    "utf-16": ("abidsl: 1\n".encode("utf-16"), "1:1", "encoding"),
    "nul": (b"abidsl: 1\ndoc: a\0\n", "2:7", "encoding"),
    "escaped nul": (b'{abidsl: 1, name: a, abstract: true, doc: "\\0"}', "1:43", "encoding"),
    "surrogate": (b'abidsl: 1\ndoc: "\\ud800"\n', "2:9", "syntax"),
    "list as a key": (b"abidsl: 1\n[a]: b\n", "2:1", "unsupported-yaml"),
    "alias of itself": (b"abidsl: &a [*a]\n", "1:13", "syntax"),
    "large": (b"#" * (parse.MAX_FILE_BYTES + 1), "1:1", "limit"),
    "deep": (b"[\n" * 500_000, "42:1", "limit"),
    "deep by aliases": (f"a0: &a0 x\n{TOWER}".encode(), "15:14", "limit"),
    "many values by aliases": (aliases(30, "x"), "6:45", "limit"),
    "much text by aliases": (aliases(3, "x" * 100_000), "3:10", "limit"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refuses(tmp_path, errors, case):
    data, place, code = REFUSED[case]
    (tmp_path / "a.yaml").write_bytes(data)
    (error,) = errors(tmp_path / "a.yaml")
    assert (f"{error.at.line}:{error.at.column}", error.code) == (place, code)


def test_refuses_deep_nesting_on_one_line(write, errors):
    assert [error.code for error in errors(write("a.yaml", doc="[" * 500_000))] == ["limit"]


def test_the_deepest_condition_that_parses_also_loads(write):
    depth = parse.MAX_NESTING - 4
    when = "{not: " * depth + "{bits: 3}" + "}" * depth
    rule = f"[{{name: deep, before: pipe, when: {when}, then: {{kind: value}}}}]"
    assert load_spec(write("a.yaml", extends="spir", arguments=rule)).arguments[0].name == "deep"


def test_stops_at_the_limit_of_errors(write, errors):
    found = errors(write("a.yaml", "".join(f"key{n}: 1\n" for n in range(2 * MAX_ERRORS))))
    assert (len(found), found[-1].code) == (MAX_ERRORS + 1, "limit")


def test_an_error_shows_its_line_with_a_caret(write, errors):
    (error,) = errors(write("sub/a.yaml", extends="spir", evidence="Source"))
    assert str(error) == (
        f"{Path('sub/a.yaml')}:4:11: error[bad-value]: `evidence` cannot be 'Source'; "
        "did you mean 'source'?\n"
        "    4 | evidence: Source\n"
        "      |           ^"
    )


def test_a_long_line_is_cut_round_the_caret(write, errors):
    detect = f"{{doc: {'x' * 5000}, priority: high, source: {'y' * 5000}}}"
    (error,) = errors(write("a.yaml", extends="spir", detect=detect))
    _, line, caret = str(error).split("\n")
    assert len(line) < 150
    assert line[caret.index("^") :].startswith("high")
