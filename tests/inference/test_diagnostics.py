"""Identities and independent routes, above all where R's own number cannot serve."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize

import polyformula as pf
from polyformula.inference.diagnostics.influence import Influence

FORMULA = "mpg ~ wt + hp"


@pytest.fixture
def cars():
    return pf.dataset("mtcars")


def test_deletion_measures_equal_refits(cars):
    fit = pf.lm(FORMULA, data=cars, weights="carb")
    changes, sigma = pf.dfbeta(fit), Influence(fit).sigma
    for place, row in enumerate(cars.index[:5]):
        without = pf.lm(FORMULA, data=cars.drop(row), weights="carb")
        assert_allclose(changes.loc[row], pf.coef(fit) - pf.coef(without))
        assert_allclose(sigma[place], pf.sigma(without))


def test_zero_weights_and_exclusion_on_a_repeated_index(cars):
    cars = cars.head(10).set_axis(list("aabbccddee"))
    cars["hp"] = cars["hp"].mask(np.arange(10) == 1)
    fit = pf.lm(FORMULA, data=cars, weights="gear > 3 | wt > 3.3", na_action="na.exclude")
    hat = pf.hatvalues(fit)
    assert "".join(hat.index) == "aabccddee"
    assert hat.iloc[1] == 0 and np.isnan(pf.rstudent(fit).iloc[1])
    assert_allclose(hat.sum(), 3)
    assert pf.influence_measures(fit).infmat.index.equals(hat.index)


def test_leverage_of_one_is_found_in_a_large_fit():
    random = np.random.default_rng(1)
    data = {"x": random.normal(size=40_000), "y": random.normal(size=40_000)}
    data["g"] = np.r_[99, random.integers(0, 25, 39_999)]
    influence = Influence(pf.lm("y ~ x + factor(g)", data=data))
    assert influence.hat[0] == 1
    assert np.flatnonzero(np.isnan(influence.cooks)).tolist() == [0]
    assert_allclose(influence.hat.sum(), 27)


@pytest.mark.parametrize(
    "measure",
    [
        pf.rstudent,
        lambda fit: pf.vcovHC(fit).iloc[-1, -1],
        lambda fit: pf.vif(fit)["GVIF"].tolist(),
        lambda fit: [test(fit).p_value for test in (pf.bptest, pf.dwtest, pf.bgtest, pf.resettest)],
    ],
)
def test_raw_powers_of_years_match_orthogonal_ones(measure):
    data = pf.dataset("longley")
    raw = pf.lm("Employed ~ poly(Year, 3, raw=TRUE) + Unemployed", data=data)
    orthogonal = pf.lm("Employed ~ poly(Year, 3) + Unemployed", data=data)
    assert_allclose(measure(raw), measure(orthogonal), rtol=1e-6)


@pytest.mark.parametrize(
    "measure",
    [
        lambda fit: pf.bptest(fit).to_frame()["statistic"],
        lambda fit: pf.bptest(fit, "~ qsec").p_value,
        lambda fit: pf.ncvTest(fit, "~ qsec").p,
        lambda fit: np.diff(pf.boxcox(fit).y),
        lambda fit: pf.vcovHC(fit, "HC4"),
        lambda fit: pf.vcovCL(fit, "~ carb"),
        pf.NeweyWest,
    ],
)
def test_neither_zero_weights_nor_their_scale_matter(cars, measure):
    scaled = pf.lm(FORMULA, data=cars, weights="10 * (carb - 1)")
    dropped = pf.lm(FORMULA, data=cars, weights="carb - 1", subset="carb > 1")
    assert_allclose(measure(scaled), measure(dropped), atol=1e-12)


def test_weighted_boxcox_is_the_likelihood(cars):
    profile = pf.boxcox(pf.lm(FORMULA, data=cars, weights="carb"), [0, 1], plotit=False)
    logged, plain = (pf.lm(f"{y} ~ wt + hp", cars, weights="carb") for y in ("log(mpg)", "mpg"))
    gain = logged.log_likelihood()[0] - np.log(cars["mpg"]).sum() - plain.log_likelihood()[0]
    assert_allclose(profile.y[0] - profile.y[1], gain)


def test_weighted_clustered_hc3_is_the_jackknife(cars):
    fit = pf.lm(FORMULA, data=cars, weights="qsec")
    parts = [pf.lm(FORMULA, data=cars[cars["carb"] != k], weights="qsec") for k in {*cars["carb"]}]
    moves = np.array([pf.coef(part) - pf.coef(fit) for part in parts])
    assert_allclose(pf.vcovCL(fit, "~ carb", type="HC3"), moves.T @ moves)
    assert_allclose(pf.vcovHC(fit, "const"), pf.vcov(fit))


def test_clusters_in_every_form(cars):
    fit = pf.lm(FORMULA, data=cars, subset="qsec > 16")
    expected, kept = pf.vcovCL(fit, "~ cyl + gear"), cars[cars["qsec"] > 16]
    for given in (cars[["cyl", "gear"]], [kept["cyl"], kept["gear"].astype(str)]):
        assert_allclose(pf.vcovCL(fit, given), expected)
    for wrong in ([1, 2, 3], np.ones(32), cars["cyl"].iloc[::-1]):
        with pytest.raises(pf.PolyformulaError, match="cluster"):
            pf.vcovCL(fit, wrong)


def test_bptest_adds_the_intercept_that_a_model_lacks(cars):
    fit = pf.lm("mpg ~ 0 + wt + hp", data=cars)
    squares = pf.lm("e^2 ~ wt + hp", data=cars.assign(e=fit.residuals))
    assert_allclose(pf.bptest(fit).statistic, 32 * pf.summary(squares).r_squared)
    assert pf.bptest(fit).parameter["df"] == 2


def test_residual_tests_match_statsmodels(cars):
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats import diagnostic

    fit = pf.lm(FORMULA, data=cars)
    theirs = OLS(cars["mpg"].to_numpy(), pf.model_matrix(fit).to_numpy()).fit()
    breusch_pagan = diagnostic.het_breuschpagan(theirs.resid, theirs.model.exog)
    assert_allclose(pf.bptest(fit).p_value, breusch_pagan[1])
    assert_allclose(pf.resettest(fit).p_value, diagnostic.linear_reset(theirs, use_f=True).pvalue)


@pytest.mark.parametrize("rows", [5, 95, 300])
def test_exact_durbin_watson_matches_imhof(rows):
    x, y = np.random.default_rng(rows).normal(size=(2, rows))
    test = pf.dwtest("y ~ x", data={"x": x, "y": y}, exact=True)
    design = np.column_stack([np.ones(rows), x])
    steps = np.diff(np.eye(rows) - design @ np.linalg.pinv(design), axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps)[2:] - test.statistic["DW"]

    def imhof(u):
        size = np.exp(-np.log1p((weights * u) ** 2).sum() / 4)
        return np.sin(np.arctan(weights * u).sum() / 2) * size / u

    assert_allclose(test.p_value, 0.5 - integrate.quad(imhof, 0, np.inf)[0] / np.pi, rtol=1e-7)


def test_one_sided_interval_ends_where_the_p_value_is_five_percent(cars):
    def excess(mu):
        return pf.t_test(cars["mpg"], mu=mu, alternative="less").p_value - 0.05

    interval = pf.t_test(cars["mpg"], alternative="less").conf_int
    assert_allclose(interval, [-np.inf, optimize.brentq(excess, 10, 30)])


def test_tidy_columns(cars):
    frame = pf.t_test("mpg ~ am", data=cars).to_frame()
    assert " ".join(frame.columns) == (
        "estimate estimate1 estimate2 statistic p.value parameter conf.low conf.high method "
        "alternative"
    )
    assert_allclose(frame["estimate"], -cars.groupby("am")["mpg"].mean().diff()[1])
    assert list(pf.resettest(FORMULA, data=cars).to_frame())[:3] == ["df1", "df2", "statistic"]


def test_coeftest_matches_a_labelled_matrix_by_name(cars):
    fit = pf.lm(FORMULA, data=cars)
    matrix = pf.vcovHC(fit)
    expected = pf.coeftest(fit, matrix.to_numpy()).to_frame()
    pd.testing.assert_frame_equal(pf.coeftest(fit, matrix.iloc[::-1, ::-1]).to_frame(), expected)


@pytest.mark.parametrize("test", [pf.bptest, pf.ncvTest, pf.dwtest, pf.bgtest, pf.resettest])
def test_a_perfect_fit_is_refused(cars, test):
    with pytest.raises(pf.PolyformulaError, match="perfect"):
        test(pf.lm("I(2 * wt + 1) ~ wt", data=cars))


def test_robust_joint_tests_of_calendar_years_are_exact_or_warn(cars):
    cars["year"] = 2000 + cars["wt"]
    raw = pf.lm("mpg ~ poly(year, 3, raw = TRUE) + hp", data=cars)
    orthogonal = pf.lm("mpg ~ poly(year, 3) + hp", data=cars)
    expected = pf.Anova(orthogonal, vcov=pf.vcovHC)["F"]
    assert_allclose(pf.Anova(raw, white_adjust=True)["F"], expected, rtol=1e-4)
    with pytest.warns(pf.PolyformulaWarning, match="so collinear"):
        pf.linearHypothesis(raw, "hp", vcov=pf.vcovHC)


@pytest.mark.parametrize("test", [pf.bptest, pf.bgtest, pf.resettest])
def test_an_offset_is_taken_from_the_response(cars, test):
    fit = pf.lm("mpg ~ wt + hp + offset(qsec)", data=cars, weights="carb - 1")
    assert_allclose(test(fit).p_value, test(pf.update(fit, "mpg - qsec ~ wt + hp")).p_value)


@pytest.mark.parametrize("name", ["bptest", "bgtest", "ncvTest", "outlierTest"])
def test_an_unknown_argument_is_named(cars, name):
    with pytest.raises(pf.PolyformulaError, match="no argument `labels`"):
        getattr(pf, name)(pf.lm(FORMULA, data=cars), labels=1)


def test_tidy_takes_a_score_test(cars):
    test = pf.ncvTest(pf.lm(FORMULA, data=cars))
    assert pf.tidy(test)["p.value"].tolist() == [test.p]
