"""What we assume of the parts of pandas that it does not promise to keep."""

import numpy as np
import pandas as pd
import pytest

from polyformula.values.labels import column_array
from polyformula.values.to_python import frame_around

FRAME = pd.DataFrame(
    {
        "float": [1.5, np.nan],
        "int": [1, 2],
        "nullable": pd.array([1, None], "Int64"),
        "text": ["a", None],
        "factor": pd.Categorical(["b", "a"]),
        "time": pd.to_datetime(["2020-01-01", "2021-06-01"]).tz_localize("Europe/Paris"),
    }
)


@pytest.mark.parametrize("place", range(FRAME.shape[1]))
def test_a_column_read_directly_is_the_one_that_pandas_gives(place):
    pd.testing.assert_series_equal(
        pd.Series(column_array(FRAME, place)), FRAME.iloc[:, place], check_names=False
    )


def test_a_frame_made_from_a_block_is_the_one_that_pandas_makes():
    columns, index, names = np.arange(6.0).reshape(3, 2), pd.Index([4, 9]), pd.Index(list("abc"))
    expected = pd.DataFrame(columns.T.copy(), index, names)
    pd.testing.assert_frame_equal(frame_around(columns, index, names), expected)
