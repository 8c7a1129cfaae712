import pickle
from math import comb

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from polyformula import (
    PolyformulaError,
    bs,
    coef,
    contr_poly,
    cut,
    data_frame,
    dataset,
    factor,
    fitted,
    lm,
    ns,
    poly,
    polym,
    predict,
    scale,
)


@pytest.fixture(scope="module")
def mtcars():
    return dataset("mtcars")


@pytest.mark.parametrize(
    "term",
    [
        "scale(wt)",
        "bs(wt, 5)",
        "ns(hp, 3)",
        "cut(wt, 3)",
        "findInterval(wt, quantile(wt))",
        "I(cyl %in% range(cyl))",
        "factor(cyl, labels = c('a', 'b', 'c'))",
        "as.numeric(factor(cyl))",
        "as.numeric(interaction(am, vs))",
        "I(ordered(cyl, levels = c(8, 6, 4)) < 6)",
        "C(relevel(factor(gear), '5'), helmert)",
        "addNA(ifelse(hp > 200, NA, am))",
    ],
)
def test_one_row_predicts_as_fitted_after_pickling(mtcars, term):
    fit = pickle.loads(pickle.dumps(lm(f"mpg ~ {term}", mtcars)))
    assert_allclose(predict(fit, mtcars.iloc[[30]]), fitted(fit).iloc[[30]])


def test_a_number_may_come_as_text_an_integer_or_a_float():
    fit = lm("y ~ factor(x)", data_frame(x=[4, 100_000], y=[1, 2, 3, 6]))
    for x in ([4, 100_000], [4.0, 1e5], ["4", "100000"]):
        assert_allclose(predict(fit, data_frame(x=x)), [2, 4])


@pytest.mark.parametrize("term", ["factor(cyl)", "unclass(factor(cyl))", "interaction(cyl, am)"])
def test_an_unseen_level_is_named(mtcars, term):
    with pytest.raises(PolyformulaError, match="new level '5'"):
        predict(lm(f"mpg ~ {term}", mtcars), data_frame(cyl=5, am=1))


@pytest.mark.parametrize("term", ["factor(cyl, levels = c(4, 8))", "factor(cyl, exclude = 6)"])
def test_a_value_left_out_of_the_levels_stays_missing(mtcars, term):
    result = predict(lm(f"mpg ~ {term}", mtcars), data_frame(cyl=[4, 6]))
    assert result.isna().tolist() == [False, True]


def test_a_difference_of_times_keeps_its_unit():
    start = pd.Timestamp("2024-01-01 06:00", tz="UTC")
    d = data_frame(start=start, end=start + pd.to_timedelta([2, 3, 7], unit="h"), y=[4, 6, 14])
    fit = lm("y ~ I(end - start)", d)
    assert_allclose(coef(fit), [0, 2], atol=1e-12)
    assert_allclose(predict(fit, data_frame(start=start, end=start + pd.Timedelta("30min"))), [1])


@pytest.mark.parametrize("make", [scale, bs, lambda x: ns(x, 3), lambda x: poly(x, 2)])
def test_a_basis_keeps_its_index_and_what_it_learned(mtcars, make):
    basis = pickle.loads(pickle.dumps(make(mtcars["wt"])))
    assert basis.index.equals(mtcars.index)
    pd.testing.assert_frame_equal(predict(basis, mtcars["wt"].iloc[[7, 2]]), basis.iloc[[7, 2]])


def test_a_basis_in_several_variables(mtcars):
    first = mtcars.head(1)
    of_frame = poly(mtcars[["wt", "hp"]], degree=2)
    of_vectors = polym(mtcars["wt"], mtcars["hp"], degree=2)
    assert_allclose(predict(of_frame, first[["hp", "am", "wt"]]), of_frame.head(1))
    assert_allclose(predict(of_vectors, first["wt"], first["hp"]), of_frame.head(1))


def test_factors_are_assigned_by_position():
    d = pd.DataFrame({"x": [3, 1, 2]}, index=[2, 2, 0])
    d["level"], d["half"] = factor(d["x"]), cut(d["x"], 2, labels=["low", "high"])
    assert d["level"].tolist() == ["3", "1", "2"]
    assert d["half"].tolist() == ["high", "low", "low"]


def test_polynomial_contrasts_stay_right_at_the_most_levels():
    matrix = contr_poly(95).to_numpy()
    assert_allclose(matrix.T @ matrix, np.eye(94), atol=1e-13)
    # The highest degree is the 94th difference.
    difference = np.array([(-1.0) ** k * comb(94, k) for k in range(95)])
    assert_allclose(matrix[:, -1], difference / np.linalg.norm(difference), atol=1e-13)
