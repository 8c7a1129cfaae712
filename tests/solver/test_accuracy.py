"""Hard problems against exact arithmetic, on every solver path."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import PolyformulaWarning, anova, coef, fitted, lm, predict, residuals, summary
from tests.solver.exact import exact_fit, powers

pytestmark = pytest.mark.usefixtures("solver_path")
ROWS = 42
NOISE = np.random.default_rng(1).normal(size=ROWS)
YEARS = np.arange(1980.0, 1980 + ROWS)
GROUPS = np.resize(["a", "b", "c"], ROWS)


def assert_exact(fit, columns, response, weights=None):
    coefficients, errors = exact_fit(columns, response, weights)
    assert_allclose(coef(fit), coefficients, rtol=1e-12)
    assert_allclose(summary(fit).coefficients["Std. Error"], errors, rtol=1e-12)


def within(level, columns):
    return [[value * int(g == level) for value, g in zip(column, GROUPS)] for column in columns]


@pytest.mark.parametrize(
    ("x", "degree"),
    [
        (np.linspace(-9, -3, ROWS) + NOISE / 50, 10),
        (YEARS, 5),
        (1.7e9 + np.arange(ROWS), 3),
        (np.exp(NOISE), 6),
        (1e-8 * np.arange(1, ROWS + 1), 4),
    ],
)
def test_raw_polynomials(x, degree):
    y = np.sin(np.arange(ROWS) / 7) + NOISE[::-1] / 100
    assert_exact(lm("y ~ poly(x, degree, raw = TRUE)"), powers(x, range(degree + 1)), y)


def test_small_coefficients_under_large_residuals():
    x = np.arange(21.0)
    # Sixth differences are orthogonal to every quintic, so the coefficients are exactly 1.
    y = sum(x**k for k in range(6)) + 1e6 * np.convolve(
        np.arange(15) % 4, [1, -6, 15, -20, 15, -6, 1]
    )
    fit = lm("y ~ poly(x, 5, raw = TRUE)")
    assert_allclose(coef(fit), 1, rtol=1e-14)
    assert_exact(fit, powers(x, range(6)), y)


def test_a_perfect_fit_is_exact():
    x = np.arange(21.0)
    fit = lm("y ~ x + I(x^2) + I(x^3)", {"x": x, "y": 1 + x**2 + 3 * x**3})
    assert coef(fit).tolist() == [1, 0, 1, 3]
    assert not residuals(fit).any()
    with pytest.warns(PolyformulaWarning, match="perfect"):
        assert summary(fit).sigma == 0


def test_powers_in_falling_order():
    x, y = YEARS, NOISE
    fit = lm("y ~ I(x^4) + I(x^3) + I(x^2) + x")
    assert_exact(fit, powers(x, [0, 4, 3, 2, 1]), y)
    # The sum of squares of a term that enters last is t squared times the residual variance.
    for count in (1, 2, 3):
        columns = powers(x, [0, 4, 3, 2][: count + 1])
        estimates, errors = exact_fit(columns, y)
        rest = anova(fit)["Sum Sq"].iloc[count:].sum() / (ROWS - count - 1)
        expected = (estimates[-1] / errors[-1]) ** 2 * rest
        assert anova(fit)["Sum Sq"].iloc[count - 1] == pytest.approx(expected, rel=1e-9)


def test_powers_crossed_with_a_factor():
    x, y, g = YEARS, NOISE, GROUPS
    one, *curve = powers(x, range(5))
    shifts = within("b", [one]) + within("c", [one])
    columns = [one, *curve, *shifts, *within("b", curve), *within("c", curve)]
    assert_exact(lm("y ~ poly(x, 4, raw = TRUE) * g"), columns, y)
    separate = [column for power in [one, *curve] for k in "abc" for column in within(k, [power])]
    assert_exact(lm("y ~ 0 + g/(x + I(x^2) + I(x^3) + I(x^4))"), separate, y)
    nested = lm("y ~ g/poly(x, 4, raw = TRUE)", contrasts={"g": "contr.helmert"})
    assert_allclose(fitted(nested), fitted(lm("y ~ g * poly(x, 4)")), atol=1e-12)


def test_groups_on_very_different_scales():
    g, y = GROUPS, NOISE
    x = np.arange(1.0, ROWS + 1) * np.where(g == "b", 1e-9, 1e3)
    columns = [c for power in powers(x, range(3)) for k in "abc" for c in within(k, [power])]
    assert_exact(lm("y ~ 0 + g/(x + I(x^2))"), columns, y)


def test_weights_and_a_surface():
    x, z, y = YEARS, 500 + NOISE, 1e6 + NOISE[::-1]
    w = np.arange(ROWS) % 5 / 4
    product = [Fraction(a) * Fraction(b) for a, b in zip(x, z)]
    columns = [*powers(x, [0, 1, 2]), *powers(z, [1, 2]), product]
    assert_exact(lm("y ~ x + I(x^2) + z + I(z^2) + x:z", weights=w), columns, y, w)


def test_a_power_whose_base_is_aliased():
    x, z, y = YEARS, 2 * YEARS, NOISE
    fit = lm("y ~ z + x + I(x^2)")
    expected, _ = exact_fit([*powers(z, [0, 1]), *powers(x, [2])], y)
    assert_allclose(coef(fit), [*expected[:2], np.nan, expected[2]], rtol=1e-11)
    assert_allclose(predict(fit, {"x": x, "z": z}), fitted(fit), atol=1e-11)


def test_rounding_is_not_taken_for_variation():
    y, g = NOISE, GROUPS
    x = np.where(g == "b", np.resize([0.3, 0.1 + 0.2], ROWS), np.resize([0.2, 0.4], ROWS))
    assert coef(lm("y ~ g * x")).isna().tolist() == [False] * 4 + [True, False]
    stamps = 1.7e9 + np.arange(ROWS) / 100
    assert coef(lm("y ~ stamps + I(1:42)")).isna().tolist() == [False, False, True]


@pytest.mark.parametrize(("decades", "degree", "power"), [(4, 2, 2), (9, 2, 2), (5, 3, 4)])
def test_a_calibration_curve_weighted_towards_its_low_end(decades, degree, power):
    x = np.logspace(0, decades, ROWS)
    y, weights = 1 + x * (1 + NOISE / 10), x**-power
    fit = lm("y ~ poly(x, degree, raw = TRUE)", weights=weights)
    assert_exact(fit, powers(x, range(degree + 1)), y, weights)


def test_predictions_share_the_refinement_of_an_ill_conditioned_fit():
    rng = np.random.default_rng(1)
    data = {"u": rng.uniform(20, 30, 40), "y": rng.normal(size=40)}
    fit = lm("y ~ bs(u, df = 4) * log(u)", data)
    assert np.abs(predict(fit, data) - fit.fitted_values).max() < 5e-9
