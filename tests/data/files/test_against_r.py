"""Files that were once read otherwise than R reads them. save_r_files.R wrote the saved ones."""

import io
from pathlib import Path

import pandas as pd
import pytest

from polyformula import PolyformulaWarning, r, read_csv, readRDS
from polyformula.errors import DEPARTURES
from polyformula.values.labels import is_tibble

SAVED = Path(__file__).parent / "saved"
pytestmark = pytest.mark.filterwarnings("error")


def test_numbers_that_r_turned_into_text_in_a_zstd_file():
    codes = readRDS(SAVED / "codes.rds").fillna("missing")
    assert list(codes["site"]) == ["1", "missing", "NaN", "1e+05", "0.3"]
    assert list(codes["id"]) == ["100000", "missing", "1", "2", "3"]


def test_statas_dates_whatever_their_display():
    visits = r.read_dta(SAVED / "visits.dta")
    assert list(r.as_character(visits["day"])[:1]) == ["2020-03-04"]
    assert visits["at"].iloc[0] == pd.Timestamp("2020-03-16 17:46:40", tz="UTC")
    assert list(visits["month"]) == [720, 721] and is_tibble(visits)


def test_spss_times_are_seconds():
    visits = r.read_sav(SAVED / "visits.sav")
    assert list(visits["took"]) == [3661, 90000]
    assert list(r.as_character(visits["day"])) == ["1950-03-04", "1950-03-05"]


def test_readr_keeps_a_late_code_whole():
    codes = r.readr_read_csv("zip,y\n" + "12345,0.05\n" * 300 + "02134,1\n")
    assert codes["zip"].iloc[-1] == "02134" and codes["y"].dtype == float


def test_readr_with_impossible_dates_and_an_empty_column():
    text = "day,empty,at\n2020-01-31,,2020-01-31 25:00:00\n2020-02-30,,2020-01-31 10:00:00\n"
    with pytest.warns(PolyformulaWarning, match="'2020-02-30'"):
        found = r.readr_read_csv(text)
    assert [r.class_(found[name]) for name in found] == ["Date", "logical", "character"]
    assert list(found["day"].isna()) == [False, True]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("cell", ["5€", "é", "€€€€", "½°", "Größe"])
def test_western_text_in_any_usual_encoding(cell, encoding):
    found = read_csv(io.BytesIO(f"price,y\n{cell},1\n".encode(encoding)))
    assert list(found) == ["price", "y"] and found["price"].iloc[0] == cell


GROUPS = "site,year,y\nA,2020,1\nA,2020,2.5\n{},3.5\nB,2021,4\nB,2021,6\nB,2021,1\n{},11\n"


@pytest.mark.parametrize(
    "labels",
    [("Subtotal,", "Subtotal,"), ("A Total,", "B Total,"), ("Total,2020", "Total,2021"),
     ("A,Total", "B,Total"), ("Total: A,", "Total: B,")],
)  # fmt: skip
@pytest.mark.parametrize("end", ["", "Grand Total,,14.5\n"])
@pytest.mark.parametrize("marks", [{}, {44: ";", 46: ","}])
def test_subtotals_are_left_out(labels, end, marks):
    text = (GROUPS.format(*labels) + end).translate(marks)
    with pytest.warns(PolyformulaWarning) as caught:
        found = read_csv(text=text)
    assert "skip_lines=[4, 8]" in str(caught[0].message)
    assert list(found["y"]) == [1, 2.5, 4, 6, 1] and found["year"].dtype.kind == "i"
    assert len(read_csv(text=text, nrows=-1, colClasses="character")) == 7 + bool(end)


def test_a_group_that_is_called_total_stays():
    text = "fat,y\nLow,1\nHigh,2\nTotal,7\nLow,3\nHigh,4\nTotal,5\nLow,1\n"
    assert len(read_csv(text=text)) == 7


def test_a_subtotal_that_does_not_agree_is_kept_and_named():
    text = GROUPS.format("Total,", "Total,") + "C,2022,1\nC,2022,2\nTotal,,9\nD,2023,1\n"
    with pytest.warns(PolyformulaWarning) as caught:
        assert len(read_csv(text=text)) == 9
    assert "Line 11 is labelled" in str(caught[1].message)


def test_rdatas_private_parser_has_what_we_build_on():
    from rdata.parser._xdr import ParserXDR

    parser = ParserXDR(
        memoryview(b"\0\0\0\1\0\0\0\xfe"), expand_altrep=True, altrep_constructor_dict={}
    )
    assert len(parser._parse_vector_value([], None)) == 1 and parser.file.tell() == 8


@pytest.mark.parametrize("above", ["", "A title\n\n"])
def test_integers_with_gaps_are_integers(above):
    found = read_csv(text=f"{above}a,b,c\n1,1.0,1\nNA,NA,\n3,3.0,2.5\n")
    assert [r.class_(found[name]) for name in found] == ["integer", "numeric", "numeric"]
    assert r.class_(r.dataset("airquality")["Ozone"]) == "integer"


@pytest.mark.parametrize(
    ("text", "said"),
    [('x\n"1,200"\n950\n', "read as numbers"), ("x;y\n1;2\n", "separator"), ("x,y\n1,2\n", "")],
)
def test_a_reading_that_is_not_rs_is_told_to_the_porter(text, said):
    token = DEPARTURES.set(heard := [])
    read_csv(text=text, nrows=-1, skip=0)
    DEPARTURES.reset(token)
    assert [said in sentence for sentence in heard] == [True] * bool(said)


def test_full_width_digits_are_numbers():
    assert read_csv(text="x,y\n４．２５,1\n－５,2\n")["x"].tolist() == [4.25, -5]
