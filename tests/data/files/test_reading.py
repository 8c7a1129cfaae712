import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest

from polyformula.data.datasets.catalog import dataset
from polyformula.data.files.reading import read_csv, read_data_file
from polyformula.errors import PolyformulaError, PolyformulaWarning

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "day,group,income,weight\n"
ROWS = (
    "2024-01-15,café,12500,4.17\n2024-02-03,trt,1340.5,5.581\n"
    "2024-03-04,trt,980,-0.25\n2024-11-30,café,45000,6.11\n"
)
CLEAN = HEADER + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "day": ["2024-01-15", "2024-02-03", "2024-03-04", "2024-11-30"],
        "group": ["café", "trt", "trt", "café"],
        "income": [12500, 1340.5, 980, 45000],
        "weight": [4.17, 5.581, -0.25, 6.11],
    },
    index=range(1, 5),
)


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def replaced(text, old, new):
    for before, after in zip(old, new):
        text = text.replace(before, after)
    return text


def dated(*days):
    return replaced(CLEAN, EXPECTED["day"], days)


def grouped(*incomes):
    return replaced(EUROPEAN, ["12500", "1340,5", "45000"], incomes)


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "white space": CLEAN.replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and a title": "Trial 3, final\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "padded cells": CLEAN.replace(",", " ,\xa0 "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after each row": HEADER + ROWS.replace("\n", ",\n"),
    "title": "Trial 3\n\n" + CLEAN,
    "title with separators": "Trial 3,,,\n,,,\n" + CLEAN,
    "export details": "Exported:,2024-08-13\nRows:,4\n" + CLEAN,
    "title one cell short": "Trial 3, spring, final\n" + CLEAN,
    "group names": "Details,,Values,\n" + CLEAN,
    "separate accent": CLEAN.replace("é", "e\u0301", 1),
    "thousands commas": replaced(CLEAN, ["12500", "1340.5"], ['"12,500"', '"1,340.5"']),
    "thousands points": grouped("12.500", "1.340,5", "45.000"),
    "thousands spaces": grouped("12\u202f500", "1 340,5", "45\xa0000"),
    "minus sign": CLEAN.replace("-0.25", "−0.25"),
    "brackets": CLEAN.replace("-0.25", "(0.25)"),
    "wide digits": CLEAN.replace("4.17", "４．１７"),
    "day first": dated("15/01/2024", "03/02/2024", "04/03/2024", "30/11/2024"),
    "month first": dated("1/15/2024", "2/3/2024", "3/4/2024", "11/30/2024"),
    "month names": dated("15 Jan 2024", "3 Feb 2024", "4 Mar 2024", "30 Nov 2024"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_frame(text):
    pd.testing.assert_frame_equal(read(text), EXPECTED, check_exact=True)


@pytest.mark.parametrize(
    "footer",
    ["Total,,59820.5,15.611", "Yhteensä,,59820.5,15.611", ",,59820.5,", "Source: trial 3", "```"],
)
def test_a_footer_is_left_out_with_a_warning_that_nrows_settles(footer):
    with pytest.warns(PolyformulaWarning, match="line 6.*nrows=4.*nrows=5"):
        pd.testing.assert_frame_equal(read(CLEAN + footer), EXPECTED)
    pd.testing.assert_frame_equal(read(CLEAN + footer, nrows=4), EXPECTED)
    assert len(read(CLEAN + footer, nrows=5)) == 5


@pytest.mark.parametrize(
    "text",
    [
        "g,y\na,1\nb,2\nc,\n",
        "g,y\na,1\nb,2\nc,n/a\n",
        "g,y\nTotal,1\nb,2\nTotal,3\n",
        "x,y\n1,1\n2,2\n3,3\n",
        "x,y\nNA,NA\n2,2\n3,3\n",
        "g,,y\na,b,NA\nc,d,2\ne,f,3\n",
        "g,,h\na,b,c\nc,d,e\ne,f,g\n",
        "x,y\n1,\n2,\n3,3\n",
        "name\nAnn Lee\nBo Li\nCy Wu\n",
        "country,2019,2020\nA,1,2\nB,3,4\nC,5,7\n",
        "id,tags\n1,a;b\n2,c;d\n3,e;f\n",
    ],
)
def test_rows_of_data_are_not_taken_for_titles_or_footers(text):
    assert read(text).shape == (3, text.splitlines()[0].count(",") + 1)


@pytest.mark.parametrize(
    ("text", "message", "options", "settled"),
    [
        ('x\n"1,234"\n"2,500"\n', "'1,234'.*thousands=", {"thousands": ","}, [1234, 2500]),
        ('x,y\n"1,5",1\n"2,5",2\n', "'1,5'.*dec=", {"dec": ","}, [1.5, 2.5]),
        ("x;y\n1.234;1\n980;2\n", "'1.234'.*dec=", {"dec": "."}, [1.234, 980]),
        ("x;y\n1.234;1\n980;2\n", "'1.234'.*thousands=", {"thousands": "."}, [1234, 980]),
        ('x,y\n1.5,1\n"1,234",2\n', "left as text", {"thousands": ","}, [1.5, 1234]),
        ("x\n01/02/2024\n", "date_format=", {"date_format": "%d/%m/%Y"}, ["2024-02-01"]),
        ("date\n45306\n", "Date", {"colClasses": "Date"}, [pd.Timestamp("2024-01-15")]),
        ("1,2\n3,4\n", "header=False", {"header": False}, [1, 3]),
        ("x,y\n1,2,5\n2,3,5\n", "row_names=1", {"row_names": 1}, [2, 3]),
        ("g\ntrt\nTrt\n", "'Trt' .row 2", {"colClasses": "character"}, ["trt", "Trt"]),
    ],
)
def test_an_ambiguous_file_warns_and_names_what_settles_it(text, message, options, settled):
    with pytest.warns(PolyformulaWarning, match=message):
        read(text)
    assert read(text, **options).iloc[:, 0].tolist() == settled


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        (CLEAN, {"skip": 9}, "empty after line 9"),
        (HEADER + ",,EUR,kg\n" + ROWS, {}, r"'EUR'.*skip_lines=\[2\]"),
        ("Exported,today\nx,y\n1,2\n3,4\n", {}, "skip=1"),
        (CLEAN.replace("12500", "12,500"), {}, "Line 2 has more cells"),
        ("x,y\n" + "1,2\n" * 600 + "1,2,3\n", {}, "Line 602 has 3 cells"),
        ('x,y\n1,2\n3,"4\n', {}, "line 3 is never closed"),
        ("x\n1,5\n2,5\n", {}, 'sep=";"'),
        (CLEAN, {"row_names": "group"}, "repeats 'trt'"),
        (CLEAN, {"row_names": "grup"}, "Did you mean 'group'"),
        (CLEAN, {"row_names": 0}, "from 1 to 4"),
        (CLEAN, {"colClasses": {"group": "numeric"}}, "holds 'café'"),
        (CLEAN, {"colClasses": {"group": "Date"}}, "date_format="),
        (CLEAN, {"colClasses": "float"}, "not 'float'"),
        (CLEAN, {"col_names": ["a"]}, "1 names for 4 columns"),
        (CLEAN, {"sep": ", "}, "one ASCII character"),
        (CLEAN, {"header": None}, "True or False"),
        (CLEAN, {"skip": -1}, "whole number"),
    ],
)
def test_errors_name_the_cause(text, options, message):
    with pytest.raises(PolyformulaError, match=message):
        read(text, **options)


def test_skip_lines_leaves_out_a_row_of_units():
    pd.testing.assert_frame_equal(read(HEADER + ",,EUR,kg\n" + ROWS, skip_lines=[2]), EXPECTED)


def test_numbers_come_back_exactly():
    values = np.random.default_rng(1).normal(size=500) * 10.0 ** np.arange(-250, 250)
    assert read("x\n" + "\n".join(map(repr, values.tolist())))["x"].tolist() == values.tolist()
    assert read("x\n9007199254740993\n")["x"].tolist() == [9007199254740993]


def test_only_numbers_become_numbers():
    frame = read("a,b,c,d\n1_2,None,n/a,10²\n3_4,null,5,10³\n")
    assert frame.to_numpy().tolist() == [["1_2", "None", "n/a", "10²"], ["3_4", "null", "5", "10³"]]


@pytest.mark.parametrize("name", ["airquality", "iris", "longley", "mtcars", "penguins"])
def test_every_data_set_survives_a_european_file(name):
    frame = dataset(name)
    back = read(frame.to_csv(sep=";", decimal=",", na_rep="NA"), row_names=1)
    assert list(back) == list(frame)
    pd.testing.assert_frame_equal(
        back[frame.select_dtypes("number").columns].reset_index(drop=True),
        frame.select_dtypes("number").reset_index(drop=True),
        check_exact=True,
    )


def test_paths_urls_compression_and_encodings(tmp_path):
    path = tmp_path / "trial.csv"
    path.write_bytes(CLEAN.encode("utf-8-sig"))
    (tmp_path / "trial.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    for source in (path, path.as_uri(), f"{path}.gz", io.BytesIO(CLEAN.encode())):
        pd.testing.assert_frame_equal(read_csv(source), EXPECTED)
    path.write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(PolyformulaError, match="fileEncoding="):
        read_csv(path)
    pd.testing.assert_frame_equal(read_data_file(path, fileEncoding="cp1252"), EXPECTED)
    with pytest.raises(PolyformulaError, match="absent.csv"):
        read_csv(tmp_path / "absent.csv")


def test_a_workbook_is_read_as_a_text_file_is(tmp_path):
    path = tmp_path / "trial.XLSX"
    table = EXPECTED.assign(day=pd.to_datetime(EXPECTED["day"]))
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["None yet"]}).to_excel(book, sheet_name="notes", index=False)
        named = table.rename(columns={"weight": "net weight"})
        named.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "Trial 3"
    expected = table.rename(columns={"weight": "net.weight"})
    pd.testing.assert_frame_equal(read_data_file(path), expected, check_exact=True)
    path.write_text(CLEAN, encoding="utf-8")
    with pytest.raises(PolyformulaError, match="not an .xlsx workbook"):
        read_data_file(path)


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("a.xlsx", "openpyxl", "excel"), ("a.rds", "rdata", "rdata")]
)
def test_a_missing_extra_names_the_install_command(monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(PolyformulaError, match=rf'pip install "\.\[{extra}\]"'):
        read_data_file(name)


def test_one_short_code_in_another_case_is_pointed_out():
    with pytest.warns(PolyformulaWarning, match="both 'VC' and 'vc' .row 5"):
        read_csv(io.StringIO("supp\n" + "VC\n" * 4 + "vc\n"))
