"""The manual shows what its examples print, has no broken link, and names every function."""

import re

import pytest

import polyformula
from polyformula.calls.registry import find_function
from tests.conformance.casefile import same_print
from tests.tools.manual import ROOT, pages, rendered, stub


@pytest.mark.filterwarnings("error::polyformula.PolyformulaWarning")
@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_page(page):
    stored, today = page.read_text(encoding="utf-8"), rendered(page)
    if not same_print(today, stored):
        assert today == stored, "run: python -m tests.tools.manual"
    prose = re.sub(r"```.*?```|`.*?`", "", stored, flags=re.S)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_every_public_name_is_documented():
    for name in polyformula.__all__:
        assert getattr(polyformula, name).__doc__, name


def test_what_is_said_to_be_not_here_is_not():
    section = (ROOT / "docs/from-r.md").read_text("utf-8").split("## Not here")[1].split("\n## ")[0]
    names = re.findall(r"`([\w.]+)", "".join(re.findall(r"^\|(.*?)\|", section, re.M)))
    assert names and not list(filter(find_function, names))


def test_every_function_is_known_to_editors():
    assert (ROOT / "polyformula/r.pyi").read_text() == stub(), "run: python -m tests.tools.manual"
