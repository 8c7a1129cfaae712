import pickle

import numpy as np
import pytest

from polyformula import (
    PolyformulaError,
    PolyformulaWarning,
    coef,
    confint,
    data_frame,
    dataset,
    formula,
    lm,
    nls,
    predict,
    update,
    vcov,
)

X = np.linspace(0, 10, 41)


@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_a_straight_line_has_the_intervals_of_lm(interval):
    cars, new = dataset("cars"), data_frame(speed=[5, None, 21])
    curve = nls("dist ~ a + b * speed", cars, {"a": 0, "b": 0})
    line = lm("dist ~ speed", cars)
    ours, theirs = (predict(fit, new, interval=interval, se_fit=True) for fit in (curve, line))
    np.testing.assert_allclose(ours.fit, theirs.fit, rtol=1e-9)
    np.testing.assert_allclose(ours.se_fit, theirs.se_fit, rtol=1e-9)
    np.testing.assert_allclose(confint(curve), confint(line), rtol=1e-7)


def test_profile_intervals_follow_a_change_of_parameters():
    cars = dataset("cars")
    plain = nls("dist ~ a * speed^b", cars, {"a": 1, "b": 1})
    logged = nls("dist ~ exp(a) * speed^b", cars, {"a": 0, "b": 1})
    np.testing.assert_allclose(confint(plain, "a"), np.exp(confint(logged, "a")), rtol=1e-6)


@pytest.mark.parametrize(
    ("right", "values", "truth", "start"),
    [
        ("a * (1 - exp(-b * x))", 900 * (1 - np.exp(-0.4 * X)), [900, 0.4], [1, 1]),
        ("a * exp(b * x)", 1e-9 * np.exp(2 * X), [1e-9, 2], [1, 0.1]),
        ("a / (1 + exp((b - x) / c))", 7 / (1 + np.exp(2 * (6 - X))), [7, 6, 0.5], [1, 1, 1]),
        ("a / (1 + (x / b)^c)", 5 / (1 + (X / 3) ** 0.7), [5, 3, 0.7], [1, 1, 1]),
        ("a * log(x + b)", 3 * np.log(X + 0.01), [3, 0.01], [1, 5]),
        ("a * exp(-((x - b) / c)^2)", 4 * np.exp(-((X - 7) ** 2)), [4, 7, 1], [1, 5, 3]),
    ],
)
def test_exact_data_give_back_their_parameters_from_a_poor_start(right, values, truth, start):
    fit = nls(f"y ~ {right}", {"x": X, "y": values}, dict(zip("abc", start)))
    np.testing.assert_allclose(np.abs(coef(fit)), truth, rtol=1e-9)


def test_differences_give_the_standard_errors_of_the_rules():
    mtcars, start = dataset("mtcars"), {"a": 40, "b": -0.3}
    by_rule = nls("mpg ~ a * exp(b * wt)", mtcars, start)
    offered = nls("mpg ~ f(a, b, wt)", mtcars, start, env={"f": lambda a, b, x: a * np.exp(b * x)})
    np.testing.assert_allclose(vcov(offered), vcov(by_rule), rtol=1e-8)
    np.testing.assert_allclose(predict(offered, mtcars.head(1)), predict(by_rule).head(1))


def test_prediction_keeps_what_was_learned_and_survives_pickling():
    cars, power = dataset("cars"), 2
    fit = nls(
        "cars$dist ~ a * exp(b * (cars$speed - mean(cars$speed)))^power", None, {"a": 9, "b": 0}
    )
    copy = pickle.loads(pickle.dumps(fit))
    np.testing.assert_allclose(predict(copy, cars.tail(3)), predict(fit).tail(3))
    assert str(copy) == str(fit)


def test_update_puts_the_old_side_for_the_dot():
    fit = nls("dist ~ a * speed^b", dataset("cars"), {"a": 1, "b": 1})
    larger = update(fit, ". ~ . + c", start={**coef(fit), "c": 0})
    assert formula(larger) == "dist ~ a * speed^b + c"
    assert larger.deviance < fit.deviance


@pytest.mark.parametrize(
    ("right", "options"),
    [("a * (1 - exp(-b * x))", {}), ("a * x^b", {"control": {"maxiter": 1}})],
)
def test_a_fit_that_does_not_converge_is_an_error(right, options):
    with pytest.raises(PolyformulaError, match=r"(did not converge|singular).*`start`"):
        nls(f"y ~ {right}", {"x": X, "y": 3 * X}, {"a": 1, "b": 3}, **options)


def test_a_curve_that_depends_on_other_rows_refuses_new_data():
    cars = dataset("cars")
    fit = nls("dist ~ a * (speed^b - mean(speed^b)) + c", cars, {"a": 1, "b": 1, "c": 1})
    with pytest.raises(PolyformulaError, match="depends on the other rows"):
        predict(fit, cars.head(2))


def test_a_parameter_hides_a_column_of_its_name():
    cars, start = dataset("mtcars"), {"a": 40, "b": -0.3}
    with pytest.warns(PolyformulaWarning, match="column b is not used"):
        fit = nls("mpg ~ a * exp(b * wt)", cars.assign(b=np.nan), start)
    plain = nls("mpg ~ a * exp(b * wt)", cars, start)
    assert predict(fit, cars.assign(b=7)).tolist() == predict(plain, cars).tolist()


def test_where_the_steps_of_r_fail_only_refining_finds_the_fit():
    data, start = data_frame(x=X, y=3 + 2 * X), {"a": 1, "b": 0, "c": 0.5}
    with pytest.raises(PolyformulaError, match="R's search fails"):
        nls("y ~ a + b * x^c", data, start, refine=False)
    assert coef(nls("y ~ a + b * x^c", data, start)).tolist() == pytest.approx([3, 2, 1])
