import numpy as np
import pandas as pd
import pytest

from polyformula import (
    PolyformulaError,
    PolyformulaWarning,
    dataset,
    glm,
    lm,
    slopes,
    turning_points,
)

mtcars = dataset("mtcars")
x = np.arange(-10.0, 11)


def test_exact_quartic_in_calendar_years():
    data = {"year": 2000 + x, "y": 3 * x**4 - 84 * x**3 + 120 * x**2}  # slope 12x(x - 1)(x - 20)
    table = turning_points(lm("y ~ poly(year, 4, raw = TRUE)", data))
    assert table["year"].tolist() == pytest.approx([2000, 2001, 2020], abs=1e-8)
    assert table["kind"].tolist() == ["minimum", "maximum", "minimum"]
    assert table["within_data"].tolist() == [True, True, False]


@pytest.mark.parametrize("y", [1 + 2 * x, x**3, 0 * x + 5])
@pytest.mark.filterwarnings("error")
def test_rounding_makes_no_turning_points(y):
    assert turning_points(lm("y ~ poly(x, 4)", {"x": x, "y": y})).empty


def test_smooth_curve_that_is_no_polynomial():
    table = turning_points(lm("y ~ sin(x / 2)", {"x": x, "y": 3 * np.sin(x / 2)}))
    assert table["x"].tolist() == pytest.approx(np.pi * np.array([-3, -1, 1, 3]))
    assert table["fitted"].tolist() == pytest.approx([3, -3, 3, -3])


@pytest.mark.parametrize("a, b, kind", [(1, 2, "minimum"), (-1, -2, "maximum"), (1, -2, "saddle")])
def test_stationary_point(a, b, kind):
    u, v = np.indices((5, 5)).reshape(2, -1)
    y = 7 + a * (u - 1) ** 2 + b * (v - 3) ** 2 + (u - 1) * (v - 3)
    row = turning_points(lm("y ~ u * v + I(u^2) + I(v^2)", {"u": u, "v": v, "y": y})).loc[1]
    assert row[["u", "v", "fitted"]].tolist() == pytest.approx([1, 3, 7])
    assert row["kind"] == kind


def test_falling_link_turns_a_maximum_into_a_minimum():
    fit = glm("mpg ~ poly(hp, 2)", "Gamma", mtcars)
    kinds = [turning_points(fit, type=type)["kind"][1] for type in ("link", "response")]
    assert kinds == ["maximum", "minimum"]


def test_dates_stay_dates():
    days = pd.date_range("2020-01-01", periods=len(x))
    fit = lm("y ~ poly(day, 2)", {"day": days, "y": x**2})
    for name in ("day", "conf_low"):
        assert turning_points(fit)[name][1].round("s") == days[10]
    assert slopes(fit, days[[13]])["estimate"][1] == pytest.approx(6)


def test_slope_is_blank_at_a_jump_and_in_a_group_of_one():
    with pytest.warns(PolyformulaWarning, match="NaN"):
        jump = slopes(lm("mpg ~ hp + I(hp > 150)", mtcars), [149.9, 150])
    with pytest.warns(PolyformulaWarning, match="NaN"):
        groups = slopes(lm("mpg ~ wt * factor(carb)", mtcars), 3)
    assert jump["estimate"].isna().tolist() == [False, True]
    assert groups["carb"][groups["estimate"].isna()].tolist() == [6, 8]


def test_a_vast_grid_is_refused_before_it_is_made():
    fit, values = lm("mpg ~ wt * hp", dataset("mtcars")), np.arange(1e5)
    with pytest.raises(PolyformulaError, match="10,000,000,000 points"):
        slopes(fit, at={"wt": values, "hp": values})
