"""The short ways of `at` and `put` give what the general ones give."""

import itertools
import operator

import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError, dataset, r
from polyformula.calls.registry import required_function
from polyformula.values.printing import printed

VECTOR, MATRIX = np.array([1.5, np.nan, 3.5]), np.arange(6.0).reshape(2, 3)
PLACES = [-4, -1, 0, 0.5, 1, 2, 2.0, 2.9, np.int64(3), 3.5, 4, np.nan, ...]


def outcome(compute, *arguments):
    try:
        return printed(compute(*arguments))
    except PolyformulaError as error:
        return str(error)


def as_vectors(key):
    return tuple(k if k is ... or isinstance(k, str) else [k] for k in key)


@pytest.mark.parametrize(
    "x",
    [
        VECTOR,
        MATRIX,
        r.matrix(MATRIX, 2, dimnames=[["a", "b"], ["p", "q", "s"]]),
        r.matrix(MATRIX, 2, dimnames=[None, ["p", "q", "s"]]),
        r.matrix(MATRIX, 2, dimnames=[["a", "b"], None]),
        r.data_frame(p=[1.5, 2.5], q=[1, 2], s=["u", "v"]),
        r.data_frame(s=["u", None, "w"])["s"],
        r.tibble(s=["u", None, "w"])["s"],
        r.tibble(p=VECTOR)["p"],
        pd.Series(["u", None, "w"], ["p", "q", "s"], object),
        np.array(["u", None, "w"], object),
    ],
)
def test_a_number_picks_what_a_vector_of_one_picks(x):
    def pick(key):
        return r.at(x)[key]

    for key in itertools.product([*PLACES, "p", "s", "z"], repeat=x.ndim):
        assert outcome(pick, key) == outcome(pick, as_vectors(key)), key


@pytest.mark.parametrize("x", [VECTOR, MATRIX])
@pytest.mark.parametrize(
    "value", [7, 0.5, True, "a", r.NA, np.array([8.0]), np.ones(3), pd.Series([8.0, 9.0])]
)
def test_a_number_replaces_what_a_vector_of_one_replaces(x, value, recwarn):
    def put(key, copy):
        return r.put(x if copy else x.copy(), *key, value=value, copy=copy)

    before = x.copy()
    for key in itertools.product(PLACES, repeat=x.ndim):
        expected = outcome(put, as_vectors(key), True)
        assert outcome(put, key, True) == outcome(put, key, False) == expected, key
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("place", [-1, 0, 1, 2, 4])
@pytest.mark.parametrize("x", [VECTOR, MATRIX, r.as_integer(VECTOR)])
def test_a_position_in_an_array_serves_as_one_in_a_list(x, place):
    for use in (lambda k: r.at(x)[k], lambda k: r.put(x, k, value=0.5)):
        assert exactly(use(np.array([place]))) == exactly(use([place]))


def test_only_copy_false_changes_the_array_and_never_a_read_only_one():
    x = np.zeros(3)
    assert r.put(x, 2, value=1.0, copy=False) is x and x.tolist() == [0, 1, 0]
    x.flags.writeable = False
    assert r.put(x, 1, value=1.0, copy=False).tolist() == [1, 1, 0] and x[0] == 0


@pytest.mark.parametrize("columns", [{"x": [1.0, 2, 3, 4]}, {"x": [1, 2, 3, 4], "g": list("abcd")}])
@pytest.mark.parametrize(
    "index",
    [
        pd.Index([0, 1, 0, 1]),
        pd.date_range("2020", periods=4, name="day"),
        pd.to_datetime(["2020-01-01", "2020-01-02"] * 2),
        pd.CategoricalIndex(list("abab")),
    ],
)
def test_picked_rows_keep_their_labels_if_those_are_all_different(columns, index):
    frame = pd.DataFrame(columns, index)
    pd.testing.assert_frame_equal(r.subset(frame, "x > 2"), frame.take([2, 3]))


def test_a_string_among_lists_is_an_element_of_a_list():
    items = pd.Series(["a", [1, 2], "c"])
    assert printed(r.at(items)[1]) == printed(r.at(items)[[1]])


def test_a_part_is_independent_of_the_whole():
    matrix, cars = MATRIX.copy(), dataset("cars")
    r.at(matrix)[1, :][0] = 9
    for rows in (3, [3, 4], [3, 3]):
        part = r.at(cars)[rows, :]
        part.iloc[0, 0] = 99
        part.columns.name = part.index.name = "changed"
    np.testing.assert_array_equal(matrix, MATRIX)
    pd.testing.assert_frame_equal(cars, dataset("cars"))


@pytest.mark.parametrize("name", ["cars", "mtcars"])
@pytest.mark.parametrize("rows", [1, -1, [2, 1], [1, 2, 3], [5, 5, 2, 5], []])
def test_rows_of_floats_are_as_those_of_any_frame(name, rows):
    frame = dataset(name)
    general = r.at(frame.assign(note="a"))[rows, :].drop(columns="note")
    pd.testing.assert_frame_equal(r.at(frame)[rows, :], general)


def test_single_coefficients_add_up_whatever_their_names(capsys):
    b = pd.Series([1.0, 2.0], ["a", "b"])
    assert r.at(b)[1] + r.at(b)[2] * 10 == 21
    assert (r.at(b)[1] + r.at(b)["b"] * np.array([1, 10])).tolist() == [3, 21]
    r.rprint(np.array([3]) * -r.at(b)[2] + r.at(b)[1])
    assert capsys.readouterr().out == " b \n-5 \n"


def test_a_matrix_column_replaces_itself_and_no_other():
    once = r.put_element(r.data_frame(x=[1, 2]), "m", value=np.eye(2))
    assert r.put_element(once, "m", value=2 * np.eye(2))["m.1"].tolist() == [2, 0]
    with pytest.raises(PolyformulaError, match="would replace the column 'm.1'"):
        r.put_element(r.data_frame(**{"m.1": [5, 6]}), "m", value=np.eye(2))


def exactly(x):
    """Its type, names and bits, which tell NaN from NA."""
    return type(x), printed(x), np.asarray(x).tobytes()


DOUBLES = [2, 0, -3, 0.5, np.float64(1e308), np.nan, r.NaN]
INTEGERS = [np.int64(7), r.nrow(MATRIX), 200_000]
SIGNS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "==": operator.eq,
}


@pytest.mark.parametrize("sign", SIGNS)
def test_single_numbers_give_what_vectors_of_one_give(sign):
    pairs = [*itertools.product(DOUBLES, DOUBLES + INTEGERS), *itertools.product(INTEGERS, DOUBLES)]
    for a, b in pairs:
        found = SIGNS[sign](r.each(a), b)
        expected = required_function(sign).call_from_python(r.c(a), r.c(b))
        assert printed(found) == printed(expected), (a, b)


@pytest.mark.parametrize("sign", ["+", "-", "*", "/"])
@pytest.mark.parametrize("shape", [(2, 1), (2, 2), (2, 3), (1, 2), (4, 1)])
def test_a_vector_goes_down_the_columns_of_a_matrix(sign, shape):
    matrix, vector = np.arange(1.0, 1 + np.prod(shape)).reshape(shape), np.array([0.5, 4])
    for a, b in (matrix, vector), (vector, matrix):
        expected = required_function(sign).call_from_python(a, b)
        assert exactly(SIGNS[sign](r.each(a), b)) == exactly(expected)


@pytest.mark.parametrize("rows", [None, ["a", "b"], ["2", "1"]])
def test_a_matrix_whose_rows_pandas_has_moved(rows):
    moved = r.matrix(MATRIX + 0.5, 2, dimnames=[rows, ["p", "q", "s"]]).iloc[[1, 0]]
    expected = required_function("%*%").call_from_python(moved, np.ones(3))
    assert exactly(r.each(moved) @ np.ones(3)) == exactly(expected)
    for x, key in (moved, (1, ...)), (moved, (2, 3)), (moved, (..., 2)), (moved.iloc[:, 1], (1,)):
        assert printed(r.at(x)[key]) == printed(r.at(x)[as_vectors(key)])


WORDS = ["a", "b", "", "1e+05", np.array(["a", "100000"], object), np.array(["a", None], object)]


@pytest.mark.parametrize("sign", ["==", "!="])
def test_text_beside_a_word_compares_as_any_text_does(sign):
    compare = {"==": operator.eq, "!=": operator.ne}[sign]
    for a, b in itertools.product(WORDS, [*WORDS, pd.Series(["a"], ["p"]), pd.Series([1.0])]):
        expected = required_function(sign).call_from_python(a, b)
        assert exactly(compare(r.each(a), b))[:2] == exactly(expected)[:2], (a, b)


@pytest.mark.parametrize("rows", [1, 3, 5, [3, 1], [3, 3], -1, 0, "new", [True, False], np.nan])
@pytest.mark.parametrize("value", [0.5, [7.0, 8.0], np.arange(4.0), np.nan, np.array([1, 2])])
def test_rows_go_into_a_frame_of_doubles_as_they_go_into_its_columns(rows, value):
    frame = r.data_frame(p=[1.5, 2.5], q=[1.0, 2.0])

    def put(columns):
        return r.put(frame, rows, columns, value=value)

    assert outcome(put, ...) == outcome(put, [1, 2])
    assert frame["p"].tolist() == [1.5, 2.5]
