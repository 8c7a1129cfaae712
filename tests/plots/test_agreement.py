import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

from polyformula import *

mtcars = dataset("mtcars")
wt, mpg = mtcars["wt"], mtcars["mpg"]
noise = np.random.default_rng(1).normal(size=32)


@pytest.mark.parametrize(
    "fit",
    [
        lambda: lm("mpg ~ wt", mtcars),
        lambda: lm("mpg ~ wt", mtcars, subset="am == 1"),
        lambda: lm("mpg ~ wt", mtcars.sort_values("hp")),
        lambda: lm("b ~ a", {"a": wt, "b": mpg}),
        lambda: lm("b ~ a", {"a": wt, "b": 37 - 5 * wt + 3 * noise}),
        lambda: lm("b ~ a", {"a": 3 + noise, "b": 20 - noise}),
        lambda: lm("mpg ~ wt", mtcars.assign(mpg=mpg.where(wt < 5, 60))),
        lambda: lm("mpg ~ wt", mtcars.head(20).assign(wt=wt + 9, mpg=mpg + 0.01)),
    ],
)
@pytest.mark.parametrize("rows", [slice(None), slice(10, None)])
def test_a_fit_of_these_axes_is_drawn_whatever_they_are_called(fit, rows):
    plot(mtcars.iloc[rows].wt, mpg.iloc[rows], ylab="Miles")
    assert_allclose(abline(fit())[0].get_slope(), coef(fit()).iloc[1])


@pytest.mark.parametrize(
    "fit",
    [
        lambda: lm("wt ~ mpg", mtcars),
        lambda: lm("mpg ~ drat", mtcars),
        lambda: lm("qsec ~ wt", mtcars),
        lambda: lm("mpg ~ hp", mtcars.head(20)),
        lambda: lm("mpg ~ wt", mtcars.assign(wt=wt * 0.4536)),
        lambda: lm("b ~ a", {"a": mtcars["drat"], "b": mpg}),
        lambda: lm("b ~ a", {"a": wt, "b": mpg * 1.6}),
        lambda: lm("dist ~ speed", dataset("cars")),
    ],
)
def test_a_fit_of_other_axes_is_refused(fit):
    plot(wt, mpg)
    with pytest.raises(PolyformulaError, match="plot_fit"):
        abline(fit())


def test_added_points_and_jitter_count_as_the_data():
    plot(mtcars["cyl"] + 0.2 * noise, mpg)
    points(mtcars["cyl"], mtcars["qsec"])
    for fit in lm("mpg ~ cyl", mtcars), lm("qsec ~ cyl", mtcars):
        assert_allclose(abline(fit)[0].get_slope(), coef(fit)["cyl"])


def test_an_axis_is_labelled_as_it_was_written():
    ax = plot(np.log(wt), mtcars["mpg"] * 2)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("np.log(wt)", "mtcars$mpg * 2")


@pytest.mark.parametrize("draw", [plot, lines, points, matlines])
def test_vectors_whose_labels_disagree_are_not_paired(draw):
    plot(wt, mpg)
    with pytest.raises(PolyformulaError, match="another order"):
        draw(wt, mpg.sort_values())


def test_a_scatter_of_matplotlib_is_judged_too():
    pyplot.scatter(wt, mpg)
    assert_allclose(abline(lm("mpg ~ wt", mtcars))[0].get_slope(), -5.344, 1e-3)
    with pytest.raises(PolyformulaError, match="y axis shows mpg"):
        abline(lm("log(mpg) ~ wt", mtcars))
