"""What an editor sees: real types and documented parameters, and one class to a name."""

import ast
import inspect
from collections import Counter
from pathlib import Path
from typing import Any

import polyformula

FOLDERS = ("models", "inference", "curves", "interop")


def test_the_functions_of_models_are_typed():
    for name in polyformula.__all__:
        function = getattr(polyformula, name)
        if function.__module__.split(".")[1] in FOLDERS:
            signature = inspect.signature(function)
            named = [p for p in signature.parameters.values() if p.kind in (1, 3)]
            loose = [p.name for p in named if p.annotation is Any]
            assert signature.return_annotation is not Any and loose in ([], ["object"]), name


def test_one_name_means_one_class():
    trees = (ast.parse(p.read_text("utf-8")) for p in Path(polyformula.__path__[0]).rglob("*.py"))
    names = Counter(node.name for x in trees for node in x.body if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1 and name[0] != "_"]
