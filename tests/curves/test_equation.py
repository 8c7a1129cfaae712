import numpy as np
import pytest

from polyformula import PolyformulaError, PolyformulaWarning, dataset, equation, lm


@pytest.mark.parametrize(
    "formula",
    [
        "Employed ~ poly(Year, 4)",
        "Employed ~ I(scale(Year)^3) + I(-(Year - 1950)^2 / 3)",
        "Employed ~ poly(Year, GNP, degree = 2)",
        "Employed ~ 0 + poly(scale(GNP), 2):log(Population) + offset(GNP / 100)",
        "Employed ~ cbind(Year, Year^2) + I(1 / GNP)",
    ],
)
def test_printed_equation_gives_the_fitted_values(formula):
    data = dataset("longley").astype(float)
    fit = lm(formula, data)
    values = data.eval(str(equation(fit)).split(" = ")[1].replace("^", "**"))
    assert np.abs(values - fit.fitted_values).max() < 1e-4 * np.ptp(fit.fitted_array)


def test_missing_powers_are_zero_and_not_printed():
    x = np.arange(10.0)
    found = equation(lm("y ~ I(x^3)", {"x": x, "y": 2 - x**3 / 4}))
    assert str(found) == "y = 2 - 0.25*x^3"
    assert found.coefficients.tolist() == pytest.approx([2, 0, 0, -0.25])


def test_groups_and_latex_keep_names_as_text():
    data = {"a_b": [0, 1, 0, 1], "g": ["5%", "5%", "$", "$"], "y": [1, 3, 2, 1]}
    found = equation(lm("y ~ a_b * g", data))
    assert found.coefficients.loc["g = 5%"].tolist() == pytest.approx([1, 2])
    assert r"\textrm{g = 5\%:} & \textrm{y} = 1 + 2\,\textrm{a\_b}" in found.to_latex()


def test_warns_when_no_digits_would_do():
    with pytest.warns(PolyformulaWarning, match="cancel"):
        equation(lm("Employed ~ poly(Year, 7)", dataset("longley")))


def test_spline_has_no_equation():
    with pytest.raises(PolyformulaError, match="spline"):
        equation(lm("dist ~ ns(speed, 3)", dataset("cars")))
