"""Mistakes get a PolyformulaError that names the cause."""

import numpy as np
import pandas as pd
import pytest

from polyformula import *

cars, mtcars = dataset("cars"), dataset("mtcars")
line = lm("dist ~ speed", data=cars)
short = [1.0, 2.0, 3.0]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("dist ~ speed +", r"\^"),
        ("dist speed", r"\^"),
        ("speed", "needs a ~"),
        ("~ speed", "needs a response"),
        ("dist ~ Speed", "Did you mean 'speed'"),
        ("dist ~ short", "short has 3 value.*dist has 50"),
        ("dist ~ mean(speed)", "differ in length"),
        ("dist ~ np.log(speed)", "Did you mean 'log'"),
        ("dist ~ splines::poly(speed)", "package stats"),
        ("dist ~ log(speed, bse = 2)", "Did you mean 'base'"),
        ("dist ~ sqrt(speed, 2)", "at most 1"),
        ("dist ~ poly(speed, 0)", "degree"),
        ("dist ~ poly(speed, 2, TRUE)", "raw = TRUE"),
        ("dist ~ poly(speed, dist, 2)", "degree = 2"),
        ("dist ~ poly(speed, 2, r = TRUE)", "in full"),
        ("dist ~ poly(speed, 1e9, raw = TRUE)", "degree"),
        ("dist ~ polym(speed, dist, log(dist), degree = 90)", "limit is 5,000"),
        ("dist ~ factor(1:50):factor(50:1):factor(speed)", "limit is 5,000"),
        ("dist ~ I(1:1e12)", "limit"),
        ("dist ~ factor(speed > 0)", "one level"),
        ("dist ~ I(NULL)", "NULL"),
        ("dist ~ line", "not a vector"),
        ("dist ~ line$__class__", "not one|unexpected"),
        ("dist ~ cars$sped", "Did you mean 'speed'"),
        ("dist ~ speed[51]", "past the end"),
        ("dist ~ I((speed * 1e200)^2)", "too large|infinite"),
        ("dist ~ I(speed + NA)", "no rows"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_formulas(formula, message):
    with pytest.raises(PolyformulaError, match=message):
        lm(formula, data=cars)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": cars.head(0)}, "empty"),
        ({"data": pd.DataFrame()}, "empty"),
        ({"data": {"dist": [], "speed": []}}, "empty"),
        ({"data": {"dist": [1, 2, 3], "speed": [1, 2]}}, "differ in length"),
        ({"data": "cars"}, "data frame"),
        ({"data": pd.concat([cars, cars.speed], axis=1)}, "several columns"),
        ({"wts": "speed"}, "Did you mean 'weights'"),
        ({"weights": "-speed"}, "Negative"),
        ({"weights": "0 * speed"}, "all the weights are zero"),
        ({"weights": "1/(speed - 4)"}, "infinite in row 1"),
        ({"weights": short}, "weights has 3"),
        ({"weights": "factor(speed)"}, "one number a row"),
        ({"weights": cars.speed.iloc[::-1]}, "another order"),
        ({"subset": [1, 2]}, r'subset="train".*d.iloc\[rows\]'),
        ({"subset": "speed > 99"}, "no rows"),
        ({"subset": [True, False]}, "2 values for 50"),
        ({"subset": "c(1, 51)"}, "no row 51"),
        ({"subset": "c(1, -2)"}, "mixed"),
        ({"na_action": "drop"}, "na_omit"),
        ({"na_action": na_fail, "data": cars.shift()}, "missing in row 1"),
        ({"contrasts": {"speed": "contr.sum"}}, "no factor"),
        ({"tol": -1}, "tol"),
        ({"singular_ok": False, "subset": "1:2"}, "singular: speed"),
    ],
)
def test_arguments(arguments, message):
    with pytest.raises(PolyformulaError, match=message):
        lm("dist ~ speed", **{"data": cars, **arguments})


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: lm(cars, "dist ~ speed"), "string"),
        (lambda: lm("dist ~ speed"), "data="),
        (lambda: predict(line, data=cars), "Did you mean 'newdata'"),
        (lambda: predict(line, [10]), "data frame"),
        (lambda: predict(line, {"speed": ["ten"]}), "was numeric in the fit, but is text"),
        (lambda: predict(line, cars, interval="both"), "confidence"),
        (lambda: predict(line, cars, interval="conf", level=95), "0.95"),
        (lambda: predict(update(line, offset=np.ones(50)), cars), "expression"),
        (lambda: confint(line, "sped"), "Did you mean 'speed'"),
        (lambda: confint(line, 0), "1 to 2"),
        (lambda: update(line, wts="speed"), "Did you mean 'weights'"),
        (lambda: summary(line, corelation=True), "no argument"),
        (lambda: anova(line, tset="F"), "Did you mean 'test'"),
        (lambda: anova(line, "F"), "by name"),
        (lambda: anova(line, update(line, "log(.) ~ .")), "different responses"),
        (lambda: anova(line, update(line, weights="speed")), "different weights"),
        (lambda: coef(cars), "fitted model"),
    ],
)
def test_verbs(action, message):
    with pytest.raises(PolyformulaError, match=message):
        action()


@pytest.mark.parametrize(
    "right",
    ["rank(wt)", "cumsum(wt)", "I(1:32)", "I(wt * c(1, 2))", "wt[32:1]", "I(wt - rev(wt))"],
)
def test_what_has_no_meaning_on_new_rows(right):
    fit = lm(f"mpg ~ {right}", data=mtcars)
    with pytest.raises(PolyformulaError, match="cannot be computed for new data"):
        predict(fit, mtcars)


def test_a_stray_cell_is_named():
    data = cars.astype({"speed": object})
    data.loc[7, "speed"] = "n/a"
    with pytest.raises(PolyformulaError, match="'n/a' in row 7"):
        lm("dist ~ speed", data=data)
    assert len(coef(lm("dist ~ factor(speed)", data=data))) == 20


def test_a_constant_response():
    with pytest.warns(PolyformulaWarning, match="constant") as caught:
        result = summary(lm("I(0 * dist + 0.1) ~ speed", data=cars))
    assert np.isnan(result.r_squared)
    assert "Multiple R-squared:    NaN" in str(result)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("right", "new"),
    [
        ("I(speed > 9)", {"speed": ["10"]}),
        ("as.numeric(speed)", {"speed": pd.Categorical([10, 20])}),
        ("poly(speed, 2)", {"speed": pd.to_datetime(["2020-01-01"])}),
        ("I(pace == 'fast')", {"pace": [1]}),
        ("poly(day, 2)", {"day": [2020]}),
    ],
)
def test_a_changed_type_inside_a_call(right, new):
    day, pace = pd.date_range("2020", periods=50), np.where(cars["speed"] > 15, "fast", "slow")
    fit = lm(f"dist ~ {right}", data=cars.assign(day=day, pace=pace))
    with pytest.raises(PolyformulaError, match="in the fit, but is"):
        predict(fit, new)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: predict(line, cars, "confidence"), "se_fit"),
        (lambda: predict(line, cars, interval="pred", weights=cars.speed[::-1]), "another order"),
        (lambda: anova(line, update(line, ". ~ 1"), scale="a"), "scale"),
        (lambda: lm("dist ~ speed", cars, singular_ok="no"), "singular_ok"),
        (lambda: lm("dist ~ speed", cars, subset="c(1, 2, NA, 4)"), "missing value"),
        (lambda: lm("dist ~ speed", cars, subset="NA"), "`subset` is missing"),
        (lambda: lm("dist ~ ns(speed, df = 2.5)", cars), "must be whole"),
        (lambda: lm("I(dist * 1e200) ~ speed", cars), "too large"),
        (lambda: lm("I(dist * 1e-200) ~ speed", cars), "too small"),
        (lambda: lm("dist ~ matrix(1, 1e5, 2)[, rep(1, 1e5)]", cars), "limit"),
        (lambda: lm("dist ~ paste(1:1000001)", cars), "limit"),
    ],
)
def test_what_would_give_a_wrong_answer_or_a_long_wait(action, message):
    with pytest.raises(PolyformulaError, match=message):
        action()


def test_contrasts_for_the_remaining_levels_end_the_warning(recwarn):
    d = dataset("warpbreaks")
    fit = lm(
        "breaks ~ C(tension, sum)", d, "tension != 'H'", contrasts={"C(tension, sum)": "contr.sum"}
    )
    assert coef(fit).index[1] == "C(tension, sum)1" and not recwarn
