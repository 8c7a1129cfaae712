import numpy as np
import pytest

from polyformula import PolyformulaError, cv_glm, dataset, glm


@pytest.mark.parametrize(
    "formula",
    ["mpg ~ poly(hp, 3) + factor(cyl)", "mpg ~ 0 + poly(hp, 2)", "mpg ~ wt + offset(log(hp))"],
)
def test_leave_one_out_equals_refitting(formula):
    mtcars = dataset("mtcars")
    fit = glm(formula, data=mtcars)
    refitted = cv_glm(mtcars, fit, lambda y, p: np.mean((y - p) ** 2))
    np.testing.assert_allclose(cv_glm(mtcars, fit).delta, refitted.delta, rtol=1e-10)


def test_a_level_of_one_row_cannot_be_left_out():
    mtcars = dataset("mtcars")
    with pytest.raises(PolyformulaError, match=r"Without fold.*level"):
        cv_glm(mtcars, glm("mpg ~ factor(carb)", data=mtcars))


def test_rows_in_another_order_are_refused():
    cars = dataset("cars")
    with pytest.raises(PolyformulaError, match="not the data"):
        cv_glm(cars[::-1], glm("dist ~ speed", data=cars), K=5)
