import numpy as np
import pytest

from polyformula import PolyformulaError
from polyformula.reports.anova_table import AnovaTable


@pytest.fixture
def table():
    columns = {"Df": np.array([1, 8]), "Pr(>F)": np.array([0.25, np.nan])}
    return AnovaTable("<b>Heading</b>\n", ["x", "Residuals"], columns)


def test_columns_are_labelled_copies(table):
    column = table["Pr(>F)"]
    column["x"] = 1
    assert table["Pr(>F)"]["x"] == table.to_frame().loc["x", "Pr(>F)"] == 0.25


def test_an_unknown_column_lists_the_known_ones(table):
    with pytest.raises(PolyformulaError, match=r"Its columns are 'Df', 'Pr\(>F\)'"):
        table["p"]


def test_a_report_prints_one_text_everywhere(table):
    assert f"{table}\n" == f"{table!r}\n" == table.render()
    assert "&lt;b&gt;Heading" in table._repr_html_()


def test_a_report_exports_its_frame(table):
    assert "| Residuals |" in table.to_markdown()
    assert "Residuals &" in table.to_latex()
    assert "<td>Residuals</td>" in table.to_html()
