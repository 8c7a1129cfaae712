"""Models with no least-squares solution get the verbs through the protocols alone."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from polyformula import *
from polyformula.calls.caller import Caller
from polyformula.design.matrix.blueprint import learn
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.protocols.fitted import Estimates, Fitted, Likelihood
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import specify
from polyformula.reports.report import ListReport

CARS = dataset("cars")


class MedianLine(LinearPredictor):
    """Theil and Sen's line, with the covariance of a least-squares line as a stand-in."""

    def __init__(self, specification, frame):
        super().__init__(specification, frame)
        blueprint, design = learn(frame)
        self.blueprint = blueprint.as_written()
        self.design = self.blueprint.design(design.inputs)
        self.response, matrix = numeric_response(frame), self.design.matrix()
        slope, intercept, *_ = stats.theilslopes(self.response, matrix[:, 1])
        self.estimates = np.array([intercept, slope])
        self.root = np.linalg.cholesky(np.linalg.inv(matrix.T @ matrix))


class Neighbours(Fitted):
    """The mean response of the five nearest rows. It has no coefficients."""

    df_residual = 40

    def __init__(self, specification, frame):
        super().__init__(specification, frame)
        self.response = numeric_response(frame)

    def estimate(self, table, with_variances):
        own = self.frame.values[1]
        x = own if table is None else self.frame.recipe.replay(self.frame.slots[1:], table)[0][0]
        nearest = np.argsort(abs(x[:, None] - own), kind="stable")[:, :5]
        variances = np.full(len(x), 1 / 5) if with_variances else None
        return Estimates(self.response[nearest].mean(axis=1), variances)

    def summary(self):
        return self

    def render(self, digits=None, signif_stars=None):
        return self.call_heading()


class Plain(LinearPredictor, Likelihood):
    """Least squares by NumPy, with no factorisation to ask."""

    def __init__(self, specification, frame):
        super().__init__(specification, frame)
        self.blueprint, self.design = learn(frame)
        self.response, matrix = numeric_response(frame), self.design.matrix()
        self.stable_estimates = np.linalg.lstsq(matrix, self.response, rcond=None)[0]
        self.stable_root = np.linalg.cholesky(np.linalg.inv(matrix.T @ matrix))
        change = self.to_stable(np.eye(len(self.names)))
        self.estimates, self.root = change @ self.stable_estimates, change @ self.stable_root


class Uneven(Uncertainty):
    """A function has 4 degrees of freedom if the intercept is in it, and else 9."""

    def df_of(self, functions):
        return np.where(functions[:, 0] != 0, 4.0, 9.0)

    def joint_df(self, functions):
        return 7.0, 0.5


def toy(kind, formula, data=CARS):
    return kind.fit(specify("toy", Caller(), formula, {"data": (data, None)}))


def test_tests_and_means_need_no_factorisation():
    formula, data = "mpg ~ factor(cyl) * wt + qsec", dataset("mtcars")
    fit, ordinary = toy(Plain, formula, data), lm(formula, data)
    assert str(emmeans(fit, "pairwise ~ cyl")) == str(emmeans(ordinary, "pairwise ~ cyl"))
    for type in (2, 3):
        found = Anova(fit, type=type, test_statistic="F")
        assert_allclose(found["Pr(>F)"], Anova(ordinary, type=type)["Pr(>F)"])
    equations = ["wt = -3", "qsec = 0"]
    assert_allclose(
        linearHypothesis(fit, equations)["F"], linearHypothesis(ordinary, equations)["F"]
    )
    for test, column in (("Chisq", "Pr(>Chi)"), ("F", "Pr(>F)")):
        assert_allclose(drop1(fit, test=test)[column], drop1(ordinary, test=test)[column])
    assert drop1(fit)["AIC"].iloc[0] == pytest.approx(AIC(ordinary))


def test_each_function_has_its_own_degrees_of_freedom():
    fit = toy(MedianLine, "dist ~ speed")
    fit = fit.under(Uneven(fit.root, fit.stable_root, fit.dispersion, np.nan))
    estimates, errors, t, p = coef(summary(fit)).to_numpy().T
    assert_allclose(p, 2 * stats.t.sf(abs(t), [4, 9]))
    assert_allclose(coeftest(fit)["Pr(>|t|)"], p)
    assert_allclose(confint(fit)["97.5 %"], estimates + errors * stats.t.ppf(0.975, [4, 9]))
    at_zero = predict(fit, {"speed": [0]}, interval="confidence")
    assert_allclose(at_zero["upr"], confint(fit).iloc[0, 1])
    assert_allclose(slopes(fit, at=9)["conf_high"], confint(fit).iloc[1, 1])
    means = emmeans(fit, "speed", at={"speed": [5, 9]})
    assert (means["df"].tolist(), pairs(means)["df"].tolist()) == ([4, 4], [9])
    expected = stats.f.sf(t[1] ** 2 / 2, 1, 7)
    for table in (linearHypothesis(fit, "speed"), drop1(fit, test="F")):
        assert table["Pr(>F)"].iloc[1] == pytest.approx(expected)
    assert Anova(fit)["Chisq"].item() == pytest.approx(t[1] ** 2)


def test_a_model_with_coefficients():
    fit, new = toy(MedianLine, "dist ~ speed"), {"speed": [10, 20]}
    slope, intercept, *_ = stats.theilslopes(CARS["dist"], CARS["speed"])
    ordinary = lm("dist ~ speed", CARS)
    ratio = sigma(fit) / sigma(ordinary)
    errors = coef(summary(ordinary))["Std. Error"] * ratio

    assert_allclose(coef(summary(fit))["Std. Error"], errors)
    assert f"Residual standard error: {sigma(fit):.4g} on 48 degrees of freedom" in str(
        summary(fit)
    )
    assert_allclose(tidy(fit, conf_int=True)[["estimate", "std.error"]].T, [coef(fit), errors])
    assert glance(fit)["nobs"].item() == 50
    found = predict(fit, new, se=True, interval="prediction")
    assert_allclose(found.fit["fit"], intercept + slope * np.array([10, 20]))
    assert_allclose(found.se_fit, predict(ordinary, new, se_fit=True).se_fit * ratio)
    assert_allclose(slopes(fit, at=15)[["estimate", "std_error"]], [[slope, errors.iloc[1]]])
    assert_allclose(equation(fit).coefficients, [intercept, slope])
    assert_allclose(coeftest(fit).to_frame(), coef(summary(fit)))
    assert "(0.4" in str(model_table(fit, ordinary))
    x, y = plot_fit(fit, ordinary).lines[-2].get_data()
    assert_allclose(y, intercept + slope * x)
    plt.close()


def test_a_model_with_fitted_values_alone():
    fit = toy(Neighbours, "dist ~ speed")
    assert_allclose(predict(fit, CARS), CARS["dist"] - residuals(fit))
    assert_allclose(predict(fit, {"speed": 9}, se_fit=True).se_fit, sigma(fit) / 5**0.5)
    assert_allclose(augment(fit)[".fitted"], fitted(fit))
    x, y = plot_fit(fit).lines[-1].get_data()
    assert_allclose(y, predict(fit, {"speed": x}))
    plt.close()


@pytest.mark.parametrize(
    ("kind", "verbs"),
    [(Neighbours, [coef, vcov, tidy, slopes]), (MedianLine, [AIC, hatvalues, anova])],
)
def test_a_verb_says_what_it_needs(kind, verbs):
    for verb in verbs:
        with pytest.raises(PolyformulaError, match=r"toy\(\)|with coefficients"):
            verb(toy(kind, "dist ~ speed"))


@pytest.mark.parametrize("fitter", [lm, aov, glm])
def test_completion_offers_what_users_may_use(fitter):
    fit = fitter("dist ~ speed", data=CARS)
    for report in (fit, summary(fit), anova(fit), predict(fit, se_fit=True), bptest(fit)):
        assert all(hasattr(report, name) for name in dir(report))
        assert not {"blueprint", "frame", "render", "factorisation", "components"} & {*dir(report)}
    assert {"coefficients", "predict", "data", "to_statsmodels"} <= {*dir(fit)}


@pytest.mark.parametrize(
    "fit",
    [
        lm("dist ~ speed", CARS),
        glm("dist ~ speed", poisson, CARS),
        nls("dist ~ a * speed", CARS, {"a": 1}),
    ],
)
def test_a_method_and_its_verb_take_the_same_arguments(fit):
    assert isinstance(fit.predict(se=True), ListReport)
    assert str(fit.predict(new={"speed": 9}, se=True)) == str(predict(fit, new={"speed": 9}, se=1))
    for verb, mistake in [
        (predict, {"se_fit": "no"}),
        (predict, {"data": CARS}),
        (summary, {"x": 1}),
    ]:
        with pytest.raises(PolyformulaError) as from_verb:
            verb(fit, **mistake)
        with pytest.raises(PolyformulaError) as from_method:
            getattr(fit, verb.__name__)(**mistake)
        assert str(from_verb.value) == str(from_method.value)
