import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from polyformula.reports import export


def html_cells(frame):
    rows = ElementTree.fromstring(export.html(frame)).iter("tr")
    return [[cell.text.strip() for cell in row] for row in rows]


def test_numbers_are_formatted_and_text_is_kept():
    frame = pd.DataFrame(
        {
            "Estimate": [1.23456, -20, np.nan],
            "Pr(>|t|)": [1e-20, 0.03456, np.nan],
            "n": [100000, 2, 3],
            "code": ["007", "1e5", "<b>&"],
        }
    )
    assert html_cells(frame) == [
        ["Estimate", "Pr(>|t|)", "n", "code"],
        ["1.235", "<2e-16", "100000", "007"],
        ["-20.000", "0.0346", "2", "1e5"],
        ["", "", "3", "<b>&"],
    ]


def test_row_names_are_kept():
    assert html_cells(pd.DataFrame({"a": [5]}, index=["x"])) == [["", "a"], ["x", "5"]]


def test_markdown_cells_stay_text():
    frame = pd.DataFrame({"Pr(>|t|)": ["*a*_`b`\n$c$\\"]}, index=["[x^2]"])
    header, _, row = (re.sub(" +", " ", line) for line in export.markdown(frame).splitlines())
    assert header == r"| | Pr(\>\|t\|) |"
    assert row == r"| \[x\^2\] | \*a\*\_\`b\`<br>\$c\$\\ |"


def test_latex_cells_stay_text():
    frame = pd.DataFrame({"a": ["5% & $x_1$ #\n\\end"]}, index=["[x^2<"])
    row = export.latex(frame).splitlines()[4]
    assert row.strip() == (
        r"{[}x\textasciicircum{}2\textless{} & 5\% \& \$x\_1\$ \# \textbackslash{}end \\"
    )


def test_latex_declares_the_columns_of_an_empty_frame():
    assert export.latex(pd.DataFrame({"a": [], "b": []})).startswith(r"\begin{tabular}{rr}")


def test_control_characters_are_shown():
    assert html_cells(pd.DataFrame({"a": ["\x01"]})) == [["a"], [r"\001"]]
