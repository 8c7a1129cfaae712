import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgba_array
from numpy.testing import assert_allclose

from polyformula import *
from polyformula import r

mtcars = dataset("mtcars")
FIT = lm("mpg ~ wt + log(hp) + factor(cyl)", mtcars)


def points(ax):
    return ax.collections[-1].get_offsets().T


def line(ax, gid):
    return next(each for each in ax.lines if each.get_gid() == gid).get_xydata().T


@pytest.mark.parametrize("weights", [None, "gear"])
def test_an_added_variable_plot_has_the_residuals_of_both_on_the_others(weights):
    ax = avPlots(lm("mpg ~ wt + poly(hp, 2, raw = TRUE)", mtcars, weights=weights), "~ wt")
    others = [lm(f"{x} ~ poly(hp, 2)", mtcars, weights=weights) for x in ("wt", "mpg")]
    assert_allclose(points(ax), [residuals(each) for each in others], atol=1e-10)
    assert ax.get_xlabel() == "wt | others"


def test_component_plots_have_the_partial_residuals():
    axes = crPlots(FIT).axes
    assert [ax.get_xlabel() for ax in axes] == ["wt", "log(hp)", "factor(cyl)"]
    assert_allclose(points(axes[1]), [np.log(mtcars["hp"]), residuals(FIT, "partial")["log(hp)"]])


def test_termplot_goes_by_the_column_behind_a_term():
    x, y = line(termplot(FIT, terms=2, se=True), "term")
    assert_allclose(x, np.unique(mtcars["hp"]))
    assert_allclose(y, coef(FIT)["log(hp)"] * (np.log(x) - np.log(mtcars["hp"]).mean()))


def test_residual_plots_leave_out_excluded_rows():
    fit = glm("Ozone ~ Wind", poisson, dataset("airquality"), na_action=na_exclude)
    residualPlots(fit, tests=False)
    expected = fit.linear_predictors, residuals(fit, "pearson").dropna()
    assert_allclose(points(pyplot.gcf().axes[1]), expected)


def test_interactions_get_a_warning():
    with pytest.warns(PolyformulaWarning, match="interactions"):
        crPlots(lm("mpg ~ wt * hp", mtcars))


def test_the_envelope_is_that_of_refitted_simulations():
    set_seed(1)
    assert list(qqPlot(FIT, reps=20)) == sorted(np.argsort(-abs(rstudent(FIT)))[:2] + 1)
    after, band = runif(1), pyplot.gca().collections[0].get_paths()[0].vertices[:, 1]
    set_seed(1)
    refits = [update(FIT, data=mtcars.assign(mpg=y)) for _, y in simulate(FIT, 20).items()]
    expected = np.quantile(np.sort([rstudent(each) for each in refits]), [0.025, 0.975], axis=0)
    assert_allclose(np.unique(band), np.unique(expected))
    assert runif(1) == after


def test_qqplot_counts_missing_rows_in_its_numbers():
    ozone = dataset("airquality")["Ozone"]
    assert qqPlot(ozone).tolist() == ozone.nlargest(2).index.tolist()


@pytest.mark.parametrize("draw", [avPlots, crPlots, qqPlot])
def test_colours_follow_their_rows_past_missing_values(draw):
    air = dataset("airquality")
    fit, used = lm("Ozone ~ Wind", air), air.dropna(subset="Ozone")
    expected = to_rgba_array(np.where(used["Month"] > 6, "red", "blue"))
    for rows in air, used:
        draw(fit, col=np.where(rows["Month"] > 6, "red", "blue"))
        assert_allclose(pyplot.gca().collections[-1].get_edgecolors(), expected)


@pytest.mark.parametrize("draw", [avPlots, crPlots])
def test_one_term_may_be_named_as_the_variable(draw):
    assert draw(FIT, variable="wt").get_xlabel().startswith("wt")


def test_the_ellipse_of_a_fit_that_is_no_lm_has_the_size_of_chi_squared():
    fit = nls("mpg ~ a + b / wt", dataset("mtcars"), start={"a": 1, "b": 10})
    away = r.confidenceEllipse(fit, draw=False).to_numpy()[0] - coef(fit).to_numpy()
    assert_allclose(away @ np.linalg.solve(vcov(fit), away), -2 * np.log(0.05))


def test_the_quantiles_of_two_samples_keep_an_infinite_value():
    found = r.qqplot([4, 2, np.inf, 3, 1], [0.1, 0.7, 0.3], plot_it=False)
    assert (found.x.tolist(), found.y.tolist()) == ([1, 3, np.inf], [0.1, 0.3, 0.7])
