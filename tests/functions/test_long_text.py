"""Long text that seldom repeats takes another way, which must give what short text gives."""

import numpy as np
import pandas as pd
import pytest

from polyformula import r

NAMES = pd.Series([None if k % 500 == 7 else f" Name {k}x" for k in range(2400)])
CALLS = {
    "toupper": r.toupper,
    "tolower": r.tolower,
    "trimws": r.trimws,
    "nchar": r.nchar,
    "as_character": r.as_character,
    "substr": lambda x: r.substr(x, 2, 8),
    "startsWith": lambda x: r.startsWith(x, " Name 1"),
    "endsWith": lambda x: r.endsWith(x, "1x"),
    "grepl": lambda x: r.grepl("1.3", x),
    "gsub": lambda x: r.gsub("[0-4]", "-", x),
    "sub with NA": lambda x: r.sub("3", [None], x),
    "paste": lambda x: r.paste("id", x, ["a", None], x, sep="_"),
    "match": lambda x: r.match(x, NAMES),
}


def plain(values):
    return [None if pd.isna(each) else each for each in values]


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "x",
    [NAMES, NAMES + "ßİ", pd.Series(np.arange(2400) * 100)],
    ids=["ASCII", "other letters", "integers"],
)
def test_the_whole_is_its_pieces_end_to_end(call, x):
    pieces = [call(x.iloc[start : start + 800].to_numpy()) for start in (0, 800, 1600)]
    assert plain(call(x)) == [each for piece in pieces for each in plain(piece)]


def test_unique_keeps_one_missing_value_in_its_place():
    assert plain(r.unique(pd.Series(["b", None, "a", "b", None]))) == ["b", None, "a"]
