"""Results that are knowingly not R's say so, and only those."""

import pytest

from polyformula import *
from polyformula.errors import DEPARTURES

CARS = dataset("mtcars")
CURVE = nls("mpg ~ a * exp(b * wt)", CARS, {"a": 40, "b": -0.3})


@pytest.mark.parametrize(
    ("job", "departs"),
    [
        (lambda: dwtest(lm("mpg ~ wt + I(2 * wt) + hp", CARS)), True),
        (lambda: dwtest(lm("mpg ~ wt + hp", CARS)), False),
        (lambda: predict(CURVE, CARS, interval="confidence"), True),
        (lambda: predict(CURVE, se_fit=True), True),
        (lambda: predict(CURVE, CARS), False),
        (lambda: residuals(update(CURVE, weights="am"), "pearson"), True),
        (lambda: residuals(CURVE, "pearson"), False),
    ],
)
def test_a_departure_is_declared(job, departs):
    token = DEPARTURES.set(heard := [])
    job()
    DEPARTURES.reset(token)
    assert bool(heard) == departs
