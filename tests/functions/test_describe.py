import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError
from polyformula.functions.statistics.describe import describe


def test_figures_are_reachable_and_unrounded():
    summary = describe([1, 2, 7, None])
    assert (summary["Median"], summary["Mean"], summary["NA's"]) == (2, 10 / 3, 1)
    assert summary.to_frame().iloc[0].tolist() == [1, 1.5, 2, 10 / 3, 4.5, 7, 1]


def test_a_frame_gives_a_row_for_each_column():
    summary = describe({"x": [1.0, 3.0], "g": pd.Categorical(["a", "a"])})
    assert summary["x"]["Mean"] == summary.to_frame().loc["x", "Mean"] == 2
    assert summary["g"]["a"] == summary.to_frame().loc["g", "a"] == 2


def test_tiny_values_beside_a_missing_one_do_not_print_as_zero():
    assert "2.0e-12" in str(describe([1e-12, 3e-12, np.nan]))


def test_an_unknown_figure_suggests_the_nearest():
    with pytest.raises(PolyformulaError, match="Did you mean 'Min.'"):
        describe([1.0])["min"]


@pytest.mark.parametrize("x", [None, object(), [[1], [2]]])
def test_other_things_are_refused(x):
    with pytest.raises(PolyformulaError, match="cannot summarise"):
        describe(x)
