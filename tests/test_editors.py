"""What an editor sees: real types. typed_use.py has more, for mypy."""

import inspect
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, get_overloads

import pytest

import polyformula
from tests import typed_use

FOLDERS = ("models", "inference", "curves", "interop")
ROOT = Path(__file__).parents[1]
FUNCTIONS = {name: getattr(polyformula, name) for name in polyformula.__all__}


def test_the_functions_of_models_have_typed_parameters():
    for name, function in FUNCTIONS.items():
        if function.__module__.split(".")[1] in FOLDERS:
            parameters = inspect.signature(inspect.unwrap(function)).parameters.values()
            loose = [p.name for p in parameters if p.kind in (1, 3) and p.annotation is Any]
            assert loose in ([], ["object"]), name


def test_no_definition_returns_any():
    for name, function in FUNCTIONS.items():
        for form in get_overloads(function) or [inspect.unwrap(function)]:
            assert form.__annotations__.get("return") is not Any, name


def test_the_declared_types_are_those_of_the_results(monkeypatch):
    def check(value, declared):
        assert isinstance(value, declared)

    monkeypatch.setattr(typed_use, "assert_type", check)
    typed_use.models()
    typed_use.classical_tests()
    typed_use.values()


def test_mypy_sees_no_result_as_any(tmp_path):
    """A decorator can lose a type that the definition has, and only mypy can tell."""
    installed = {each.name.replace("_", "-") for each in distributions()}
    if not ({"mypy", "pandas-stubs"} <= installed and (ROOT / ".mypy_cache").exists()):
        pytest.skip("needs the dev extra, and a run of mypy to fill its cache")
    lines = ["import polyformula", *(f"reveal_type(polyformula.{name})" for name in FUNCTIONS)]
    (program := tmp_path / "revealed.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", program]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    types = re.findall(r'Revealed type is "(.*)"', output)
    assert len(types) == len(FUNCTIONS), output
    is_loose = re.compile(r"(^|\) -> )Any($|\)$|, def )").search
    assert [name for name, seen in zip(FUNCTIONS, types) if is_loose(seen)] == []
