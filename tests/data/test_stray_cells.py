import numpy as np
import pandas as pd
import pytest

from polyformula.data.datasets.catalog import dataset, dataset_names
from polyformula.data.stray_cells import check_not_stray
from polyformula.errors import PolyformulaError

SPEEDS = [f"{speed:g}" for speed in dataset("cars")["speed"]]
DISTANCES = [f"{distance:g}" for distance in dataset("cars")["dist"]]
WEIGHTS = [str(weight) for weight in dataset("mtcars")["wt"]]


def check(cells):
    codes, levels = pd.factorize(np.array(cells, dtype=object), sort=True)
    return check_not_stray("x", list(levels), codes, lambda: range(1, len(cells) + 1))


@pytest.mark.parametrize("column", [SPEEDS, DISTANCES, WEIGHTS])
@pytest.mark.parametrize(
    "cell", ["n/a", "1,234", "12 kg", "$5", "?", "-", "", "#DIV/0!", "about 12", "1O", "3,5"]
)
def test_one_stray_cell_is_named_with_its_row(column, cell):
    with pytest.raises(PolyformulaError, match=r"factor\(x\)") as error:
        check([*column[:6], cell, None, *column[6:]])
    assert f"{cell!r} in row 7 " in str(error.value)


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ([*(weight.replace(".", ",") for weight in WEIGHTS), "n/a"], "'n/a' in row.*na_strings"),
        ([weight.replace(".", ",") for weight in WEIGHTS], "dec="),
        ([f"{weight} kg" for weight in WEIGHTS], "Remove the unit"),
        ([f"${distance}" for distance in DISTANCES], "Remove the unit"),
        (WEIGHTS, "stored as text"),
        (DISTANCES, "stored as text"),
        (["4", "6", "8", "?"] * 8, "na_strings="),
        ([*WEIGHTS, "<0.5", "<0.5"], "Correct the cell"),
        ([*map(str, range(20, 40))] * 5 + ["unknown"] * 2, "'unknown' in row 101"),
        ([*map(str, range(20, 40))] * 5 + ["withheld"] * 9, "'withheld' in row 101"),
        ([*map(str, range(20, 40))] * 5 + ["x"] * 2, "'x' in row 101"),
        ([*"012345", "refused"] * 9, "'refused' in row 7"),
        (["1.5", "(2.5)", "(0.25)", "4", "3.5-", "(7)"], "minus sign"),
    ],
)
def test_a_column_that_is_numbers_throughout_is_refused(cells, advice):
    with pytest.raises(PolyformulaError, match=advice):
        check(cells)


@pytest.mark.parametrize("repeats", [2, 10])
@pytest.mark.parametrize(
    "levels",
    [
        ["1", "2", "3", "4+"],
        ["0", "10", "control"],
        ["0.5", "1", "2"],
        ["5 mg", "10 mg", "20 mg"],
        ["yes", "no", "n/a"],
        ["25-34", "35-44", "45-54", "55-64", "65-74", "75+"],
        [f"({low},{low + 1}]" for low in range(40)],
        [*map(str, range(1, 23)), "X", "Y"],
        [f"{year}Q{quarter}" for year in range(2000, 2020) for quarter in range(1, 5)],
        [f"2024-01-{day:02}" for day in range(1, 32)],
        [f"{form}{stream}" for form in range(1, 20) for stream in "AB"],
        [str(number) for number in range(100, 900, 7)],
    ],
)
def test_real_factors_pass(levels, repeats):
    assert check(levels * repeats) is None


@pytest.mark.parametrize("repeats", [1, 2, 10])
@pytest.mark.parametrize(("last", "codes"), [(5, ["K"]), (12, ["Pre-K", "K"]), (30, ["X"])])
def test_a_numbering_may_have_letters_in_it(last, codes, repeats):
    assert check([*map(str, range(1, last + 1))] * repeats + codes) is None


def test_the_factors_of_every_data_set_pass():
    frames = [x for x in map(dataset, dataset_names()) if isinstance(x, pd.DataFrame)]
    for frame in frames:
        for _, column in frame.select_dtypes("category").items():
            assert check(column.tolist()) is None


def test_unused_levels_are_not_blamed():
    assert check_not_stray("x", ["1", "2", "n/a"], np.array([0, 1, 0, 1]), list) is None
