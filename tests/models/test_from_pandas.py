"""What pandas' users hand to a model: long identifiers, labelled Series, times and chains."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from polyformula import *
from polyformula import r

CARS = dataset("mtcars").reset_index(drop=True)
GROUPED = {
    "feols": lambda d: coef(feols("mpg ~ wt | g", d)),
    "lm_robust": lambda d: coef(lm_robust("mpg ~ wt", d, fixed_effects="~ g")),
    "lmer": lambda d: predict(lmer("mpg ~ wt + (1 | g)", d), d),
    "lme": lambda d: fitted(lme("mpg ~ wt", d, random="~ 1 | g")),
    "vcovCL": lambda d: vcovCL(lm("mpg ~ wt", d), "~ g"),
}


@pytest.mark.parametrize("model", GROUPED)
def test_long_identifiers_stay_apart_or_are_refused(model):
    fit, groups = GROUPED[model], CARS["cyl"].astype(int) // 2
    assert_allclose(fit(CARS.assign(g=groups + 4 * 10**15)), fit(CARS.assign(g=groups)))
    with pytest.raises(PolyformulaError, match="cannot be told apart"):
        fit(CARS.assign(g=groups + 2**60))


def test_integers_that_r_cannot_hold_are_not_saved(tmp_path):
    with pytest.raises(PolyformulaError, match="as text"):
        r.saveRDS(np.array([2**60, 2**60 + 1]), tmp_path / "x.rds")


def test_update_reads_the_frame_behind_pandas_ways_to_pick_rows():
    d = CARS.copy()
    fits = [lm("mpg ~ wt", d.query("cyl > 4")), lm("mpg ~ wt", d.sort_values("qsec").head(20))]
    changed = lm("mpg ~ wt", d.head(20).assign(hp=np.arange(20.0)))
    doubled = lm("mpg ~ wt", d.head(20)[["mpg", "wt", "hp"]].mul(2))
    assert_allclose(model_frame(update(doubled, ". ~ . + hp"))["hp"], 2 * d["hp"].head(20))
    d["hp"] = np.log(d["hp"])
    for fit in fits:
        wanted = lm("mpg ~ wt + hp", d.loc[fitted(fit).index])
        assert_allclose(coef(update(fit, ". ~ . + hp")), coef(wanted))
    assert_allclose(model_frame(update(changed, ". ~ . + hp"))["hp"], np.arange(20.0))


def test_labels_in_another_order_are_refused_under_a_key_and_as_folds():
    rolled = CARS.groupby("cyl")["wt"].rolling(1).mean()
    with pytest.raises(PolyformulaError, match="another order"):
        lm("mpg ~ rolled", CARS)
    with pytest.raises(PolyformulaError, match="another order"):
        cv_glmnet("mpg ~ wt + hp", CARS, foldid=CARS.sort_values("wt")["gear"])


def test_a_spline_of_two_series_keeps_their_labels_and_their_clock():
    times = pd.Series(pd.date_range("2024-03-09", periods=32, freq="h", tz="UTC"))
    fit = smooth_spline(times, CARS["mpg"], df=3)
    assert fitted(fit).index.equals(CARS.index)
    assert_allclose(predict(fit, times.dt.tz_localize(None)).y, fitted(fit))


def test_the_average_slope_of_a_date_is_by_day():
    fit = lm("mpg ~ day + wt", CARS.assign(day=pd.date_range("2024-01-01", periods=32)))
    assert_allclose(avg_slopes(fit)["estimate"], coef(fit)[["day", "wt"]], 1e-5)


def test_none_in_a_dict_is_a_missing_predictor():
    assert predict(lm("mpg ~ wt + hp", CARS), {"wt": 3, "hp": None}).isna().all()


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda d: lm("mpg ~ I(~am)", d), "!x"),
        (lambda d: summary(d.assign(p=pd.Period("2024"))), "to_timestamp"),
        (lambda d: plm("mpg ~ wt", d.set_index(["cyl", "qsec"])), "reset_index"),
        (lambda d: plm("mpg ~ wt", d.set_index("cyl"), index="cyl"), "reset_index"),
        (lambda d: r.filter(d, lambda d: d.wt > 3), r'd\["wt"\]'),
    ],
)
def test_a_habit_of_pandas_gets_our_spelling(call, advice):
    with pytest.raises((PolyformulaError, AttributeError), match=advice):
        call(CARS)


def test_merge_by_several_keys_keeps_long_identifiers_apart():
    d = pd.DataFrame({"id": 1e15 + np.arange(3), "wave": 1})
    assert len(r.merge(d, d)) == 3
