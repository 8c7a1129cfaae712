import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from polyformula import PolyformulaError
from polyformula.values.coercion import as_factor
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Array, Logical, Times, numbers
from polyformula.values.to_python import to_python

WORDS = ["b", None, "A", "a"]
DAYS = [dt.date(1970, 1, 3), None, dt.date(1969, 12, 31)]


def containers(items, *pandas_types):
    arrow = pa.array(items)
    return [
        items,
        tuple(items),
        np.array(items, dtype=object),
        pd.Series(items, index=[9] * len(items)),
        pd.Index(items),
        pd.Series(arrow, dtype=pd.ArrowDtype(arrow.type)),
        *(pd.Series(items, dtype=kind) for kind in pandas_types),
        arrow,
        pa.chunked_array([arrow[:1], arrow[1:]]),
        pl.Series(items),
    ]


@pytest.mark.parametrize(
    "given",
    [
        *containers([1, None, 3], "Int8", "Float32", "UInt64", "Sparse[float]"),
        *containers([Decimal(1), None, Decimal(3)]),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        [True, pd.NA, 3.0],
    ],
)
def test_numbers_with_a_gap_are_floats(given):
    value = value_of(given, "x")
    assert value.dtype == np.float64
    assert_array_equal(value, [1, np.nan, 3])


@pytest.mark.parametrize("given", [*containers([1, 2], "Int8", "uint64"), range(1, 3)])
def test_complete_integers_stay_integers(given):
    value = value_of(given, "x")
    assert value.dtype == np.int64 and value.tolist() == [1, 2]


@pytest.mark.parametrize("given", [[10**30], np.array([2**63], dtype=np.uint64), [2**63, -1]])
def test_huge_integers_become_floats(given):
    assert value_of(given, "x")[0] == float(given[0])


@pytest.mark.parametrize(
    "given",
    [*containers([True, None, False], "boolean"), np.ma.array([True, True, False], mask=[0, 1, 0])],
)
def test_truth_values(given):
    value = value_of(given, "x")
    assert isinstance(value, Logical)
    assert_array_equal(value.values, [1, np.nan, 0])


@pytest.mark.parametrize("repeats", [1, 100, 700])
def test_text_of_any_length_and_storage(repeats):
    words = [*WORDS * repeats, "last"]
    for given in containers(words, "string[python]", "string[pyarrow]", object):
        value = value_of(given, "x")
        assert value.is_text and as_factor(value).levels == ("a", "A", "b", "last")
        assert as_factor(value).codes.tolist() == [2, -1, 1, 0] * repeats + [3]


def test_long_fixed_width_text():
    words = np.random.default_rng(1).choice(["", "é", "ab", "ba", "a b"], 6000)[::2]
    assert to_python(value_of(words, "x")).tolist() == words.tolist()


@pytest.mark.parametrize("given", containers(DAYS, "datetime64[ns]", "datetime64[s]"))
def test_dates_count_days(given):
    value = value_of(given, "x")
    assert isinstance(value, Times) and value.is_date
    assert_array_equal(numbers(value), [2, np.nan, -1])


@pytest.mark.parametrize(
    "moment",
    [
        dt.datetime(1970, 1, 1, 1, tzinfo=dt.UTC),
        dt.datetime(1970, 1, 1, 2, tzinfo=ZoneInfo("Europe/Paris")),
    ],
)
def test_times_with_a_zone_count_seconds(moment):
    for given in containers([moment, None]):
        assert_array_equal(numbers(value_of(given, "x")), [3600, np.nan])


@pytest.mark.parametrize("given", containers([dt.timedelta(hours=36), None]))
def test_durations_count_days(given):
    assert_array_equal(value_of(given, "x"), [1.5, np.nan])


@pytest.mark.parametrize(
    "given",
    [
        pd.Categorical(["a", None, "z"], categories=["z", "m", "a"]),
        pl.Series(["a", None, "z"], dtype=pl.Enum(["z", "m", "a"])),
        pa.DictionaryArray.from_arrays([2, None, 0], ["z", "m", "a"]),
        pd.arrays.ArrowExtensionArray(pa.DictionaryArray.from_arrays([2, None, 0], list("zma"))),
    ],
)
def test_declared_levels_keep_their_order(given):
    value = value_of(given, "x")
    assert (value.levels, value.codes.tolist(), value.is_text) == (tuple("zma"), [2, -1, 0], False)


@pytest.mark.parametrize(
    ("given", "levels"),
    [
        (pd.Categorical([4.0, 1e5]), ("4", "1e+05")),
        (pd.Categorical([0.1 + 0.2, 0.3]), ("0.3",)),
        (pd.Categorical([True, False]), ("FALSE", "TRUE")),
        (pd.Categorical(pd.to_datetime(["2020-02-03"])), ("2020-02-03",)),
        (pd.cut([1], [0, 2.5, 10]), ("(0,2.5]", "(2.5,10]")),
        (pd.cut([1], [0, 5], right=False), ("[0,5)",)),
        ([2.0, "n/a", True], ("2", "n/a", "TRUE")),
    ],
)
def test_levels_are_spelt_as_in_r(given, levels):
    assert value_of(given, "x").levels == levels


@pytest.mark.parametrize(
    "given",
    [
        np.array([[1, 2], [3, 4]]),
        [[1, 2], [3, 4]],
        np.ma.array([[1, 2], [3, 4]]),
        pd.DataFrame({"a": [1, 3], "b": [2.0, 4]}),
        pl.DataFrame({"a": [1, 3], "b": [2.0, 4]}),
    ],
)
def test_matrices(given):
    value = value_of(given, "x")
    assert isinstance(value, Array) and numbers(value).tolist() == [[1, 2], [3, 4]]


def test_values_are_private_copies():
    array, categories = np.array([1.0, 2.0]), pd.Categorical(["a", "b"])
    for given in (array, pd.Series(array, copy=False), pl.Series(array), pa.array(array)):
        assert not np.shares_memory(value_of(given, "x"), array)
    assert not np.shares_memory(value_of(categories, "x").codes, categories.codes)


@pytest.mark.parametrize(
    "given",
    [
        {1, 2},
        print,
        [1j],
        np.array([1j]),
        np.array([b"a"]),
        np.zeros((2, 2, 2)),
        [[1], [2, 3]],
        [10**400],
        pd.DataFrame({"g": ["a"]}),
        pd.period_range("2020", periods=2, freq="Y"),
        pl.Series([[1], [2, 3]]),
    ],
)
def test_other_values_are_refused_by_name(given):
    with pytest.raises(PolyformulaError, match="'dose'"):
        value_of(given, "dose")
