import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from polyformula import PolyformulaError, PolyformulaWarning, r, read_csv

pytestmark = pytest.mark.filterwarnings("error")
TABLE = [["x", "y"], [1, 2], [3, 4]]


def saved(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in rows.items() if isinstance(rows, dict) else ():
            sheet[place] = value
        for row in rows if isinstance(rows, list) else ():
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return io.BytesIO(stream.getvalue())


def test_cells_keep_their_types_below_a_title_and_behind_a_sheet_of_notes():
    day, moment = datetime(2024, 1, 15), datetime(2024, 1, 15, 8, 30)
    rows = [
        ["Trial 3"],
        [],
        [None, "plot", "net weight ", "alive", "sown", "seen", "ratio"],
        [None, "001", 1.234, True, day, moment, 0.5],
        [None, "1", "NA", False, None, day, "#DIV/0!"],
        [None, None, 980, True, day, day, 2],
    ]
    frame = read_csv(saved(notes=[["None yet"]], data=rows))
    assert list(frame) == ["plot", "net.weight", "alive", "sown", "seen", "ratio"]
    assert frame.loc[1].tolist() == ["001", 1.234, True, day, pd.Timestamp(moment, tz="UTC"), "0.5"]
    assert frame.isna().sum().tolist() == [1, 1, 0, 1, 0, 0]


def test_numbers_stored_as_text_are_converted_on_request_and_real_ones_never_regrouped():
    rows = [["a", "b"], ["1,5", 1.234], ["2,25", 980]]
    with pytest.warns(PolyformulaWarning, match="'a' has numbers.*stored as text"):
        assert read_csv(saved(data=rows))["a"].tolist() == ["1,5", "2,25"]
    for options in ({"dec": ","}, {"colClasses": "numeric"}):
        assert read_csv(saved(data=rows), **options).loc[1].tolist() == [1.5, 1.234]


def test_a_sheet_is_chosen_by_name_or_number():
    sheets = {"first": TABLE, "second": [*TABLE, [5, 6]]}
    with pytest.warns(PolyformulaWarning, match='sheet="first"'):
        assert len(read_csv(saved(**sheets))) == 2
    assert [len(read_csv(saved(**sheets), sheet=x)) for x in (1, 2, "second")] == [2, 3, 3]
    with pytest.raises(PolyformulaError, match="no sheet 0.*'first', 'second'"):
        read_csv(saved(**sheets), sheet=0)


def test_readxl_keeps_names_and_empty_rows_and_takes_a_range():
    rows = [[], [None, "net kg", "g", "g"], [None, 1, " a ", "#N/A"], [], [None, 3, "7", 2]]
    frame = r.read_excel(saved(data=rows))
    assert list(frame) == ["net kg", "g...2", "g...3"]
    filled = frame.fillna({"g...2": ""}).fillna(0)
    assert filled.values.tolist() == [
        [1, "a", 0],
        [0, "", 0],
        [3, "7", 2],
    ]
    corner = r.read_xlsx(saved(data=rows), range="data!C5:D5", col_names=False, col_types="numeric")
    assert corner.to_dict("list") == {"...1": [7], "...2": [2]}
    with pytest.warns(PolyformulaWarning, match="'a'.*became NA"):
        r.read_excel(saved(data=rows), col_types=["skip", "numeric", "text"])


def test_a_cell_far_from_the_table_is_refused():
    with pytest.raises(PolyformulaError, match="The limit is 20,000,000"):
        read_csv(saved(data={"A1": "x", "XFD2000": 1}))


def test_a_cell_that_is_merged_down_a_column_stands_in_each_row():
    """This is also the contract test of openpyxl's `_get_source`."""
    d = pd.DataFrame({"id": list("aabbb"), "t": [1, 2, 1, 2, 3], "y": [1.5, None, 3, 4, 5]})
    d.set_index(["id", "t"]).to_excel(saved := io.BytesIO())
    found = read_csv(io.BytesIO(saved.getvalue()))
    assert found["id"].tolist() == list("aabbb") and found["y"].isna().sum() == 1
    assert r.read_excel(io.BytesIO(saved.getvalue()))["id"].isna().sum() == 3  # as readxl's
