"""Text that is left in pandas' own array behaves as text that has been coded."""

import pickle

import pandas as pd
import pytest

from polyformula import r
from polyformula.values.from_python import from_python
from polyformula.values.printing import printed

WORDS = ["b", None, "a", "b", "1e+05", ""]


@pytest.mark.parametrize("words", [WORDS, WORDS * 50, [None, "a"]])
@pytest.mark.parametrize(
    "call",
    [
        lambda d: r.is_na(d),
        lambda d: r.rbind(d, d),
        lambda d: r.cbind(d, k=1),
        lambda d: r.at(d)[[2, 1, 999, None], :],
        lambda d: r.at(d)[-2, "w"],
        lambda d: r.at(d)[1, "w"],
        lambda d: r.each(d["w"].values) == "b",
        lambda d: r.each(d["w"].values) != 100000,
        lambda d: r.match(d["w"], "a"),
        lambda d: r.is_element(d["w"].values, ["a", None]),
        lambda d: r.merge(d, d.head(3), by="x", all=True),
        lambda d: r.identical(d, d.copy()),
        lambda d: r.identical(d["w"].values, d["w"].values[::-1]),
        lambda d: r.table(d["w"], useNA="ifany"),
    ],
)
def test_the_result_is_that_of_an_object_column(words, call):
    coded = pd.DataFrame({"w": pd.Series(words, dtype=object), "x": range(len(words))})
    assert printed(call(coded.infer_objects())) == printed(call(coded))


def test_later_edits_reach_neither_the_value_nor_a_result():
    frame = pd.DataFrame({"w": ["a", "b"]})
    value, result = from_python(frame["w"]).data, r.cbind(frame, k=1)
    frame["w"].array[0] = "edited"
    assert pickle.loads(pickle.dumps(value)).levels == value.levels == ("a", "b")
    assert list(result["w"]) == ["a", "b"]
