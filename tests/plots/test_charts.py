import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

from polyformula import *
from polyformula import r
from polyformula.reports.report import Report

cars, mtcars, iris = map(dataset, ("cars", "mtcars", "iris"))


def boxes(collection):
    """The left, bottom, right and top of each shape."""
    return np.array([path.get_extents().extents for path in collection.get_paths()])


def test_a_histogram_shows_densities_if_its_cells_are_uneven():
    cells = r.hist([1, 2, 2, 9], breaks=[0, 2, 10])
    assert_allclose(boxes(cells.collections[0]), [[0, 0, 2, 3 / 8], [2, 0, 10, 1 / 32]])
    assert (cells.get_ylabel(), r.hist(cars["dist"]).get_ylabel()) == ("Density", "Frequency")
    assert r.hist([1], main=None).get_title() == ""
    with pytest.raises(PolyformulaError, match="must span"):
        r.hist([1, 20], breaks=[0, 2, 10])


def test_bars_stack_and_their_legend_reads_from_the_top():
    ax = plot([1])
    ax.clear()
    r.barplot(r.rbind(a=[1, 2], b=[3, 4]), col=["red", "blue"], legend=True, ax=ax)
    assert_allclose(boxes(ax.collections[1]), [[0.2, 1, 1.2, 4], [1.4, 2, 2.4, 6]])
    key = ax.get_legend()
    assert [text.get_text() for text in key.get_texts()] == ["b", "a"]
    assert to_hex(key.get_patches()[0].get_facecolor()) == "#0000ff"


def test_a_factor_is_counted_and_as_a_response_shows_its_shares():
    assert_allclose(plot(iris["Species"]), [0.7, 1.9, 3.1])
    manual = boxes(plot("factor(am) ~ factor(cyl)", mtcars).collections[1])
    assert_allclose(manual[:, 2] - manual[:, 0], np.array([11, 7, 14]) / 32)
    assert_allclose(manual[:, 3], [8 / 11, 3 / 7, 2 / 14])
    spikes = plot(r.table(mtcars["cyl"])).collections[0].get_segments()
    assert [spike[1].tolist() for spike in spikes] == [[4, 11], [6, 7], [8, 14]]


def test_each_panel_of_pairs_keeps_the_rows_that_it_can_show():
    air = dataset("airquality")
    axes = np.reshape(plot(air[["Ozone", "Wind", "Temp"]]).axes, (3, 3))
    assert_array_equal(axes[1, 2].collections[0].get_offsets(), air[["Temp", "Wind"]])
    assert len(axes[0, 1].collections[0].get_offsets()) == air["Ozone"].count()
    seen = []
    r.pairs("dist ~ speed", cars, lower_panel=lambda x, y: seen.append(x[0]), upper_panel=None)
    assert seen == [2]


def test_a_report_may_draw_itself():
    class Own(Report):
        render = to_frame = None

        def plot(self, *others, **arguments):
            return others, arguments

        pairs = plot

    assert plot(Own(), 1, col=2) == r.pairs(Own(), 1, col=2) == ((1,), {"col": 2})


def test_a_curve_is_labelled_as_written_and_spans_the_plot_that_it_joins():
    ax = r.curve(lambda x: x + 1)
    assert ax.get_ylabel() == "x + 1"
    assert plot(r.dnorm, -1, 1).x[[0, -1]].tolist() == [-1, 1]
    plot(cars)
    slope = 2
    added = r.curve("slope * x", add=True)
    assert_allclose([added.x[[0, -1]], added.y[[0, -1]]], [[4, 25], [8, 50]])


def test_a_formula_leaves_gaps_and_takes_colours_from_the_data():
    data = pd.DataFrame({"x": [1, 2, 3], "y": [1, np.nan, 0], "g": pd.Categorical([*"bab"])})
    assert np.isnan(plot("y ~ x", data, type="l").lines[0].get_ydata()[1])
    ax = plot("log(y) ~ x", data, col="~ g")
    assert list(map(to_hex, ax.collections[0].get_edgecolors())) == ["#df536b"]
    assert ax.get_legend().get_title().get_text() == "g"


def test_samples_side_by_side_need_not_share_labels():
    assert boxplot(cars["dist"], cars["speed"].sort_values(ascending=False)).n.tolist() == [50, 50]


def test_a_stranger_gets_a_warning_and_a_slip_that_changes_the_picture_an_error():
    with pytest.warns(PolyformulaWarning, match="`color` is not .* Did you mean 'col'"):
        plot(cars, color="red")
    with pytest.raises(PolyformulaError, match="Did you mean 'breaks'"):
        r.hist(cars["dist"], braeks=3)
    with pytest.raises(PolyformulaError, match="Did you mean 'subset'"):
        plot("dist ~ speed", cars, subsets="speed > 9")


@pytest.mark.parametrize(("pch", "width"), [(1, 5.4), (19, 5.4), (20, 3.6)])
def test_symbols_have_the_sizes_of_r(pch, width):
    assert_allclose(plot(cars, pch=pch).collections[0].get_sizes(), width**2)


def test_numbers_follow_the_palette():
    r.palette(["green", "#123456"])
    ax = plot([1, 2, 3], col=[1, 2, 3])
    assert list(map(to_hex, ax.collections[0].get_edgecolors())) == [
        "#00ff00",
        "#123456",
        "#00ff00",
    ]
