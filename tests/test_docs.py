"""The manual is true: its programs run, and its links lead somewhere."""

import re

import pytest

from tests import tools
from tests.manual import BLOCK, missing_line, run_page

PAGES = [tools.ROOT / "README.md", *sorted((tools.ROOT / "docs").glob("*.md"))]


def test_shown_lines_must_come_in_order():
    assert missing_line("a\n...\nc...\n", "a\nb\ncd\n") is None
    assert missing_line("b\na\n", "a\nb\n") == "a"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_true(page, tmp_path):
    run_page(page, tools.ROOT / "examples", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def prose(path):
        return BLOCK.sub("", path.read_text(encoding="utf-8"))

    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], link


def test_the_readme_lists_every_page_and_quotes_real_code():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    for path, excerpt in re.findall(r"^```\w+\n(?:#|//) (\S+/\S+)\n(.*?)^```", readme, re.M | re.S):
        source = " ".join((tools.ROOT / path).read_text(encoding="utf-8").split())
        assert " ".join(excerpt.split()) in source


def test_the_readmes_picture_is_current():
    drawn = tools.abidsl("layout", tools.ROOT / "examples/saxpy.ll", "--svg", "-").stdout
    assert (tools.ROOT / "docs/saxpy.svg").read_text(encoding="utf-8") == drawn
