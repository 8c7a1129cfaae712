"""What an editor must know. mypy checks it, and an unused "ignore" is an error.

test_editors.py runs all but `mistakes`, to check that the results are of these types too.
"""

from typing import assert_type

import numpy as np
import pandas as pd

import polyformula as pf
from polyformula.models.protocols.prediction import Prediction


def models() -> None:
    cars = pf.dataset("cars")
    fit = pf.lm("dist ~ speed", data=cars)

    assert_type(pf.summary(fit).r_squared, float)
    assert_type(fit.summary().sigma, float)
    assert_type(pf.summary(pf.update(fit, ". ~ 1")).adj_r_squared, float)
    assert_type(pf.summary(pf.glm("dist > 40 ~ speed", pf.binomial, cars)).aic, float)
    assert_type(pf.AIC(fit), float)
    assert_type(pf.BIC(fit), float)
    assert_type(pf.nobs(fit), int)
    assert_type(pf.extractAIC(fit), np.ndarray)
    assert_type(pf.predict(fit, {"speed": 9}, se_fit=True), Prediction)


def classical_tests() -> None:
    x, y = [1.0, None, 3.0, 4.5], [2.0, 5.0, 6.0, 6.5]
    test = pf.t_test(x, y)

    assert_type(test.statistic, float)
    assert_type(test.parameter, float)
    assert_type(test.p_value, float)
    assert_type(pf.chisq_test([20, 30]).parameter, float)
    assert_type(pf.bptest(pf.lm("dist ~ speed", pf.dataset("cars"))).parameter, float)
    assert_type(pf.var_test(x, y).parameter, pd.Series)


def values() -> None:
    cars = pf.dataset("cars")
    speed = cars["speed"]

    for frame in (
        pf.poly(speed, 2),
        pf.bs(speed),
        pf.ns(speed),
        pf.scale(speed),
        pf.contrasts(pf.gl(2, 2)),
        pf.contr_poly(3),
        pf.contr_sum(3),
        pf.contr_helmert(3),
        pf.contr_treatment(3),
        pf.contr_SAS(3),
        pf.data_frame(x=[1, 2]),
        pf.expand_grid(x=[1, 2]),
        pf.head(cars),
        pf.tail(cars),
        pf.na_omit(cars),
        pf.na_exclude(cars),
        pf.na_fail(cars),
    ):
        assert_type(frame, pd.DataFrame)
    for factor in (
        pf.factor(speed),
        pf.ordered(speed),
        pf.relevel(pf.gl(2, 2), "2"),
        pf.interaction(speed, speed),
        pf.cut(speed, 2),
    ):
        assert_type(factor, pd.Categorical)
    for series in (pf.head(speed), pf.rep(speed, 2), pf.sample(speed), pf.na_omit(speed)):
        assert_type(series, pd.Series)
    for array in (
        pf.seq(1, 3),
        pf.rep("a", 2),
        pf.sample(3),
        pf.rnorm(2),
        pf.na_omit([1, None]),
        pf.cut(speed, 2, labels=False),
    ):
        assert_type(array, np.ndarray)


def mistakes() -> None:
    fit = pf.lm("dist ~ speed", data=pf.dataset("cars"), wieghts="speed")  # type: ignore[call-arg]
    print(pf.summary(fit).r_sqared)  # type: ignore[attr-defined]
    pf.AIC("dist ~ speed")  # type: ignore[call-overload]
    pf.rnorm(3, sigma=2)  # type: ignore[call-arg]
