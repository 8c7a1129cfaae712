import numpy as np
import pandas as pd
import polars as pl
import pytest

from polyformula import *

AIR = dataset("airquality")


@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude"])
@pytest.mark.parametrize("subset", [None, "Month > 5", "153:1"])
@pytest.mark.parametrize("labels", [range(1, 154), ["a", "b", "c"] * 51])
def test_rows_pair_with_their_results(na_action, subset, labels):
    data = AIR.set_axis(labels)
    fit = lm("Ozone ~ Wind", data, subset, na_action=na_action)
    for table in (augment(fit), augment(fit, data), augment(fit, pl.from_pandas(data))):
        np.testing.assert_allclose(table[".fitted"], fitted(fit))
        np.testing.assert_allclose(table[".fitted"] + table[".resid"], table["Ozone"])
    assert augment(fit, data).index.equals(fitted(fit).index)
    assert augment(fit).index.equals(fitted(fit).index)
    assert list(data.columns) == list(AIR.columns)


def test_augmenting_again_replaces_the_columns():
    fit = lm("Ozone ~ Wind", AIR)
    once = augment(fit, AIR)
    pd.testing.assert_frame_equal(augment(fit, once), once)


def test_a_row_of_zero_weight_has_no_influence():
    cars = dataset("cars")
    fit = lm("dist ~ speed", cars, weights=[0] + [1] * 49)
    table = augment(fit).drop(columns="(weights)")
    pd.testing.assert_frame_equal(table.tail(49), augment(lm("dist ~ speed", cars.tail(49))))
    first = table.loc[1, [".hat", ".sigma", ".cooksd", ".std.resid"]]
    np.testing.assert_allclose(first, [0, sigma(fit), 0, np.nan])


def test_a_dict_of_new_rows_recycles_a_single_value():
    fit = lm("Ozone ~ Wind + Temp", AIR)
    new = {"Wind": [5, 10], "Temp": 70}
    pd.testing.assert_series_equal(augment(fit, newdata=new)[".fitted"].rename(), predict(fit, new))


def test_mistakes_are_named():
    fit = lm("Ozone ~ Wind", AIR)
    for call, message in [
        (lambda: augment(fit, AIR.head(5)), "use `newdata`"),
        (lambda: augment(fit, AIR.sort_values("Wind")), "another order"),
        (lambda: augment(fit, type_predict="response"), "glm"),
        (lambda: augment(fit, new_data=AIR), "Did you mean 'newdata'"),
        (lambda: augment(glm("Ozone ~ Wind", poisson, AIR), interval="conf"), "no intervals"),
        (lambda: tidy(AIR), "not DataFrame"),
        (lambda: tidy(anova(fit), conf_int=True), "for coefficients"),
        (lambda: glance(anova(fit)), "comparison"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            call()


def test_a_column_outside_the_model_may_hold_anything():
    cars = dataset("cars").assign(month=pd.period_range("2020", periods=50, freq="M"))
    assert len(augment(lm("dist ~ speed", data=cars))) == 50


def test_a_fit_whose_predict_gives_an_array():
    fit = pcr("mpg ~ wt + hp", data=dataset("mtcars"))
    expected = fitted(lm("mpg ~ wt + hp", data=dataset("mtcars")))
    assert np.allclose(augment(fit)[".fitted"], expected)
