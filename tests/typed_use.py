"""Checked by mypy alone: what an editor must know. An unused "ignore" is an error."""

from typing import assert_type

from polyformula import AIC, BIC, binomial, dataset, glm, lm, nobs, predict, summary, t_test, update
from polyformula.models.protocols.prediction import Prediction


def use() -> None:
    cars = dataset("cars")
    fit = lm("dist ~ speed", data=cars)

    assert_type(summary(fit).r_squared, float)
    assert_type(fit.summary().sigma, float)
    assert_type(summary(update(fit, ". ~ 1")).adj_r_squared, float)
    assert_type(summary(glm("dist > 40 ~ speed", binomial, cars)).aic, float)
    assert_type(AIC(fit), float)
    assert_type(BIC(fit), float)
    assert_type(nobs(fit), int)
    assert_type(predict(fit, {"speed": 9}, se_fit=True), Prediction)
    assert_type(t_test([1.0, None, 3.0]).p_value, float)

    lm("dist ~ speed", data=cars, wieghts="speed")  # type: ignore[call-arg]
    print(summary(fit).r_sqared)  # type: ignore[attr-defined]
    AIC("dist ~ speed")  # type: ignore[call-overload]
