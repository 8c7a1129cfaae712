"""The manual shows what its examples print, has no broken link, and names every function."""

import re

import pytest

import polyformula
from polyformula.functions.table import FUNCTIONS
from tests.conformance.casefile import same_print
from tests.tools.manual import ROOT, pages, rendered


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
    table = (ROOT / "docs/from-r.md").read_text(encoding="utf-8")
    for name in polyformula.__all__:
        assert re.search(rf"\b{name}\b", table), name
        assert ">>>" in getattr(polyformula, name).__doc__, name


def test_every_formula_function_is_documented():
    page = (ROOT / "docs/formulas.md").read_text(encoding="utf-8").replace("\\|", "|")
    assert [name for name in FUNCTIONS if f"`{name}`" not in page] == []
