import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from polyformula import *

CARS = dataset("mtcars")


def cells(markdown):
    lines = [line[1:-1] for line in markdown.splitlines() if line.startswith("|")]
    rows = [[cell.strip() for cell in line.split(" | ")] for line in lines]
    return rows[:1] + rows[2:]


def test_the_numbers_are_those_of_each_fit():
    small, large = lm("mpg ~ wt", CARS), lm("mpg ~ hp + wt", CARS)
    frame = model_table(small, large).to_frame()
    assert list(frame.columns) == ["small", "large"]
    np.testing.assert_array_equal(frame.loc["wt", "large"], coef(summary(large)).iloc[2, [0, 1, 3]])
    assert frame.loc["hp", "small"].isna().all()
    assert frame.loc[("", "AIC")].tolist() == [AIC(small), AIC(large)]


def test_exports_hold_the_cells_of_the_print():
    table = model_table(lm("mpg ~ wt", CARS), lm("mpg ~ wt + I(2 * wt)", CARS), digits=3)
    assert cells(table.to_markdown())[:8] == [
        ["", "Model 1", "Model 2"],
        ["(Intercept)", r"37.3 \*\*\*", r"37.3 \*\*\*"],
        ["", "(1.88)", "(1.88)"],
        ["wt", r"-5.34 \*\*\*", r"-5.34 \*\*\*"],
        ["", "(0.559)", "(0.559)"],
        [r"I(2 \* wt)", "", "NA"],
        ["", "", ""],
        ["Observations", "32", "32"],
    ]
    assert str(table).splitlines()[4].split() == ["wt", "-5.34", "***", "-5.34", "***"]
    with options(show_signif_stars=False):
        assert "***" not in str(table) and "^{" not in table.to_latex()


def test_models_of_different_kinds_show_their_responses():
    table = model_table(lm("mpg ~ wt", CARS), glm("am ~ wt", binomial, CARS), names=["a", "a"])
    rows = cells(table.to_markdown())
    assert ["Response", "mpg", "am"] in rows and ["R-squared", "0.7528", ""] in rows


def test_coefficients_that_share_a_name_are_both_shown():
    data = data_frame(y=rnorm(8), g=factor([0, 1] * 4), g1=rnorm(8))
    fit = lm("y ~ g + g1", data)
    estimates = model_table(fit).to_frame().xs("estimate", level="statistic")["fit"]
    assert list(estimates.items()) == list(coef(fit).items())


def test_other_errors_are_named_and_keep_aliased_rows():
    fit = lm("mpg ~ wt + I(2 * wt) + factor(cyl)", CARS)
    table = model_table(fit, fit, names=["own", "robust"], vcov=[None, vcovHC], omit="cyl|Int")
    errors = table.to_frame().xs("std.error", level="statistic")
    assert errors.index.tolist() == ["wt", "I(2 * wt)"]
    expected = [coeftest(fit, given)["Std. Error"]["wt"] for given in (None, vcovHC)]
    np.testing.assert_allclose(errors.loc["wt"], expected)
    rows = cells(table.to_markdown())
    assert rows[3][1:] == ["NA", "NA"] and rows[5] == ["Standard errors", "Classical", "HC3"]


def test_the_kind_of_errors_is_never_guessed_wrong():
    fit = lm("mpg ~ wt", CARS)
    for vcov_, kind in [
        (vcovHC(fit, "HC4"), "HC4"),
        (vcovHC(fit, "HC0") * 32 / 30, "HC1"),
        (vcovHC(fit, "HC2").to_numpy(), "HC2"),
        (2 * vcovHC(fit), "Custom"),
        (lambda x: vcovCL(x, "~ cyl"), "Clustered by cyl"),
        (vcovCL(fit, CARS["gear"], "HC3"), "Clustered by gear (HC3)"),
        (NeweyWest(fit, 2), "Newey-West (lag 2)"),
    ]:
        assert ["Standard errors", kind] in cells(model_table(fit, vcov=vcov_).to_markdown())
    own = model_table(fit, vcov=2 * vcov(fit), rows={"Standard errors": ["Doubled"]})
    assert str(own).count("Standard errors") == 1 and "Doubled" in str(own)


def test_labels_rows_and_statistics():
    table = model_table(
        lm("mpg ~ wt * factor(am) + I(hp^2)", CARS),
        labels={
            "wt": "Weight",
            "factor(am)": "Gears",
            "mpg": "Mileage",
            "nobs": "N",
            "x": "Unused",
        },
        rows={"Controls": [True], "Firms": [12], "Share": [1 / 3], "Other": [None]},
        statistics=["F", "adj_r_squared", "nobs"],
        decimals=2,
        stars=[],
    )
    rows = cells(table.to_markdown())
    assert [row[0] for row in rows[3:11:2]] == [
        "Weight",
        "Gears: 1",
        r"I(hp\^2)",
        "Weight × Gears: 1",
    ]
    assert [row[0] for row in rows[11:]] == [
        *("Response", "Controls", "Firms", "Share", "Other"),
        *("F statistic", "Adjusted R-squared", "N"),
    ]
    assert [row[1] for row in rows[11:16]] == ["Mileage", "Yes", "12", "0.33", ""]
    assert re.fullmatch(r"-0\.0000\d", rows[7][1])  # and not -0.00


def test_intervals_are_those_of_confint():
    line, logistic = lm("mpg ~ wt", CARS), glm("am ~ wt", binomial, CARS)
    table = model_table(
        line, logistic, line, vcov=[None, None, vcovHC], conf_int=True, conf_level=0.9
    )
    expected = [confint(x, level=0.9).loc["wt"] for x in (line, logistic, coeftest(line, vcovHC))]
    np.testing.assert_array_equal(table.to_frame().loc["wt"].iloc[3:].T, expected)
    assert "[-6.293, -4.396]" in str(table) and "90% confidence intervals" in str(table)


TEXT = r"<b>&\end{table} 50% $x_1^2$ *a* [b](c) | #~ β ≤"


def hostile():
    fits = lm("I(mpg / 1e9) ~ wt", CARS), lm("mpg ~ wt + I(2 * wt) + disp", CARS)
    settings = {"caption": TEXT, "notes": TEXT, "labels": {"wt": TEXT}, "rows": {TEXT: [TEXT, 1]}}
    return model_table(*fits, names=[TEXT, "b"], label="tab:a", **settings)


def test_text_stays_text():
    table = hostile()
    page = ElementTree.fromstring(table.to_html())
    assert "".join(page.itertext()).count(TEXT) == 6 and page.find(".//b") is None
    assert re.sub(r"\\(.)", r"\1", table.to_markdown()).count(TEXT) == 6
    assert table.to_markdown().count(r"\<b\>") == 6
    assert table.to_latex().count(r"\end{table}") == 1 and "50%" not in table.to_latex()


def test_latex_has_rules_and_aligned_numbers():
    lines = model_table(lm("mpg ~ wt", CARS), decimals=2, statistics="nobs").to_latex().splitlines()
    assert lines[1:3] == [r"\begin{tabular}{lD{.}{.}{2.5}}", r"\toprule"]
    assert lines[7:12] == [
        r"wt & -5.34^{***} \\",
        r" & (0.56) \\",
        r"\midrule",
        r"Observations & 32 \\",
        r"\bottomrule",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(tmp_path):
    hostile().save(tmp_path / "table.tex")
    page = r"\documentclass{article}\usepackage{booktabs,dcolumn}\begin{document}\input{table}"
    command = ["pdflatex", "-halt-on-error", "-draftmode", page + r"\end{document}"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout


def test_a_file_takes_its_format_from_its_ending(tmp_path):
    table = hostile()
    for name, text in (
        ("a.md", table.to_markdown()),
        ("a.HTML", table.to_html()),
        ("a.txt", str(table)),
    ):
        table.save(tmp_path / name)
        assert (tmp_path / name).read_text("utf-8").endswith(text + "\n")
    for name, message in ("a.docx", "Give a `format`"), ("none/a.tex", "Cannot write"):
        with pytest.raises(PolyformulaError, match=message):
            table.save(tmp_path / name)


def test_mistakes_are_named():
    fit = lm("mpg ~ wt", CARS)
    for fits, settings, message in [
        ((), {}, "at least one"),
        ((fit, CARS), {}, "type DataFrame"),
        ((fit, fit), {"names": "ab"}, "list of 2"),
        ((fit,), {"digits": 0}, "digits"),
        ((fit, fit), {"vcov": vcovHC(fit)}, "list of 2"),
        ((fit,), {"vcov": [[1, 2]]}, "square matrix"),
        ((fit,), {"omit": "factor("}, "regular expression"),
        ((fit,), {"omit": 1}, "regular expression"),
        ((fit,), {"digits": 2, "decimals": 2}, "not both"),
        ((fit,), {"decimals": -1}, "from 0 to 15"),
        ((fit,), {"labels": ["a"]}, "must be a dict"),
        ((fit,), {"rows": {"Controls": ["No", "Yes"]}}, "'Controls' must be a list of 1"),
        ((fit,), {"statistics": ["AICC"]}, "Did you mean 'AIC'"),
        ((fit,), {"stars": [5, 1]}, "limits of p"),
        ((fit,), {"label": "a}\\b"}, "key for references"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            model_table(*fits, **settings)
