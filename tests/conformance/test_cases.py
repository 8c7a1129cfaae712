"""Every case in cases/ prints what R printed, or raises or warns as it says."""

import linecache
import re
import warnings
from pathlib import Path

import pytest

from polyformula import PolyformulaError, PolyformulaWarning
from tests.conformance.casefile import read_cases, same_print

FOLDER = Path(__file__).with_name("cases")
CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(FOLDER.glob("*.txt"))
    for case in read_cases(path)
]
# Only these may be off in a last digit. Most print a rounding tie, which the BLAS decides.
LAST_DIGIT = {
    "t.test of vectors",
    "coeftest with options",
    "summary_lm and a term of TukeyHSD, warpbreaks",
    "logical_character: mpg ~ I(hp > 100 & wt < 3.5)",
    "marginality: len ~ supp + supp:dose",
    "nesting: len ~ supp/dose - 1",
    "power: yield ~ block + (N + P + K)^2 - P:K",
    "aov with an aliased term",
    "steps of aov and glm",
    "an aov table split into trends",
    "aov with excluded rows, to the digits that R's quantile has",
    "exponential curve",  # R's search stops sooner
}


def run(case):
    source, filename = "from polyformula import *\n" + case["Python"], f"<{case['name']}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("case", CASES)
def test_case(case, capsys, monkeypatch):
    checks = case.keys() & {"prints", "raises", "warns"} or "assert " in case["Python"]
    assert checks, "the case has not been recorded"
    monkeypatch.chdir(FOLDER)
    expected = case.get("warns", "").strip()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if "raises" in case:
            with pytest.raises(PolyformulaError, match="(?i)" + case["raises"].strip()):
                run(case)
        else:
            run(case)
    assert caught or not expected, f"there was no warning of: {expected}"
    for warning in caught:
        is_ours = issubclass(warning.category, PolyformulaWarning)
        is_expected = is_ours and expected and re.search(expected, str(warning.message), re.I)
        assert is_expected, f"unexpected {warning.category.__name__}: {warning.message}"
    printed = capsys.readouterr().out
    if "prints" in case and not (
        case["name"] in LAST_DIGIT and same_print(printed, case["prints"])
    ):
        assert printed == case["prints"]
