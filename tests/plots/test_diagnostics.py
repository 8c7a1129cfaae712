import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

from polyformula import *

mtcars, trees = dataset("mtcars"), dataset("trees")
FITS = {
    "plain": lambda: lm("mpg ~ wt + hp", mtcars),
    "weighted": lambda: lm("mpg ~ wt", mtcars, weights="cyl - 4"),
    "excluded": lambda: lm(
        "Ozone ~ Wind + I(2 * Wind)", dataset("airquality").head(40), na_action=na_exclude
    ),
    "offset": lambda: lm("Volume ~ Girth + offset(Height / 3)", trees),
    "logistic": lambda: glm("am ~ wt", binomial, mtcars),
    "gamma": lambda: glm("Volume ~ log(Girth)", Gamma("log"), trees, weights="Height"),
}


def line(ax, gid):
    return next(each for each in ax.lines if each.get_gid() == gid).get_xydata().T


def row_labels(ax):
    return {text.get_text() for text in ax.texts if text.get_gid() != "contour"}


def assert_same_points(found, expected):
    def in_order(points):
        points = np.array(points, float)
        points = points[:, ~np.isnan(points).any(axis=0)]
        return points[:, np.lexsort(points.round(6))]

    assert_allclose(in_order(found), in_order([expected["x"], expected["y"]]), 1e-6, 1e-8)


@pytest.mark.parametrize("name", FITS)
def test_six_panels_have_the_points_lines_and_labels_of_r(name, recorded):
    axes = plot(FITS[name](), which=range(1, 7)).axes
    for number, (ax, expected) in enumerate(zip(axes, recorded["panels"][name], strict=True), 1):
        marks = ax.collections[0]
        points = [bar[1] for bar in marks.get_segments()] if number == 4 else marks.get_offsets()
        assert_same_points(np.transpose(points), expected["points"])
        assert row_labels(ax) == set(expected["labels"])
        if number == 2:
            (x, y), slope = ax.lines[0].get_xy1(), ax.lines[0].get_slope()
            assert_allclose([y - slope * x, slope], expected["straight"], 1e-6)
        elif number != 4:
            assert_same_points(line(ax, "smooth"), expected["lines"][0])


def test_contours_join_equal_distances_and_equal_residuals():
    leverage, cooks = plot(FITS["plain"](), which=[5, 6], cook_levels=0.2).axes
    hat, residual = line(leverage, "cook 0.2")
    assert_allclose(residual**2 * hat / (1 - hat) / 3, 0.2)
    odds, distance = line(cooks, "residual 1.5")
    assert_allclose(distance, 1.5**2 * odds / 3)


def test_constant_leverage_shows_factor_levels(recorded):
    ax = plot(lm("breaks ~ wool + tension", dataset("warpbreaks")), 5)
    x, y = ax.collections[0].get_offsets().T
    assert_same_points([3 * x - 2, y], recorded["balanced"]["points"])  # R counts cells from 0
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["A", "B"]
    assert row_labels(ax) == set(recorded["balanced"]["labels"])


def test_the_default_panels_go_on_the_axes_given():
    figure, axes = pyplot.subplots(2, 2)
    assert plot(FITS["plain"](), ax=axes, id_n=0, add_smooth=False) is figure
    titles = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    assert [ax.get_title() for ax in axes.flat] == titles
    assert (len(axes[0, 0].lines), row_labels(axes[0, 0])) == (1, set())


def test_labels_for_all_rows_of_the_data_follow_the_rows_that_were_kept():
    ax = plot(FITS["excluded"](), 1, id_n=1, labels_id=[f"day {k}" for k in range(1, 41)])
    assert row_labels(ax) == {"day 30"}


def test_a_row_of_leverage_one_is_named_and_left_out():
    with pytest.warns(PolyformulaWarning, match="Ferrari Dino, Maserati Bora"):
        ax = plot(lm("mpg ~ wt + factor(carb)", mtcars), 5)
    assert len(ax.collections[0].get_offsets()) == 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"which": 7}, "1 to 6"),
        ({"labels_id": ["a"]}, "each of the 32 rows"),
        ({"ax": [1, 2]}, "4 matplotlib Axes"),
        ({"wich": 1}, "Did you mean 'which'"),
        ({"col": "bleu"}, "Did you mean 'blue'"),
    ],
)
def test_bad_arguments_are_named_and_leave_no_figure(arguments, message):
    with pytest.raises(PolyformulaError, match=message):
        plot(FITS["plain"](), **arguments)
    assert not pyplot.get_fignums()


def test_a_nonlinear_fit_has_the_three_panels_that_need_no_leverages():
    fit = nls("mpg ~ a + b / wt", mtcars, start={"a": 1, "b": 10})
    first, second, _ = (ax.collections[0].get_offsets().T for ax in plot(fit).axes)
    assert_allclose(first, [fitted(fit), residuals(fit)])
    assert_allclose(second[1], residuals(fit) / sigma(fit))
    with pytest.raises(PolyformulaError, match="no leverages"):
        plot(fit, 4)
