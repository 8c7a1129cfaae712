"""What we compute ourselves, beside statsmodels, formulaic and SciPy where they do the same job."""

import formulaic
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats import diagnostic, outliers_influence, stattools

from polyformula import *

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # statsmodels' own


@pytest.fixture(params=range(3))
def data(request):
    set_seed(request.param)
    x, z, g = runif(60, 1, 5), rnorm(60), factor(sample(["a", "b", "c"], 60, replace=True))
    return data_frame(x=x, z=z, g=g, w=runif(60), y=x * rexp(60), n=rpois(60, x))


@pytest.mark.parametrize("right", ["x * g + z", "(x + z + g)^2", "g / x", "0 + g + g:z + log(x)"])
def test_designs_are_formulaics(data, right):
    theirs = np.asarray(formulaic.model_matrix(right.replace("^", "**"), data))
    ours = model_matrix(f"~ {right}", data).to_numpy()
    assert_allclose(*(matrix[:, np.lexsort(matrix)] for matrix in (ours, theirs)))


def test_least_squares_and_its_diagnostics_are_statsmodels(data):
    fit = lm("y ~ x + z + g", data)
    matrix = model_matrix(fit).to_numpy()
    theirs = sm.OLS(data["y"].to_numpy(), matrix).fit()
    influence = theirs.get_influence()
    for ours, expected in [
        (coef(summary(fit)).T, [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues]),
        (logLik(fit), theirs.llf),
        (predict(fit, data, se_fit=True).se_fit, theirs.get_prediction().se_mean),
        (rstudent(fit), influence.resid_studentized_external),
        (cooks_distance(fit), influence.cooks_distance[0]),
        (dfbetas(fit), influence.dfbetas),
        (covratio(fit), influence.cov_ratio),
        (vif(fit)["GVIF"]["x"], outliers_influence.variance_inflation_factor(matrix, 1)),
        (vcovHC(fit), theirs.cov_HC3),
        (dwtest(fit).statistic, stattools.durbin_watson(theirs.resid)),
        (bptest(fit).p_value, diagnostic.het_breuschpagan(theirs.resid, matrix)[1]),
        (bgtest(fit, 2).p_value, diagnostic.acorr_breusch_godfrey(theirs, 2)[1]),
        (resettest(fit).p_value, diagnostic.linear_reset(theirs, 3, use_f=True).pvalue),
    ]:
        assert_allclose(ours, expected, rtol=1e-7)


def test_a_weighted_bgtest_is_that_of_the_scaled_rows(data):
    fit, roots = lm("y ~ x + z", data, weights="1/x^2"), 1 / data["x"].to_numpy()
    theirs = sm.OLS(
        data["y"].to_numpy() * roots, model_matrix(fit).to_numpy() * roots[:, None]
    ).fit()
    _, _, f, p = diagnostic.acorr_breusch_godfrey(theirs, 2)
    assert_allclose(bgtest(fit, 2, type="F").p_value, p)


@pytest.mark.parametrize("test", [resettest, bgtest, lambda fit: bgtest(fit, 2, "~ z", fill=None)])
def test_neither_zero_weights_nor_their_scale_matter(data, test):
    scaled = lm("y ~ x", data, weights="1e-20 * w * (z > -1)")
    assert_allclose(test(scaled).p_value, test(lm("y ~ x", data, "z > -1", "w")).p_value)


@pytest.mark.parametrize(("family", "response"), [(poisson(), "n"), (Gamma("log"), "y")])
def test_generalized_fits_are_statsmodels(data, family, response):
    fit = glm(f"{response} ~ x + g", family, data, weights="w", epsilon=1e-14, maxit=99)
    kind = getattr(sm.families, family.family.capitalize())(sm.families.links.Log())
    model = sm.GLM(data[response], model_matrix(fit), kind, var_weights=data["w"])
    theirs = model.fit(tol=1e-13)
    assert_allclose(coef(summary(fit)).iloc[:, :2].T, [theirs.params, theirs.bse], atol=1e-6)
    assert_allclose(residuals(fit), theirs.resid_deviance, rtol=1e-5)


def test_tests_of_samples_are_scipys(data):
    parts = [part for _, part in data.groupby("g", observed=True)["y"]]
    assert_allclose(t_test(*parts[:2]).p_value, stats.ttest_ind(*parts[:2], equal_var=False).pvalue)
    assert_allclose(leveneTest("y ~ g", data)["Pr(>F)"].iloc[0], stats.levene(*parts).pvalue)
    assert_allclose(
        cor_test(data["x"], data["y"]).p_value, stats.pearsonr(data["x"], data["y"]).pvalue
    )
