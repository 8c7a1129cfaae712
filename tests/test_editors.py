"""What an editor sees: real types. typed_use.py has more, for mypy."""

import inspect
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
