import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]


def prose(page):
    """The page without its fenced code, where `#` begins a comment and not a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives the headings: "A run's tokeniser" -> "a-runs-tokeniser"."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    links = re.findall(r"\]\(([^)\s]+)\)", prose(page))
    return [link for link in links if not re.match(r"[a-z]+:", link)]


def broken_links(page):
    broken = []
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_page_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A run's `tag`\n```sh\n# comment\n```\n"
        "[a](#a-runs-tag) [b](page.md#a-runs-tag) [c](https://example.org)\n"
        "[d](absent.md) [e](page.md#absent) [f](#comment)\n",
        "utf-8",
    )
    assert broken_links(page) == ["absent.md", "page.md#absent", "#comment"]


def test_the_readme_links_to_every_page():
    links = relative_links(ROOT / "README.md")
    assert [page.name for page in DOCS if f"docs/{page.name}" not in links] == []
