import pickle

import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError, rprint
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.printing import printed


def test_nan_stays_apart_from_na_through_copies_and_pickles():
    frame = pd.DataFrame({"x": np.array([NOT_A_NUMBER, np.nan]).copy()})
    assert printed(pickle.loads(pickle.dumps(frame))).split() == ["x", "0", "NaN", "1", "NA"]


def test_masked_cells_are_missing():
    assert printed(np.ma.array([[1.0, 2.0]], mask=[[False, True]])).split()[-2:] == ["1", "NA"]


def test_repeated_column_names_all_print():
    assert printed(pd.DataFrame([[1, 2.5]], columns=["a", "a"])) == "  a   a\n0 1 2.5\n"


def test_bad_arguments_are_refused():
    with pytest.raises(PolyformulaError, match="digits must be"):
        rprint(1.5, digits=0)
