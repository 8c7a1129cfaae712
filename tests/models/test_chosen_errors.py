"""`vcov=` is one answer that every verb follows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import *
from polyformula.errors import DEPARTURES

CHICKS, CARS = dataset("ChickWeight"), dataset("mtcars")


@pytest.mark.parametrize("fitter", [lm, lambda formula, data: glm(formula, poisson, data)])
def test_every_verb_has_the_errors_of_the_matrix(fitter):
    fit = fitter("weight ~ Time + I(Time^2) + Diet", CHICKS)
    matrix, chosen = vcovCL(fit, "~ Chick").to_numpy(), {"vcov": "~ Chick"}
    errors, (_, b, c, *_) = np.sqrt(matrix.diagonal()), coef(fit)
    assert_allclose(coeftest(fit, **chosen)["Std. Error"], errors)
    assert_allclose(confint(fit, **chosen), coefci(fit, vcov=matrix))
    assert_allclose(slopes(fit, at=0, **chosen)["std_error"], errors[1])
    assert_allclose(equation(fit, **chosen).std_errors.iloc[0], errors[:3])
    peak = deltaMethod(fit, "-Time / (2 * `I(Time^2)`)", **chosen)
    assert_allclose(peak["Estimate"], -b / (2 * c))
    assert_allclose(turning_points(fit, **chosen)["std_error"], peak["SE"], 1e-6)
    assert_allclose(pairs(emmeans(fit, "Diet", **chosen))["SE"][:3], errors[3:])
    joint = linearHypothesis(fit, ["Diet2", "Diet3", "Diet4"], test="F", vcov=matrix)["F"].iloc[1]
    assert waldtest(fit, "Diet", **chosen)["F"].iloc[1] == pytest.approx(joint)
    assert joint_tests(fit, **chosen)["F.ratio"].iloc[1] == round(joint, 3)


def test_a_matrix_with_negative_eigenvalues_is_kept_as_it_is():
    fit = lm("mpg ~ wt + hp + qsec + drat + factor(gear)", CARS)
    matrix, design = vcovCL(fit, "~ carb + cyl").to_numpy(), model_matrix(fit).to_numpy()
    assert np.linalg.eigvalsh(matrix)[0] < 0
    with np.errstate(invalid="ignore"):
        errors = np.sqrt(matrix.diagonal()), np.sqrt((design @ matrix @ design.T).diagonal())
    for vcov in ("~ carb + cyl", matrix):
        assert_allclose(coef(summary(fit, vcov=vcov))["Std. Error"], errors[0])
        assert_allclose(predict(fit, se_fit=True, vcov=vcov).se_fit, errors[1])


def test_raw_powers_lose_no_digits_under_a_name():
    data = CARS.assign(year=1990 + CARS["wt"] * 5)
    raw, orthogonal = (lm(f"mpg ~ poly(year, 4, raw = {x})", data) for x in ("TRUE", "FALSE"))
    errors = [predict(fit, se_fit=True, vcov="HC3").se_fit for fit in (raw, orthogonal)]
    assert_allclose(*errors, 1e-9)
    with pytest.warns(PolyformulaWarning, match="collinear"):
        predict(raw, se_fit=True, vcov=vcovHC)


def test_the_fit_is_not_changed_and_the_print_names_the_errors():
    fit = lm("mpg ~ wt", CARS)
    before, robust = str(summary(fit)), summary(fit, vcov="HC1")
    assert "Standard errors: HC1" in str(robust) and str(summary(fit)) == before
    assert robust.fstatistic["value"] == pytest.approx(coef(robust).iloc[1, 2] ** 2)


def test_clusters_are_not_paired_after_a_sort():
    data = CHICKS.reset_index(drop=True)
    fit = lm("weight ~ Time", data=data)
    assert_allclose(vcovCL(fit, data["Chick"]), vcovCL(fit, "~ Chick"))
    data = data.sort_values("weight").reset_index(drop=True)
    for cluster in (data["Chick"], data["Chick"].to_numpy()):
        with pytest.raises(PolyformulaError, match="another order"):
            vcovCL(fit, cluster)


@pytest.mark.parametrize(
    ("vcov", "message"), [("HC9", "HC0"), (3, "square"), ("~ 1", "no variable")]
)
def test_a_bad_choice_is_named(vcov, message):
    with pytest.raises(PolyformulaError, match=message):
        summary(lm("mpg ~ wt", CARS), vcov=vcov)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("job", "departs"),
    [
        (lambda: bptest(lm("mpg ~ wt", CARS, weights="hp")), True),
        (lambda: lm("mpg ~ poly(wt + 2000, 3, raw = TRUE)", CARS), True),
        (lambda: predict(lm("mpg ~ wt + I(2 * wt) + I(am > 2)", CARS), {"wt": 1, "am": 3}), True),
        (lambda: anova(lm("mpg ~ wt", CARS), lm("mpg ~ hp + am", CARS)), True),
        (lambda: bptest(lm("mpg ~ poly(wt, 3, raw = TRUE) + I(2 * wt)", CARS)), False),
        (lambda: anova(lm("mpg ~ wt", CARS), lm("mpg ~ wt + am", CARS)), False),
    ],
)
def test_other_numbers_than_rs_are_declared(job, departs):
    token = DEPARTURES.set(heard := [])
    job()
    DEPARTURES.reset(token)
    assert bool(heard) == departs
