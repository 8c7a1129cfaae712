import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polyformula import *

teeth = dataset("ToothGrowth")


@pytest.mark.parametrize("factors", [["dose"], ["supp", "dose"]])
def test_a_box_for_each_cell_with_the_first_factor_fastest(factors):
    ax = boxplot(f"len ~ {' * '.join(factors)}", data=teeth)
    medians = teeth.groupby(factors[::-1], observed=True)["len"].median()
    drawn = np.mean(ax.collections[5].get_segments(), axis=1)
    assert_allclose(drawn, list(enumerate(medians, 1)))
    assert (ax.get_xlabel(), ax.get_ylabel()) == (" : ".join(factors), "len")


def test_an_interaction_plot_leaves_a_gap_for_an_empty_cell():
    a, b, y = ["p", "p", "q", "q", None], ["u", "u", "u", "v", "v"], [1, 2, 4, 8, 16]
    ax = interaction_plot(a, b, y, type="b")
    assert_array_equal(ax.lines[0].get_xydata(), [[1, 1.5], [2, 4]])
    assert_array_equal(ax.lines[1].get_xydata(), [[1, np.nan], [2, 8]])
    assert [line.get_linestyle() for line in ax.lines] == ["--", "-"]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["u", "v"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "mean of y")
    assert interaction_plot(a, b, y, max).lines[0].get_ydata().tolist() == [2, 4]
    with pytest.raises(PolyformulaError, match="one length"):
        interaction_plot(a, b, y[1:])


def test_tukey_intervals_run_from_the_top_down():
    result = TukeyHSD(aov("len ~ supp * factor(dose)", teeth), conf_level=0.9)
    for ax, table in zip(plot(result, las=1).axes, result.values(), strict=True):
        x, y = np.transpose(ax.collections[0].get_segments())
        assert_array_equal(x.T, table[["lwr", "upr"]])
        assert y[0].tolist() == ax.get_yticks().tolist() == list(range(len(table), 0, -1))
        assert [label.get_text() for label in ax.get_yticklabels()] == list(table.index)
        assert ax.get_title() == "90% family-wise confidence level"
