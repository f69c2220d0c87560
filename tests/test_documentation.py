"""Checks the documentation's links, and its list of public names."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pyromark
import pytest

import ngram_ls

PROJECT_ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [*PROJECT_ROOT.glob("*.md"), PROJECT_ROOT / "models/README.md", *(PROJECT_ROOT / "docs").rglob("*.md")],
)


@cache
def render_page(page):
    return pyromark.html(page.read_text("utf-8"), options=pyromark.Options.ENABLE_TABLES)


def list_anchors(page):
    """Return the anchors that GitHub derives from the headings of `page`."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", render_page(page))
    return [re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def is_link_broken(page, link):
    url = urlsplit(link)
    if url.scheme:
        return False
    target = page.parent / url.path if url.path else page
    return not target.exists() or (bool(url.fragment) and url.fragment not in list_anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT_ROOT).as_posix())
def test_relative_links_and_anchors_resolve(page):
    links = re.findall(r'<(?:a|img)\b[^>]*? (?:href|src)="(.*?)"', render_page(page))
    assert [link for link in links if is_link_broken(page, link)] == []


def test_a_missing_file_or_anchor_is_a_broken_link():
    page = PROJECT_ROOT / "docs/settings.md"
    links = ["#word-lists", "../README.md", "#no-such-heading", "no-such-page.md", "privacy.md#word-lists"]
    assert [is_link_broken(page, link) for link in links] == [False, False, True, True, True]


def read_public_names(kind):
    page = (PROJECT_ROOT / "docs/development/public-names.md").read_text("utf-8")
    [row] = re.findall(rf"^\| {re.escape(kind)} \|(.*?)\|", page, re.MULTILINE)
    return re.findall(r"`(.*?)`", row)


def test_the_public_imports_are_those_of_the_package():
    assert read_public_names("Imports from `ngram_ls`") == ngram_ls.__all__


def test_the_public_attributes_exist(home):
    text = ngram_ls.Text.of("We saw the river.")
    for instance in (ngram_ls.Engine(None), ngram_ls.LanguageModel.train(text), text):
        names = read_public_names(f"`{type(instance).__name__}`")
        assert [name for name in names if not hasattr(instance, name)] == []
