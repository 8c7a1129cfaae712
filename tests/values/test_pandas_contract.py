"""What we assume of the parts of pandas that it does not promise to keep."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

from polyformula.values import storage
from polyformula.values.to_python import SHARES_SAFELY


class Subclassed(pd.DataFrame):
    _metadata = ["note"]
    _constructor = property(lambda self: Subclassed)


def mixed_frame():
    return pd.DataFrame(
        {
            "float": [1.5, np.nan, 3],
            "int": [1, 2, 3],
            "nullable": pd.array([1, None, 3], "Int64"),
            "text": ["a", None, "c"],
            "factor": pd.Categorical(["b", "a", "b"]),
            "date": pd.to_datetime(["2020-01-01", "2021-06-01", None]),
            "time": pd.date_range("2020-01-01", periods=3, tz="Europe/Paris"),
            "month": pd.period_range("2020-01", periods=3, freq="M"),
            "sparse": pd.arrays.SparseArray([0.0, 2.0, 0.0]),
            "second float": [7.0, 8.0, 9.0],
        }
    )


def subclassed_frame():
    frame = Subclassed(mixed_frame())
    frame.note, frame.attrs["unit"] = "kept", ["mm"]
    return frame


FRAMES = [
    mixed_frame,
    subclassed_frame,
    lambda: pd.DataFrame(np.arange(6.0).reshape(3, 2), pd.RangeIndex(3, name=("a", "tuple"))),
    lambda: mixed_frame().set_index(["int", "text"]),
]


@pytest.mark.parametrize("place", range(mixed_frame().shape[1]))
def test_a_column_read_directly_is_the_one_that_pandas_gives(place):
    column = (frame := mixed_frame()).iloc[:, place]
    for array in storage.column_array(frame, place), storage.series_array(column):
        assert_series_equal(pd.Series(array, name=column.name), column)


def test_numpy_blocks_hold_the_columns_of_plain_numbers():
    frame = mixed_frame().drop(columns="text")
    found = sorted(str(x.tolist()) for block in storage.numpy_blocks(frame) for x in block)
    assert found == ["[1, 2, 3]", "[1.5, nan, 3.0]", "[7.0, 8.0, 9.0]"]


@pytest.mark.parametrize("dtype", [float, int, bool, object])
def test_objects_made_around_arrays_are_those_that_pandas_makes(dtype):
    columns = np.arange(6).reshape(3, 2).astype(dtype)
    index, names = pd.Index([4, 9]), pd.Index(list("abc"))
    frame = storage.frame_around(columns.copy(), index, names)
    series = storage.series_around(columns[0].copy(), index)
    expected = pd.DataFrame(columns.T.copy(), index, names, dtype)
    assert_frame_equal(pickle.loads(pickle.dumps(frame)), expected)
    assert_series_equal(pickle.loads(pickle.dumps(series)), expected["a"].rename(None))
    for each in frame, expected:
        each.insert(1, "new", [0.5, 1.5])
        each.iloc[0, 0] = each.iloc[1, 2]
        del each["c"]
    assert_frame_equal(frame, expected)


@pytest.mark.parametrize("names", [["float", "int", "factor"], ["int", "text", "time"], []])
def test_a_frame_of_arrays_is_the_one_that_pandas_makes(names):
    expected, source = mixed_frame()[names], mixed_frame()
    arrays = [storage.series_array(source[name]) for name in names]
    frame = storage.frame_of(arrays, expected.index.view(), expected.columns.view())
    assert_frame_equal(frame, expected)
    for each in frame, expected:
        each.insert(0, "new", 0.5)
        each.iloc[0] = each.iloc[2]
    assert_frame_equal(frame.take([2, 0]), expected.take([2, 0]))


@pytest.mark.parametrize("dtype", [None, object, "string[python]", "string[pyarrow]"])
@pytest.mark.parametrize("copies", [1, 300])
def test_listed_labels_are_those_that_pandas_lists(dtype, copies):
    index = pd.Index(["b", None, "a", "b"] * copies, dtype)
    assert list(map(repr, storage.listed_labels(index))) == list(map(repr, index.tolist()))


def test_labels_of_another_length_are_refused():
    with pytest.raises(ValueError, match="Length"):
        storage.series_around(np.zeros(3), pd.Index([1, 2]))
    with pytest.raises(ValueError, match="Shape"):
        storage.frame_around(np.zeros((1, 3)), pd.Index([1, 2]), pd.Index(["a"]))


def test_an_index_made_around_an_array_is_the_one_that_pandas_makes():
    labels = np.array(["a", None, "b"], object)
    made = storage.index_around(labels, "g")
    assert_index_equal(made, pd.Index(labels, object, name="g"))
    assert made.get_loc("b") == 2


@pytest.mark.parametrize("dtype", [None, object])
def test_a_view_has_all_that_pandas_gives_one(dtype):
    index = pd.Index(["a", "b"], dtype, name="g")
    view = storage.viewed(index)
    assert vars(view).keys() == vars(index.view()).keys() and view.is_(index)
    assert_index_equal(view, index)
    view.name = "other"
    assert index.name == "g"


@pytest.mark.skipif(not SHARES_SAFELY, reason="pandas 2 does not copy on write")
def test_a_view_outlives_its_index_and_an_edit_of_the_series_that_made_it():
    view = storage.viewed(pd.Index(series := pd.Series([1, 2])))
    series.iloc[0] = 9
    assert view.tolist() == [1, 2]


@pytest.mark.parametrize("name", ["int", "text", "factor", "time", "nullable", ["int", "factor"]])
def test_picked_labels_are_those_that_pandas_picks(name):
    index, places = mixed_frame().set_index(name).index, np.array([2, 0, 2])
    assert_index_equal(storage.picked_index(index, places), index[places])


@pytest.mark.parametrize("name", [*mixed_frame().columns[:-2], ["text", "factor"]])
@pytest.mark.parametrize("label", ["a", "b", "z", "1", 1])
def test_a_label_is_found_where_pandas_finds_it(name, label):
    index = mixed_frame().set_index(name).index
    for each in index, index.astype(object):
        expected = each.get_loc(label) if label in each else None
        np.testing.assert_equal(storage.place_of(each, label), expected)


@pytest.mark.parametrize("make", FRAMES)
def test_taken_rows_are_those_that_pandas_takes_and_share_nothing(make):
    frame, places = make(), np.array([2, 0, 2, 1])
    part, expected = storage.taken_rows(frame, places, frame.index[places]), frame.take(places)
    assert_frame_equal(part, expected)
    assert (type(part), part.attrs) == (type(frame), frame.attrs)
    assert vars(part).get("note") == vars(frame).get("note")
    part.iloc[0, 0], part.columns.name = -1.0, "changed"
    part.insert(0, "new", 0)
    assert_frame_equal(frame, make())


@pytest.mark.parametrize("make", FRAMES)
def test_a_snapshot_is_safe_from_later_edits(make):
    kept = storage.snapshot(frame := make())
    if SHARES_SAFELY:
        frame.iloc[0, 0] = -1.0
    frame.columns.name, frame.index.names = "renamed", ["first", "second"][: frame.index.nlevels]
    frame.insert(0, "new", 0)
    del frame[frame.columns[1]]
    frame.index = [7, 8, 9]
    frame.attrs.setdefault("unit", []).append("cm")
    assert_frame_equal(copy := kept(), make())
    assert (type(copy), copy.attrs) == (type(frame), make().attrs)


@pytest.mark.parametrize("other", ["string[python]", "string[pyarrow]"])
def test_joined_arrays_are_those_that_pandas_joins(other):
    parts = [pd.Series(["a", None], dtype="string[python]"), pd.Series(["b"], dtype=other)]
    joined = storage.joined_arrays([x.array for x in parts])
    assert_series_equal(pd.Series(joined), pd.concat(parts, ignore_index=True))
