import pickle

import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError, dataset, factor, lm, nobs, predict, r
from polyformula.errors import DEPARTURES
from polyformula.values.labels import as_tibble, groups_of, is_tibble


def test_a_subset_by_labels_that_repeat_is_refused():
    twice = pd.concat([dataset("cars")] * 2)
    mask = np.arange(100) < 13
    assert nobs(lm("dist ~ speed", twice, subset=mask)) == 13
    with pytest.raises(PolyformulaError, match="Pass the mask"):
        lm("dist ~ speed", twice, subset=twice.index[mask])


def test_an_index_in_a_dict_is_a_column():
    fit = lm("y ~ x", data={"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    assert predict(fit, {"x": pd.Index([3, 1])}).loc[1] == pytest.approx(3.3)


@pytest.mark.parametrize("made", [list, factor])
def test_codes_with_letters_are_levels(made):
    codes = [f"{k:02}" for k in range(1, 41)] + [f"{k}{end}" for k in range(41, 49) for end in "AB"]
    fit = lm("y ~ site", {"site": made(codes * 2), "y": np.arange(112.0) % 5})
    assert len(fit.coefficients) == 56


def test_a_factor_is_never_taken_for_numbers_with_a_stray_cell():
    cells = [*(f"{k / 7:.2f}" for k in range(30)), "?"] * 2
    assert nobs(lm("y ~ x", {"x": factor(cells), "y": np.arange(62.0) % 5})) == 62
    with pytest.raises(PolyformulaError, match="looks like numbers"):
        lm("y ~ x", {"x": cells, "y": np.arange(62.0) % 5})


@pytest.mark.parametrize(
    "change",
    [
        lambda d: r.at(d)[[3, 3, 99], :],
        lambda d: r.at(d)[:, "speed"],
        lambda d: r.put(d, 51, "dist", value=1),
        lambda d: r.put_element(d, "z", value=1),
        lambda d: r.rbind(d, d),
        lambda d: r.tail(d, 2),
        lambda d: r.split(d, "~ speed")["7"],
        r.unique,
    ],
)
def test_a_tibble_stays_one_with_its_groups(change):
    result = change(as_tibble(dataset("cars"), ["speed"]))
    assert groups_of(result) == ("speed",)
    assert list(result.index) == list(range(1, len(result) + 1))


def test_base_functions_give_a_plain_frame_and_leave_the_tibble_alone():
    tibble = as_tibble(dataset("cars"), ["speed"])
    assert not any(map(is_tibble, [r.as_data_frame(tibble), r.transform(tibble, k=1)]))
    assert groups_of(r.set_names(tibble, value=["a", "b"])) == ("a",)
    assert groups_of(tibble) == ("speed",)


def test_a_unit_survives_pandas_and_a_pickle():
    frame = r.data_frame(wait=r.as_difftime([1, 2, 3], units="hours"))
    again = pickle.loads(pickle.dumps(pd.concat([frame, frame[frame["wait"] > 1]])))
    assert r.units(again["wait"]) == "hours"
    assert again["wait"].sum() == 11


def test_new_data_is_put_in_the_unit_of_the_fit():
    fit = lm("y ~ wait", {"wait": r.as_difftime([1, 2, 3], units="hours"), "y": [1, 2, 3.5]})
    minutes = predict(fit, {"wait": r.as_difftime([120], units="mins")})
    assert minutes.item() == pytest.approx(fit.fitted_values.iloc[1])


def test_a_class_that_would_need_methods_is_refused():
    with pytest.raises(PolyformulaError, match="class 'person'"):
        r.structure({"age": 3}, class_="person")


@pytest.mark.parametrize(
    ("term", "departs"),
    [
        ("I(speed - mean(speed))", True),
        ("I(scale(speed)^2)", True),
        ("poly(speed, 2)", False),
        ("log(speed) + relevel(factor(speed > 9), 2)", False),
    ],
)
def test_predict_says_where_r_would_learn_again(term, departs):
    cars = dataset("cars")
    fit, token = lm(f"dist ~ {term}", cars), DEPARTURES.set(heard := [])
    try:
        predict(fit, cars.iloc[:3])
    finally:
        DEPARTURES.reset(token)
    assert bool(heard) == departs


@pytest.mark.parametrize("rows", [lambda d: r.head(d, 1), lambda d: r.at(d)[1:2, :], r.na_omit])
def test_integers_stay_integers_in_a_tibble_without_their_na(rows):
    assert r.is_integer(rows(as_tibble(dataset("airquality")))["Ozone"])


def test_a_formula_is_as_long_as_its_call():
    assert [r.length(r.as_formula(text)) for text in ("y ~ x + z", "~ x")] == [3, 2]


def test_frames_with_other_row_names_are_not_all_equal():
    cars = dataset("cars")
    assert not r.isTRUE(r.all_equal(cars.iloc[[0]], cars.iloc[[0]].set_axis(["a"])))
    assert r.all_equal(cars.iloc[[0]], cars.iloc[[0]].set_axis(["a"]), check_attributes=False)


def test_a_running_product_tells_nan_from_na():
    assert r.is_nan(r.cumprod([0, np.inf, np.nan])).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "function",
    [
        lambda d: r.is_element(d, 4),
        lambda d: r.setdiff(d, d),
        lambda d: r.pmax(d, 0),
        lambda d: r.matrix(d, 2),
        r.paste,
        r.as_character,
        r.nchar,
        r.factor,
        r.which_max,
        r.diff,
    ],
)
def test_a_frame_is_not_spread_into_a_vector(function):
    with pytest.raises(PolyformulaError, match="it is a data frame"):
        function(dataset("cars").iloc[:3])


def test_a_count_is_an_integer_and_a_literal_is_not():
    assert r.identical(r.length([1, 2]), r.as_integer(2))
    assert not r.identical(2, r.as_integer(2))
