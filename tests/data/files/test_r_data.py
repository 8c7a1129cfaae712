"""The files in saved/ come from tests/tools/save_r_files.R."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polyformula.data.datasets.catalog import dataset
from polyformula.data.files.r_data import load, readRDS
from polyformula.errors import PolyformulaError

pytestmark = pytest.mark.filterwarnings("error")
SAVED = Path(__file__).with_name("saved")


def test_a_frame_keeps_its_types_labels_and_missing_values():
    plants = readRDS(SAVED / "plants.rds")
    expected = pd.DataFrame(
        {
            "weight": [4.17, np.nan, 5.18, 0.1 + 0.2],
            "leaves": [3, 5, np.nan, 8],
            "dose": pd.Categorical(["high", "low", None, "low"], ["low", "medium", "high"], True),
            "site": ["Zürich", None, "None", "Bern"],
            "alive": pd.array([True, None, False, True], dtype="boolean"),
            "sown": pd.to_datetime(["2024-01-15", None, "1969-12-31", "2024-03-01"]),
            "plot": np.arange(1, 5, dtype=np.int64),
        },
        index=list("abcd"),
    ).astype({"sown": plants["sown"].dtype})
    assert plants["sown"].dtype.kind == "M"
    pd.testing.assert_frame_equal(plants, expected, check_exact=True)


def test_a_tibble_with_times_and_a_scaled_column():
    tibble = readRDS(io.BytesIO((SAVED / "tibble.rds").read_bytes()))
    assert tibble["z"].to_dict() == {1: -1, 2: 0, 3: 1}
    assert tibble.loc[1, "at"].isoformat() == "2024-06-01T12:00:00+02:00"


def test_load_gives_every_object_by_name():
    saved = load(SAVED / "workspace.RData")
    assert list(saved) == ["plants", "kept", "heights"]
    assert list(saved["heights"]) == [1.7, 1.8]
    pd.testing.assert_frame_equal(saved["kept"], dataset("cars").loc[[7, 3]])


def test_times_from_strptime_and_a_level_of_na():
    coded = readRDS(SAVED / "coded.rds")
    assert coded.loc[1, "read"].isoformat() == "2024-03-31T08:30:00+09:00"
    assert coded["read"].isna().tolist() == [False, True, False, True, False, True]
    assert coded["answer"].cat.codes.tolist() == [0, 2, 1, 2, 0, 1]


def test_functions_and_fits_do_not_hide_the_data_of_a_workspace():
    saved = load(SAVED / "session.RData")
    assert list(saved) == ["counts", "women"]
    assert saved["counts"].loc["A", "M"] == 9
    pd.testing.assert_frame_equal(saved["women"], dataset("women"))


@pytest.mark.parametrize(
    ("reader", "file", "message"),
    [
        (readRDS, SAVED / "workspace.RData", r"use load\(\)"),
        (load, SAVED / "plants.rds", r"use readRDS\(\)"),
        (readRDS, io.BytesIO(b"x,y\n1,2\n"), "not saved by R"),
        (readRDS, SAVED / "endless.rds", "The limit is"),
    ],
)
def test_errors_name_the_cause(reader, file, message):
    with pytest.raises(PolyformulaError, match=message):
        reader(file)
