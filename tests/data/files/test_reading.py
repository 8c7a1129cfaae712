import io
import warnings

import numpy as np
import pandas as pd
import pytest

from polyformula.data.datasets.catalog import dataset
from polyformula.data.files.reading import read_csv, read_table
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
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
    "margins": "Trial 3\n\n" + "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after each row": HEADER + ROWS.replace("\n", ",\n"),
    "title": "Trial 3\n\n" + CLEAN,
    "title with separators": "Trial 3,,,\n,,,\n" + CLEAN,
    "export details": "Exported:,2024-08-13\nRows:,4\n" + CLEAN,
    "title one cell short": "Trial 3, spring, final\n" + CLEAN,
    "group names": "Details,,Values,\n" + CLEAN,
    "thousands commas": replaced(CLEAN, ["12500", "1340.5"], ['"12,500"', '"1,340.5"']),
    "thousands points": grouped("12.500", "1.340,5", "45.000"),
    "thousands spaces": grouped("12\u202f500", "1 340,5", "45\xa0000"),
    "minus sign": CLEAN.replace("-0.25", "−0.25"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_frame(text):
    pd.testing.assert_frame_equal(read(text), EXPECTED, check_exact=True)


@pytest.mark.parametrize(
    "footer",
    ["Total,,59820.5,15.611", ",Mean,14955,3.90", "Source: trial 3", "```"],
)
def test_a_footer_is_left_out_with_a_warning_that_nrows_settles(footer):
    with pytest.warns(PolyformulaWarning, match="nrows=4.*nrows=5"):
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
        "g,y\na,1\nb,2\nTotal,4\n",
        "g,y\nAnn,1\nBo,2\nMax,2\n",
        "g,x,y\na,1,2\nb,2,3\n,3,5\n",
        "born on day\n15 Jan 2024\n3 Feb 2024\n4 Mar 2024\n",
        "a;b\nc\nd\ne\n",
        "id,10,20\na,1,2\nb,3,4\nc,5,7\n",
        "sales_per_day,unit\n45306,mPa\n45307,MPa\n45309,MPa\n",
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
        ("x,y\ncm,kg\n1,2\n3,4\n", r"skip_lines=\[2\]", {"skip_lines": [2]}, [1, 3]),
        ("Exported,today\nx,y\n1,2\n3,4\n", "skip=1", {"skip": 1}, [1, 3]),
        ("g,y\na,1\na ,2\n", "strip_white=True", {"strip_white": True}, ["a", "a"]),
        ("x\ty\n1,2\t1.5\n3,5\t2\n", "left as text", {"dec": ","}, [1.2, 3.5]),
        ("x,y\n1,1\n2,1\n3,1\n4,2\n10,Total\n", "nrows=4", {"nrows": 4}, [1, 2, 3, 4]),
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
        ("x;y\n1.234;1,5\n2.345;4\n", {}, "'1.234' can be read in more than one way"),
        (CLEAN, {"date_format": "%d"}, "colClasses="),
        (CLEAN, {"colClasses": {"day": "Date"}, "date_format": "%d.%m"}, "'2024-01-15' in column"),
        ("x\n01/02/2024\n", {"colClasses": "Date"}, "day or the month first.*date_format="),
        (CLEAN, {"colClasses": {"weight": "integer"}}, "holds '4.17'"),
        (CLEAN, {"sheet": 1}, "not an .xlsx workbook"),
        (CLEAN.replace("12500", "12,500"), {}, "Line 2 has 5 cells"),
        ("x,y\n" + "1,2\n" * 600 + "1,2,3\n", {}, "Line 602 has 3 cells"),
        ('x,y\n1,2\n3,"4\n', {}, "line 3 is never closed"),
        (CLEAN, {"row_names": "group"}, "repeats 'trt'"),
        (CLEAN, {"row_names": "grup"}, "Did you mean 'group'"),
        (CLEAN, {"row_names": 0}, "from 1 to 4"),
        (CLEAN, {"colClasses": {"group": "numeric"}}, "holds 'café'"),
        (CLEAN, {"colClasses": {"group": "Date"}}, "date_format="),
        (CLEAN, {"colClasses": "float"}, "not 'float'"),
        (CLEAN, {"col_names": ["a"]}, "1 names for 4 columns"),
        (CLEAN, {"sep": ", "}, "one ASCII character"),
        (CLEAN, {"header": None}, "TRUE or FALSE"),
        (CLEAN, {"skip": -1}, "whole number"),
    ],
)
def test_errors_name_the_cause(text, options, message):
    with pytest.raises(PolyformulaError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "days",
    [
        ["15/01/2024", "03/02/2024", "04/05/2024"],
        ["1/15/2024", "2/3/2024", "5/4/2024"],
        ["15.01.2024", "3.2.2024", "4.5.2024"],
        ["2024/01/15", "2024/2/3", "2024/05/04"],
        ["15 Jan 2024", "3 Feb 2024", "4 May 2024"],
        ["15-Jan-2024", "03-Feb-2024", "04-May-2024"],
        ["January 15, 2024", "February 3, 2024", "May 4, 2024"],
        ["20240115", "20240203", "20240504"],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_dates_stay_as_written_unless_asked_for(days, step):
    text = "when;y\n" + "".join(f"{day};1\n" for day in days[::step])
    assert list(map(str, read(text)["when"])) == days[::step]
    dates = read(text, colClasses={"when": "Date"})["when"].astype(str)
    assert dates.tolist()[::step] == ["2024-01-15", "2024-02-03", "2024-05-04"]


def test_read_table_refuses_a_short_row():
    with pytest.raises(PolyformulaError, match="Line 302 has 1 cells.*fill=True"):
        read_table(text="1 2\n" * 301 + "3\n")


def test_a_short_row_far_down_is_filled_as_one_at_the_top_is():
    frame = read("x,g,y\n" + "1,a,2\n" * 300 + "3\n,,\n", na_strings=["?", None])
    assert frame.fillna(-1).iloc[-1].tolist() == [3, "", -1] and len(frame) == 301


def test_all_rows_can_be_asked_for():
    assert len(read(CLEAN + ",,,\nTotal,,59820.5,15.611", nrows=-1)) == 6


AWKWARD = [
    *["Total", "Mean", "Max", "None", "n/a", "null", "true", "", " a", "b ", "café", "é", "東京"],
    *["a,b", "a;b", "a|b", "a\tb", "a\nb", 'a "b"', "it's", "# 1", "(0.25)", "1/2/2024", "<0.5"],
    *["Dose:", "Source: x", "Plot 1", "mPa", "1-2", "10%", "$5", "a\\b"],
]


@pytest.mark.parametrize("seed", range(150))
def test_a_random_well_formed_frame_comes_back(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 12)
    makers = [
        lambda: random.integers(-50, 5000, count),
        lambda: random.normal(size=count).round(random.integers(1, 17)) + 0.5,
        lambda: np.where(random.random(count) < 0.3, np.nan, random.random(count)),
        lambda: random.choice(AWKWARD, count).tolist(),
    ]
    columns = [make() for make in [makers[0], *random.choice(makers, random.integers(1, 5))]]
    columns = [columns[k] for k in random.permutation(len(columns))]
    frame = pd.DataFrame(dict(enumerate(columns)), range(1, count + 1))
    frame = frame.loc[:, (frame != "").any()]
    frame.columns = random.choice([x for x in AWKWARD if x == x.strip()], frame.shape[1]).tolist()
    text = frame.to_csv(index=False, quoting=seed % 3, lineterminator="\r\n")
    with warnings.catch_warnings(action="ignore", category=PolyformulaWarning):
        back = read_csv(io.BytesIO(text.encode()), check_names=False)
    for place in np.flatnonzero(frame.isna().all()):  # as in R, a column of NA is logical
        frame.isetitem(place, frame.iloc[:, place].astype("boolean"))
    pd.testing.assert_frame_equal(back, frame, check_exact=True)


@pytest.mark.parametrize(
    ("end", "last"),
    [("", ["a", 2]), ("é,n/a\n", ["é", "n/a"]), (",\nb,3\n,\n", ["b", 3]), ("007,1\n", ["007", 1])],
)
def test_the_end_of_a_large_file_counts_as_much_as_its_start(tmp_path, end, last):
    path = tmp_path / "large.csv"
    path.write_text("g,y\n" + f"{'x' * 200},1\n" * 22_000 + "a,2\n" + end, "utf-8")
    frame = read_csv(path)
    assert len(frame) == 22_001 + bool(end) and frame.iloc[-1].tolist() == last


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


def test_one_short_code_in_another_case_is_pointed_out():
    with pytest.warns(PolyformulaWarning, match="both 'VC' and 'vc' .row 5"):
        read_csv(io.StringIO("supp\n" + "VC\n" * 4 + "vc\n"))


@pytest.mark.parametrize("last", ["Total,2100,\n,,\nSource: us\n", "Total,2100,,\n"])
def test_empty_rows_and_a_footer_below_many_rows(last):
    rows = [f"{k},3,a\n" for k in range(700)]
    rows.insert(650, ",,\n")
    with pytest.warns(PolyformulaWarning, match="nrows=700") as caught:
        frame = read_csv(io.StringIO("".join(["id,count,group\n", *rows, last])))
    assert [each.filename for each in caught] == [__file__]
    assert frame["id"].tolist() == list(range(700)) and frame["count"].dtype.kind == "i"


def test_bare_separators_within_quotes_are_no_empty_row():
    text = "id,note\n" + "1,a\n" * 700 + '2,"x\n,\ny"\n,\n3,b\n'
    assert read_csv(io.StringIO(text))["note"].tolist()[-2:] == ["x\n,\ny", "b"]
