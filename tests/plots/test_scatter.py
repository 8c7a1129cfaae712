import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from polyformula import *

cars = dataset("cars")


def coefficients_of(line):
    (x, y), slope = line.get_xy1(), line.get_slope()
    return y - slope * x, slope


def test_each_way_of_giving_points_draws_them_in_a_new_figure():
    settings = dict(matplotlib.rcParams)
    axes = [plot("dist ~ speed", data=cars), plot(cars["speed"], cars["dist"]), plot(cars)]
    assert len({ax.figure for ax in axes}) == 3
    for ax in axes:
        assert_array_equal(ax.collections[0].get_offsets(), cars)
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("speed", "dist")
    assert dict(matplotlib.rcParams) == settings


def test_one_vector_is_drawn_by_index_under_its_name():
    heights = [5, 7]
    ax = plot(heights, type="l", lty="dashed", lwd=2, col="gray40", xlim=(0, 3))
    (line,) = ax.lines
    assert line.get_xydata().tolist() == [[1, 5], [2, 7]]
    assert (line.get_linestyle(), line.get_linewidth()) == ("--", 1.5)
    assert to_hex(line.get_color()) == "#666666"
    assert (ax.get_ylabel(), ax.get_xlim()) == ("heights", (-0.12, 3.12))


def test_colours_stay_with_their_rows_when_some_are_dropped():
    data = {"x": [1, 2, 3, 4], "y": [1, None, 3, 4]}
    ax = plot("y ~ x", data, subset="x < 4", col=["red", "green", "blue", "black"])
    assert list(map(to_hex, ax.collections[0].get_edgecolors())) == ["#ff0000", "#0000ff"]


def test_boxes_have_the_hinges_of_r(recorded):
    ax = plot("decrease ~ treatment", dataset("OrchardSprays").iloc[5:])
    stats, (_, lower, upper, *_, medians, outliers) = recorded["boxes"]["stats"], ax.collections
    assert_array_equal(np.array(lower.get_segments())[:, ::-1, 1].T, stats[:2])
    assert_array_equal(np.array(medians.get_segments())[:, 0, 1], stats[2])
    assert_array_equal(np.array(upper.get_segments())[:, :, 1].T, stats[3:])
    assert_array_equal(outliers.get_offsets()[:, 1], recorded["boxes"]["out"])


def test_a_crowd_is_thinned_but_keeps_each_lone_point():
    x, y = np.random.default_rng(1).normal(size=(2, 200_000))
    x[:3], y[:3] = lone = np.array([[9, -7, 0], [0, 8, -12]])
    points = plot(x, y).collections[0].get_offsets()
    assert len(points) < 15_000
    assert {*map(tuple, lone.T)} <= {*map(tuple, points.tolist())}


def test_abline_draws_on_the_last_plot_and_keeps_its_limits():
    first, second = pyplot.subplots(1, 2)[1]
    plot(cars, ax=first)
    limits, fit = first.get_ylim(), lm("dist ~ speed", cars)
    for given in ([fit], [coef(fit)], coef(fit)):
        assert_allclose(coefficients_of(*abline(*given)), coef(fit))
    abline(1000, 1)
    assert (len(first.lines), len(second.lines), first.get_ylim()) == (4, 0, limits)
    low, high, upright = abline(h=[20, 40], v=10)
    assert (low.get_ydata()[0], high.get_ydata()[0], upright.get_xdata()[0]) == (20, 40, 10)


@pytest.mark.parametrize(("formula", "order"), [("dist ~ 1", 1), ("dist ~ speed - 1", -1)])
def test_abline_of_one_coefficient(formula, order):
    plot(cars)
    fit = lm(formula, cars)
    assert_allclose(coefficients_of(*abline(fit)), [coef(fit).item(), 0][::order], atol=1e-12)


@pytest.mark.parametrize(
    "formula",
    [
        "dist ~ poly(speed, 2)",
        "dist ~ poly(speed, 1)",
        "dist ~ I(speed^2)",
        "log(dist) ~ speed",
        "dist ~ factor(speed > 9)",
        "dist ~ speed + offset(speed)",
    ],
)
def test_abline_refuses_what_is_no_line_on_these_axes(formula):
    plot(cars)
    with pytest.raises(PolyformulaError, match="plot_fit"):
        abline(lm(formula, cars))


def test_abline_follows_transformed_axes_and_times():
    plot("log(dist) ~ log(speed)", cars)
    fit = lm("log(dist) ~ log(speed)", cars)
    assert_allclose(coefficients_of(*abline(fit)), coef(fit))
    data = {"t": pd.date_range("2020-01-01", periods=5, freq="6h"), "y": [1, 2, 3, 4, 5]}
    x, y = plot("y ~ t", data).collections[0].get_offsets().T
    intercept, slope = coefficients_of(*abline(lm("y ~ t", data)))
    assert_allclose(intercept + slope * x, y)


def test_additions_need_a_plot():
    with pytest.raises(PolyformulaError, match="Call plot"):
        abline(h=0)
    ax = Figure().subplots()
    assert lines({"x": [1, 2], "y": [3, 4]}, ax=ax).get_xydata().tolist() == [[1, 3], [2, 4]]
    assert points([1], [2], ax=ax).get_offsets().tolist() == [[1, 2]]
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("name", ["few", "many"])
def test_normal_quantiles_are_those_of_r(name, recorded):
    y = dataset("BOD")["demand"] if name == "few" else dataset("airquality")["Ozone"].head(40)
    expected, sample = recorded["quantiles"][name], y.to_numpy(float, na_value=np.nan)
    pairs = np.column_stack([np.array(expected["x"], float), sample])[~np.isnan(sample)]
    assert_allclose(qqnorm(y).collections[0].get_offsets(), pairs, 1e-7)
    assert_allclose(coefficients_of(qqline(y)), expected["line"], 1e-7)
    assert_allclose(qqnorm(y, datax=True).collections[0].get_offsets(), pairs[:, ::-1], 1e-7)
    assert qqline(y, datax=True).get_slope() == pytest.approx(1 / expected["line"][1])


def test_names_stay_text():
    odd = r"_$\nosuch{$"  # as mathematics, this would fail to draw
    data = pd.DataFrame({odd: [1, 3, 2, 5], "x": [1, 2, 4, 8], "g": [odd, "b"] * 2})
    data.index = [f"{odd}{k}" for k in range(4)]
    response = "`" + odd.replace("\\", "\\\\") + "`"
    fit, (boxes, curves, panel) = lm(f"{response} ~ x + g", data), pyplot.subplots(3)[1]
    plot(f"{response} ~ g", data, main=odd, ax=boxes)
    plot_fit(fit, labels=[odd], ax=curves)
    plot(fit, 1, ax=panel)
    boxes.figure.savefig(io.BytesIO(), format="raw")
    assert boxes.get_ylabel() == curves.get_ylabel() == odd
    assert [text.get_text() for text in curves.get_legend().get_texts()] == [odd, "b", odd]


def test_the_choice_of_degree_shows_both_errors():
    choice = select_degree("dist ~ speed", cars, max_degree=4)
    ax, table = plot(choice), choice.table
    training, held_out, bars, chosen = ax.lines
    assert_array_equal(training.get_xydata().T, [table.index, table["train_mse"]])
    assert_array_equal(held_out.get_ydata(), table["cv_mse"])
    assert_allclose(np.diff(bars.get_ydata())[::3], 2 * table["cv_se"])
    assert chosen.get_xdata()[0] == choice.degree


def test_the_box_cox_interval_ends_where_the_likelihood_has_fallen_enough():
    fit = lm("dist ~ speed", cars)
    profile = boxcox(fit, xlab="Power")
    curve, _, *marks = pyplot.gca().lines
    assert pyplot.gca().get_xlabel() == "Power" and len(plot(profile).lines) == 5
    assert_array_equal(curve.get_xydata().T, [profile.x, profile.y])
    heights = boxcox(fit, [mark.get_xdata()[0] for mark in marks], plotit=False).y
    assert len(pyplot.get_fignums()) == 2
    assert_allclose(2 * (heights[2] - heights[:2]), 3.841, atol=0.03)
