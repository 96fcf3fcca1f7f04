import re
from pathlib import Path

import pytest

import vectorark

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_api_example_runs():
    names = {}
    exec(block("convert.md", "python"), names)
    assert vectorark.validate_polygons(names["text"]) == []


def test_the_example_of_vectorizing_runs():
    names = {}
    exec(block("vectorize.md", "python"), names)
    assert names["svg"].count("/>") == 1


def test_the_example_of_the_normal_form_is_its_own_normal_form():
    svg = block("formats.md", "xml")
    assert vectorark.to_svg(vectorark.normalise(svg)) == svg


@pytest.mark.parametrize("reason", vectorark.Reason)
def test_every_reason_is_explained(reason):
    assert any(f"`{reason}`" in page.read_text() for page in PAGES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
