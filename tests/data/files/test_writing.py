import pandas as pd
import pytest

from polyformula import PolyformulaError, dataset, r, read_csv


def test_what_is_written_is_read_back(tmp_path):
    cars, path = dataset("mtcars"), tmp_path / "cars.txt"
    r.write_csv(cars, path)
    pd.testing.assert_frame_equal(read_csv(path, row_names=1), cars, check_dtype=False)
    r.write_table(cars.iloc[:5], path)
    r.write_table(cars.iloc[5:], path, append=True, col_names=False)
    pd.testing.assert_frame_equal(r.read_table(path), cars, check_dtype=False)


def test_text_that_cannot_be_encoded_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old.csv").write_text("kept")
    with pytest.raises(PolyformulaError, match="Cannot write.*old.csv"):
        r.write_csv(pd.DataFrame({"town": ["東京"]}), path, fileEncoding="cp1252")
    assert path.read_text() == "kept"
