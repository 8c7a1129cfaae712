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


def run(case):
    source, filename = "from polyformula import *\n" + case["Python"], f"<{case['name']}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("case", CASES)
def test_case(case, capsys, monkeypatch):
    checks = case.keys() & {"prints", "raises", "warns"} or "assert " in case["Python"]
    assert checks, "the case has not been recorded"
    monkeypatch.chdir(FOLDER)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if "raises" in case:
            with pytest.raises(PolyformulaError, match="(?i)" + case["raises"].strip()):
                run(case)
            return
        run(case)
    if "warns" in case:
        said = [str(w.message) for w in caught if issubclass(w.category, PolyformulaWarning)]
        assert re.search(case["warns"].strip(), "\n".join(said), re.I)
    printed = capsys.readouterr().out
    if "prints" in case and not same_print(printed, case["prints"]):
        assert printed == case["prints"]
