"""A function's result does not depend on the kind of array that holds its arguments."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError, r
from polyformula.calls.function import FUNCTIONS
from polyformula.calls.registry import all_functions
from polyformula.values.printing import printed

pytestmark = pytest.mark.filterwarnings("ignore")

# How NumPy holds each kind, two of pandas' dtypes for it, and its values.
KINDS = [
    (r.as_character, ["str", "string[pyarrow]"], [list("baca"), ["c", "x", None, "b"], ["z"]]),
    (r.as_numeric, ["Float64", "double[pyarrow]"], [[2.5, 1.0, 3.0, 1.0], [3.0, None, -1.0, 2.0]]),
    (r.as_integer, ["Int64", "int32[pyarrow]"], [[2, 1, 3, 1], [3, None, 1, 2]]),
    (r.as_logical, ["boolean", "bool[pyarrow]"], [[True, False] * 2, [False, None, True, True]]),
]
VECTORS = [
    [plain(np.array(x, object)), *(pd.Series(x, dtype=dtype).array for dtype in dtypes)]
    for plain, dtypes, vectors in KINDS
    for x in vectors
]
TEXT, OTHER_TEXT, MASK = VECTORS[0], VECTORS[1], VECTORS[-2]


def shown(function, arguments):
    try:
        return printed(function(*arguments))
    except (PolyformulaError, TypeError):
        return None


@pytest.mark.parametrize("folder", ["numbers", "vectors", "factors", "text", "frames"])
def test_each_form_gives_the_same(folder):
    all_functions()
    pairs, compared = list(itertools.product(VECTORS, VECTORS)), 0
    for name, function in sorted(FUNCTIONS.items()):
        is_here = function.body.__module__.startswith(f"polyformula.functions.{folder}.")
        if not is_here or function.effects or name in ("at", "each"):
            continue
        cases = [(x,) for x in VECTORS] + random.Random(name).sample(pairs, 6)
        for case in [
            *cases,
            (TEXT, OTHER_TEXT),
            (MASK, TEXT, OTHER_TEXT),
            (TEXT, MASK, OTHER_TEXT),
        ]:
            first, *others = (shown(function.call_from_python, x) for x in zip(*case))
            compared += first is not None
            assert first is None or others == [first, first], (name, [x[0] for x in case])
    assert compared > 50


def test_two_columns_of_text_keep_their_own_strings():
    d = pd.DataFrame({"a": ["p", "q", "r"], "b": ["x", "y", "z"]})
    mask = np.array([True, False, False])
    assert list(r.ifelse(mask, d["a"], d["b"])) == ["p", "y", "z"]
    assert list(r.put(d["a"], ~mask, value=d["b"][~mask])) == ["p", "y", "z"]
    assert list(r.put(d, ~mask, "a", value=d["b"][~mask])["a"]) == ["p", "y", "z"]
