import numpy as np
import pytest

from polyformula import PolyformulaError, all_subsets, dataset, eliminate, lm

mtcars = dataset("mtcars")


def test_each_formula_refits_to_its_row():
    table = all_subsets(lm("log(mpg) ~ 0 + factor(am) + factor(cyl) * wt + offset(drat)", mtcars))
    assert [lm(x, mtcars).deviance for x in table["formula"]] == pytest.approx(list(table["rss"]))


@pytest.mark.parametrize(
    "right, count",
    [
        ("hp + I(hp^2) + I(hp^3)", 3),
        ("scale(hp) + I((hp - 100)^2) + I((hp - 100)^3)", 3),
        ("hp + wt + I(hp * wt) + I(hp^2) + I(wt^2)", 12),
        ("(hp + I(hp^2)) * factor(am)", 8),
        ("poly(hp, 2) + wt + hp:wt", 4),
    ],
)
def test_hierarchy_however_powers_are_written(right, count):
    assert len(all_subsets(lm(f"mpg ~ {right}", mtcars), hierarchical=True)) == count


def test_line_stays_under_its_square():
    x = np.linspace(-1, 1, 21)
    fit = lm("y ~ x + I(x^2) + I(x^3)", {"x": x, "y": x**2 + np.cos(40 * x) / 20})
    assert eliminate(fit).fit.formula == "y ~ x + I(x^2)"


def test_elimination_keeps_the_rows():
    fit = lm("Temp ~ Wind + Solar.R + Ozone", dataset("airquality"))
    found = eliminate(fit)
    assert found.fit.formula == "Temp ~ Ozone - Solar.R"
    assert found.fit.deviance == pytest.approx(found.trace["RSS"].iloc[-1])


def test_limit_on_terms():
    with pytest.raises(PolyformulaError, match="16 terms"):
        all_subsets(lm("mpg ~ .^2", mtcars))
