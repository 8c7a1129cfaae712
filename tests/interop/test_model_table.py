import numpy as np
import pytest

from polyformula import *

CARS = dataset("mtcars")


def cells(markdown):
    rows = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in markdown.splitlines()]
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
        assert "***" not in str(table) and "{*}{*}" not in table.to_latex()


def test_models_of_different_kinds_show_their_responses():
    table = model_table(lm("mpg ~ wt", CARS), glm("am ~ wt", binomial, CARS), names=["a", "a"])
    rows = cells(table.to_markdown())
    assert ["Response", "mpg", "am"] in rows and ["R-squared", "0.7528", ""] in rows


def test_coefficients_that_share_a_name_are_both_shown():
    data = data_frame(y=rnorm(8), g=factor([0, 1] * 4), g1=rnorm(8))
    fit = lm("y ~ g + g1", data)
    estimates = model_table(fit).to_frame().xs("estimate", level="statistic")["fit"]
    assert list(estimates.items()) == list(coef(fit).items())


def test_supplied_errors_are_noted_and_keep_aliased_rows():
    fit = lm("mpg ~ wt + I(2 * wt) + factor(cyl)", CARS)
    table = model_table(fit, fit, names=["own", "robust"], vcov=[None, vcovHC], omit="cyl|Int")
    errors = table.to_frame().xs("std.error", level="statistic")
    assert errors.index.tolist() == ["wt", "I(2 * wt)"]
    expected = [coeftest(fit, given)["Std. Error"]["wt"] for given in (None, vcovHC)]
    np.testing.assert_allclose(errors.loc["wt"], expected)
    assert str(table).endswith("\nNote: Standard errors supplied for robust.")
    rows = cells(table.to_markdown())
    assert rows[3][1:] == ["NA", "NA"] and rows[-1] == ["Standard errors", "", "supplied"]


def test_mistakes_are_named():
    fit = lm("mpg ~ wt", CARS)
    for fits, settings, message in [
        ((), {}, "at least one"),
        ((fit, CARS), {}, "type DataFrame"),
        ((fit, fit), {"names": "ab"}, "list of 2"),
        ((fit,), {"digits": 0}, "digits"),
        ((fit, fit), {"vcov": vcovHC(fit)}, "list of 2"),
        ((fit,), {"vcov": "HC1"}, "square matrix"),
        ((fit,), {"omit": "factor("}, "regular expression"),
        ((fit,), {"omit": 1}, "regular expression"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            model_table(*fits, **settings)
