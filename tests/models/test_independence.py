"""A fit owns what it needs, replays what it learned, and leaves the user's data alone."""

import gc
import pickle
import random
import warnings
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from polyformula import *
from tests.tools.random_models import random_case


@pytest.mark.filterwarnings("ignore::polyformula.PolyformulaWarning")
@pytest.mark.parametrize("seed", range(40))
def test_predicting_the_training_rows_gives_the_fitted_values(seed):
    variables = {}
    source = random_case(random.Random(seed)).python.split("\nrprint")[0]
    try:
        exec("from polyformula import *\n" + source, variables)
    except PolyformulaError:
        pytest.skip("the random model cannot be fitted")
    fit, expected = pickle.loads(pickle.dumps(variables["fit"])), variables["fit"].fitted_values
    for rows in (expected.index, expected.index[:1]):
        found = predict(fit, variables["d"].loc[rows])
        assert_allclose(found, expected[rows], rtol=0, atol=1e-7 * expected.abs().max())


@pytest.mark.parametrize(
    "right",
    [
        "I(wt - mean(wt)) + I((wt - mean(wt))^2)",
        "I(scale(hp)^2) + log(poly(wt, 2)[, 1] + 1)",
        "as.numeric(factor(cyl)) + I(hp - hp[1])",
        "I(wt/max(wt[am == 1])) + I(cyl %in% c(4, 6))",
        "cut(wt, quantile(wt), include.lowest = TRUE)",
        "poly(wt, hp, degree = 2) + I(qsec * drat)",
        "as.matrix(mtcars[, 3:4]) + mtcars[['wt']]",
        "c(10, 20, 40)[gear - 2] + ifelse(am == 1, wt, 0)",
    ],
)
def test_one_row_replays_what_was_learned(right):
    mtcars = dataset("mtcars")
    fit = lm(f"mpg ~ {right}", data=mtcars)
    for name in ("Valiant", "Fiat 128"):
        assert_allclose(predict(fit, mtcars.loc[[name]]), fitted(fit)[name], rtol=1e-12)


def test_a_fit_lets_go_of_its_caller():
    class Marker:
        pass

    def make():
        marker, data = Marker(), dataset("cars")
        return lm("dist ~ speed", data=data), weakref.ref(marker), weakref.ref(data)

    fit, marker, data = make()
    gc.collect()
    assert marker() is None and data() is None and nobs(fit) == 50


def test_update_finds_a_column_added_to_the_same_rows():
    cars = dataset("cars")
    fit, other = lm("dist ~ speed", data=cars), lm("dist ~ speed", data=cars)
    cars["square"] = cars["speed"] ** 2
    assert deviance(update(fit, ". ~ . + square")) == deviance(lm("dist ~ speed + square", cars))
    cars.index = cars.index[::-1]
    with pytest.raises(PolyformulaError, match="data=cars"):
        update(other, ". ~ . + square")


def test_a_pickle_holds_no_unused_column():
    data = dataset("cars").assign(note="confidential")
    stored = pickle.dumps(lm("dist ~ speed", data=data))
    assert b"confidential" not in stored
    assert nobs(update(pickle.loads(stored), ". ~ . + I(speed^2)")) == 50


def test_results_and_data_are_apart():
    x, y = np.arange(10.0), np.sin(np.arange(10))
    data = pd.DataFrame({"x": x, "y": y}, copy=False)
    fit = lm("y ~ x", data=data)
    before = str(summary(fit)), str(update(fit, data=fit.data))
    frames = model_frame(fit), model_matrix(fit, data), predict(fit, data), augment(fit, data)
    x[:] = y[:] = 0
    for result in (coef(fit), residuals(fit), fitted(fit), predict(fit), *frames):
        result.iloc[:] = 0
        result.index.name = "changed"
    after = str(summary(fit)), str(update(fit, data=fit.data))
    assert after == before
    assert coef(fit).index.name is data.index.name is None


@pytest.mark.parametrize("index", [list("abcdef"), [0, 0, 1, 1, 2, 2], [5, 3, 1, 0, 2, 4]])
def test_any_index_is_kept(index):
    data = pd.DataFrame({"x": [1, 2, None, 4, 5, 7], "y": [2, 1, 4, 3, 7, 8]}, index)
    fit = lm("y ~ x", data=data, na_action=na_exclude, weights=data["y"])
    for result in (residuals(fit), predict(fit), predict(fit, data)):
        assert result.index.tolist() == index
        assert result.isna().tolist() == data["x"].isna().tolist()


def test_a_subset_by_labels():
    data = dataset("cars").reset_index(drop=True)
    fit = lm("dist ~ speed", data=data, subset=data.index[5:20])
    assert coef(fit).equals(coef(lm("dist ~ speed", data=data.iloc[5:20])))


def test_a_zero_weight_is_a_dropped_row():
    data = dataset("cars").astype(float)
    data.loc[50, "speed"] = 1e9
    weighted = lm("dist ~ speed + I(speed^2)", data=data, weights="as.numeric(speed < 99)")
    dropped = lm("dist ~ speed + I(speed^2)", data=data.head(49))
    assert_allclose(coef(summary(weighted)), coef(summary(dropped)), rtol=1e-11)


def test_python_functions_come_through_env_alone():
    cars = dataset("cars")
    env = {"cube": lambda x: x**3, "centre": lambda x: x - x.mean()}
    fit = lm("dist ~ cube(speed)", data=cars, env=env)
    assert_allclose(predict(fit, cars.head(1)), fitted(lm("dist ~ I(speed^3)", data=cars))[1])
    with pytest.raises(PolyformulaError, match="cannot be computed for new data"):
        predict(lm("dist ~ centre(speed)", data=cars, env=env), cars.head(3))


def test_true_is_a_constant_unless_it_is_a_column():
    cars, T = dataset("cars"), 0
    assert_allclose(
        coef(lm("dist ~ poly(speed, 1, raw = T)", cars)), coef(lm("dist ~ speed", cars))
    )
    assert_allclose(coef(lm("dist ~ T", cars.assign(T=cars.speed))), coef(lm("dist ~ speed", cars)))


def test_two_thousand_terms():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2001))).add_prefix("x")
    total = " + ".join(data.columns[1:])
    fit = lm(f"x0 ~ {total}", data=data)
    assert (len(coef(fit)), fit.rank) == (2001, 30)
    summed = lm(f"x0 ~ I({total})", data=data)
    data["total"] = data.iloc[:, 1:].sum(axis=1)
    assert_allclose(predict(summed, data), fitted(lm("x0 ~ total", data=data)))
    # Pickling a sum is quadratic in its length, and 400 is too deep for plain recursion.
    shorter = lm(f"x0 ~ I({' + '.join(data.columns[1:401])})", data=data)
    assert_allclose(predict(pickle.loads(pickle.dumps(shorter)), data), fitted(shorter))


@pytest.mark.parametrize("rows", [60, 6000])
def test_nesting_is_judged_by_column_spaces(rows):
    set_seed(1)
    data = data_frame(x=runif(rows), z=runif(rows), y=rnorm(rows))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert anova(lm("y ~ I(x + z)", data), lm("y ~ poly(x, 2) + z", data))["F"].notna().any()
    for small in ("y ~ log(x)", "y ~ x + offset(z^2)"):
        with pytest.warns(PolyformulaWarning, match="not nested"):
            assert anova(lm(small, data), lm("y ~ poly(x, 3) + z", data))["F"].isna().all()


def test_only_far_curves_warn():
    cars = dataset("cars")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        predict(lm("dist ~ speed", cars), {"speed": 99})
        predict(lm("dist ~ poly(speed, 2)", cars), {"speed": [2, 27, None]})
    for right in ("speed + I(speed^2)", "I(scale(speed)^2)", "ns(speed, 3)", "poly(speed, 2)[, 2]"):
        with pytest.warns(PolyformulaWarning, match="from 4 to 25"):
            predict(lm(f"dist ~ {right}", cars), {"speed": [10, 28]})


def test_components_may_be_abbreviated():
    fit = lm("dist ~ speed", dataset("cars"))
    assert fit.coef.equals(fit.coefficients) and fit.fitted.equals(fit.fitted_values)
    assert summary(fit).adj_r_sq == summary(fit).adj_r_squared


def test_update_reads_a_column_that_it_names_as_it_is_now():
    cars = dataset("cars").assign(w=1.0)
    fit = lm("dist ~ speed", data=cars, weights="w")
    cars["w"] = cars["speed"]
    assert deviance(update(fit, weights="w")) == deviance(lm("dist ~ speed", cars, weights="speed"))
    with pytest.raises(PolyformulaError, match="column 'w'.*data=cars.*data=fit.data"):
        update(fit)
    assert deviance(update(fit, data=fit.data)) == deviance(fit)


def test_update_reads_the_settings_that_it_names_again():
    cars, k, w = dataset("cars"), 1, np.ones(50)
    fit = lm("dist ~ poly(speed, k)", data=cars, weights="w")
    k, w = 3, np.arange(1.0, 51)
    with pytest.raises(PolyformulaError, match="'w' has changed"):
        update(fit)
    assert deviance(update(fit, env={})) == deviance(fit)
    renewed = update(fit, ". ~ poly(speed, k)", weights="w")
    assert deviance(renewed) == deviance(lm("dist ~ poly(speed, 3)", cars, weights=w))


def test_an_undecided_row_of_a_subset_keeps_its_own_label():
    air = dataset("airquality")
    fit = lm("Temp ~ Wind", data=air, subset="Ozone > 60", na_action=na_exclude)
    assert fit.na_action.equals(air.index[air["Ozone"].isna()])
    assert residuals(fit).index.equals(air.index[~(air["Ozone"] <= 60)])


@pytest.mark.parametrize("right", ["I(wt * hp)", "wt:hp:qsec", "paste(am, vs)", "cbind(wt, 1)"])
def test_predicting_no_rows(right):
    mtcars = dataset("mtcars")
    fit = lm(f"mpg ~ {right}", data=mtcars)
    assert predict(fit, mtcars.head(0), interval="confidence").shape == (0, 3)


def test_an_infinite_new_value_spoils_only_its_own_row():
    fit = lm("dist ~ speed", data=dataset("cars"))
    found = predict(fit, {"speed": [np.inf, 10]}, interval="confidence")
    assert np.isfinite(found).all(axis=1).tolist() == [False, True]


def test_an_inner_function_sees_the_variables_around_it():
    cars, degree = dataset("cars"), 3

    def inner():
        return lm("dist ~ poly(speed, degree)", data=cars)

    assert inner().rank == degree + 1
