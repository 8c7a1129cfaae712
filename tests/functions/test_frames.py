import numpy as np
import pandas as pd
import pytest

from polyformula.errors import PolyformulaError
from polyformula.functions.frames.ends import head, tail
from polyformula.functions.frames.making import data_frame


def test_columns_of_every_kind():
    frame = data_frame(
        {"top speed": range(2)},
        flag=[True, None],
        text="a",
        group=pd.Categorical(["b"], ["b", "a"], ordered=True),
        column=np.ones((2, 1)),
        absent=None,
    )
    assert list(frame.index) == [1, 2]
    assert [dtype.kind for dtype in frame.dtypes] == list("ibOOff")
    assert frame["group"].cat.ordered and list(frame["group"]) == ["b", "b"]
    assert frame.isna().sum().tolist() == [0, 1, 0, 0, 0, 2]


def test_series_lend_their_labels():
    assert data_frame(x=pd.Series([1, 2], ["b", "a"]), y=[3, 4]).loc["b"].tolist() == [1, 3]
    assert list(data_frame(x=pd.Series([5, 6])).index) == [0, 1]
    with pytest.raises(PolyformulaError, match="another order"):
        data_frame(x=pd.Series([1, 2], ["b", "a"]), y=pd.Series([3, 4], ["a", "b"]))
    assert list(data_frame(x=pd.Series([1, 2], ["a", "a"])).index) == [1, 2]
    assert list(data_frame(x=[1, 2], row_names=["p", "q"]).index) == ["p", "q"]


def test_results_share_no_memory_with_their_input():
    x = np.zeros(3)
    frame, first = data_frame(x=x), head(x)
    x[0] = 1
    assert frame.loc[1, "x"] == first[0] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: data_frame(x=[1, 2, 3], y=[1, 2]), "'x' has 3 values and 'y' has 2"),
        (lambda: data_frame(x=[], y=1), "different lengths"),
        (lambda: data_frame(x={1, 2}), "as a list"),
        (lambda: data_frame(*[[1, 2]]), "a name for each column"),
        (lambda: data_frame({"x": 1}, x=2), "given twice"),
        (lambda: data_frame(x=[1, 2], row_names=["a"]), "1 labels for 2 rows"),
        (lambda: head(print), "a vector or a frame"),
        (lambda: tail([1], "2"), "one number"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(PolyformulaError, match=message):
        call()


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize(
    ("n", "first", "last"),
    [(2, [1, 2], [2, 3]), (0, [], []), (-2, [1], [3]), (9, [1, 2, 3], [1, 2, 3]), (-9, [], [])],
)
def test_head_and_tail_keep_the_type(kind, n, first, last):
    x = kind([1, 2, 3])
    assert (list(head(x, n)), list(tail(x, n))) == (first, last)
    assert type(head(x, n)) is type(tail(x, n)) is type(x)
