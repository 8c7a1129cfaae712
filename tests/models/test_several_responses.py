import pickle

import numpy as np
import pytest

from polyformula import *

CARS = dataset("mtcars")


@pytest.mark.parametrize("rows", [40, 3000])
@pytest.mark.parametrize("right", ["poly(t, 5, raw = TRUE) + g", "t * g + I(2 * t) + offset(w)"])
def test_each_column_has_the_digits_of_a_fit_of_its_own(rows, right):
    rng = np.random.default_rng(1)
    d = data_frame(t=rng.uniform(1990, 2020, rows), w=rng.uniform(size=rows), g=gl(4, 1, rows))
    d["a"], d["b"] = rng.normal(size=rows), 1e7 + (d["t"] - 2000) ** 2 + rng.normal(size=rows)
    both, alone = lm(f"cbind(a, b) ~ {right}", d, weights="w"), lm(f"b ~ {right}", d, weights="w")
    np.testing.assert_allclose(coef(both)["b"], coef(alone), rtol=1e-9)
    assert sigma(both)["b"] == pytest.approx(sigma(alone), rel=1e-11)
    assert str(anova(both.responses["b"])) == str(anova(alone))


def test_a_row_missing_in_one_response_is_left_out_of_all():
    d = CARS.assign(hp=CARS["hp"].where(CARS["hp"] < 300))
    fit = lm("cbind(mpg, hp) ~ wt", d, na_action=na_exclude)
    fit = pickle.loads(pickle.dumps(fit))
    assert nobs(fit) == 31 and residuals(fit).loc["Maserati Bora"].isna().all()


def test_the_fit_of_one_column_is_made_again_from_that_column():
    Y = CARS[["mpg", "hp"]].to_numpy()
    again = update(lm("Y ~ wt", CARS).responses["Y2"], ". ~ qsec")
    np.testing.assert_allclose(coef(again), coef(lm("hp ~ qsec", CARS)))


def test_intervals_of_responses_without_names_are_their_own():
    bounds = confint(lm("cbind(mpg + 0, hp + 0) ~ wt", CARS))
    np.testing.assert_allclose(bounds[2:], confint(lm("hp ~ wt", CARS)))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: manova("mpg ~ wt", CARS), "several responses"),
        (lambda: summary(manova("cbind(mpg, 2 * mpg) ~ wt", CARS)), "tested together"),
        (lambda: AIC(lm("cbind(mpg, hp) ~ wt", CARS)), "fit.responses"),
        (lambda: anova(lm("cbind(mpg, hp) ~ 1", CARS), lm("mpg ~ wt", CARS)), "different resp"),
        (lambda: glm("cbind(mpg, hp) ~ wt", data=CARS), "matrix response"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises(PolyformulaError, match=message):
        mistake()
