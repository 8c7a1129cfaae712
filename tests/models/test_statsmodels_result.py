import numpy as np
import pytest

from polyformula import *

CARS = dataset("mtcars")
AIR = dataset("airquality")


def assert_same(fit, result, tolerance):
    table = coef(summary(fit))
    assert list(result.params.index) == list(table.index)
    np.testing.assert_allclose(result.params, table["Estimate"], tolerance)
    np.testing.assert_allclose(result.bse, table["Std. Error"], tolerance)
    assert (result.nobs, result.df_resid) == (nobs(fit), fit.df_residual)


@pytest.mark.parametrize(
    ("formula", "settings", "kind"),
    [
        ("mpg ~ poly(wt, 2) * factor(am)", {}, "OLS"),
        ("mpg ~ 0 + factor(cyl)", {}, "OLS"),
        ("mpg ~ wt + I(2 * wt) + hp", {}, "OLS"),
        ("mpg ~ wt + offset(qsec)", {}, "OLS"),
        ("log(mpg) ~ wt + I(wt^2)", {"weights": "carb - 1", "offset": "am"}, "WLS"),
    ],
)
def test_least_squares(formula, settings, kind):
    fit = lm(formula, CARS, **settings)
    result = fit.to_statsmodels()
    assert type(result.model).__name__ == kind
    assert_same(fit, result, 1e-9)
    assert result.rsquared == pytest.approx(summary(fit).r_squared)
    assert result.fvalue == pytest.approx(summary(fit).fstatistic["value"])
    np.testing.assert_allclose(result.resid, residuals(fit)[result.resid.index], atol=1e-9)
    assert fit.names[-1] in str(result.summary())


@pytest.mark.parametrize(
    ("formula", "family", "data", "settings"),
    [
        ("am ~ wt + I(2 * wt)", binomial, CARS, {}),
        ("factor(am) ~ wt", binomial("probit"), CARS, {}),
        ("am ~ wt", binomial("cauchit"), CARS, {}),
        ("cbind(ncases, ncontrols) ~ agegp", binomial("cloglog"), dataset("esoph"), {}),
        ("cbind(ncases, ncontrols) ~ agegp", quasibinomial, dataset("esoph"), {}),
        ("carb ~ wt + offset(log(hp))", poisson, CARS, {"weights": "gear - 3"}),
        ("carb ~ wt", quasipoisson("sqrt"), CARS, {}),
        ("Ozone ~ Temp", Gamma, AIR, {"na_action": "na.exclude"}),
        ("mpg ~ wt", gaussian, CARS, {"weights": "gear"}),
        ("mpg ~ wt", gaussian("log"), CARS, {}),
    ],
)
def test_generalized(formula, family, data, settings):
    fit = glm(formula, family, data, epsilon=1e-13, maxit=99, **settings)
    result = fit.to_statsmodels()
    assert_same(fit, result, 1e-4)
    assert result.deviance == pytest.approx(fit.deviance)
    p_values = summary(fit).to_frame().iloc[:, 3].dropna()
    np.testing.assert_allclose(result.pvalues, p_values, 1e-2)
    np.testing.assert_allclose(result.fittedvalues, fitted(fit)[result.fittedvalues.index], 1e-4)
    if fit.family.has_known_dispersion:
        assert result.llf == pytest.approx(float(logLik(fit)))
    assert_same(fit, glm(formula, family, data, **settings).to_statsmodels(), 1e-2)


def test_rows_keep_their_labels():
    fit = lm("Ozone ~ Wind", AIR, na_action="na.exclude")
    assert fit.to_statsmodels().resid.index.equals(AIR.dropna(subset="Ozone").index)


def test_editing_the_result_leaves_the_fit_alone():
    fit = lm("mpg ~ wt", CARS, weights="gear")
    model, before = fit.to_statsmodels().model, str(summary(fit))
    for array in (model.endog, model.exog, model.weights):
        assert not any(np.shares_memory(array, own) for own in (fit.response, fit.frame.weights))
    assert str(summary(fit)) == before


def test_a_perfect_fit_is_reproduced():
    result = lm("I(2 * wt) ~ wt + hp", CARS).to_statsmodels()
    np.testing.assert_allclose(result.params, [0, 2, 0], atol=1e-12)


@pytest.mark.parametrize("fitter", [lm, glm])
def test_an_ill_conditioned_fit_is_refused(fitter):
    years = data_frame(year=seq(1990, 2020), y=rnorm(31))
    with pytest.raises(PolyformulaError, match="ill-conditioned"):
        fitter("y ~ poly(year, 4, raw=TRUE)", data=years).to_statsmodels()
    fit = fitter("y ~ poly(year, 4)", data=years)
    assert_same(fit, fit.to_statsmodels(), 1e-9)


@pytest.mark.filterwarnings("ignore::polyformula.PolyformulaWarning")
def test_an_unfinished_fit_is_refused():
    with pytest.raises(PolyformulaError, match="lead elsewhere"):
        glm("am ~ wt", binomial, CARS, maxit=1).to_statsmodels()


def test_an_empty_model_is_refused():
    with pytest.raises(PolyformulaError, match="coefficients"):
        lm("mpg ~ 0", CARS).to_statsmodels()
