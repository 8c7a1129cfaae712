import numpy as np
import pytest

from polyformula import PolyformulaError, PolyformulaWarning, dataset, lm, predict, select_degree

mtcars = dataset("mtcars")


def test_each_rule_follows_the_table():
    x = np.linspace(-1, 1, 60)
    data = {"x": x, "y": x**3 + np.random.default_rng(1).normal(0, 0.05, 60)}
    rules = ("cv", "1se", "aic", "bic", "forward", "backward")
    choices = {by: select_degree("y ~ x", data, 8, "loo", by) for by in rules}
    table = choices["cv"].table
    for by, column in (("cv", "cv_mse"), ("aic", "aic"), ("bic", "bic")):
        assert choices[by].degree == table[column].idxmin()
    bound = (table["cv_mse"] + table["cv_se"])[choices["cv"].degree]
    assert choices["1se"].degree == (table["cv_mse"] <= bound).idxmax() == 3
    assert choices["forward"].degree == 1  # an odd curve gains nothing from its square
    assert choices["backward"].degree == table.index[table["p_value"] < 0.05].max()


def test_folds_that_span_blocks_match_refitting():
    random = np.random.default_rng(2)
    x, folds = random.uniform(1990, 2020, 40_000), random.integers(3, size=40_000)
    y = np.sin(x / 5) + random.normal(size=len(x))
    errors = []
    for held in folds == np.arange(3)[:, None]:
        fit = lm("y ~ poly(x, 6)", {"x": x[~held], "y": y[~held]})
        errors.append(np.mean((predict(fit, {"x": x[held]}) - y[held]) ** 2))
    table = select_degree("y ~ x", {"x": x, "y": y}, 6, folds).table
    assert table["cv_mse"][6] == pytest.approx(np.mean(errors), rel=1e-10)


def test_exact_polynomial_gets_its_own_degree():
    x = np.arange(30.0)
    assert select_degree("y ~ x", {"x": x, "y": x**2 / 7}, 8, "loo", "aic").degree == 2


def test_degree_that_a_fold_cannot_fit_is_blank():
    data = {"x": [1, 1, 2, 2, 3, 3, 4, 4], "y": [1, 2, 4, 3, 9, 8, 15, 17]}
    with pytest.warns(PolyformulaWarning, match="Without fold b.*degree 3"):
        choice = select_degree("y ~ x", data, folds=list("abacacbb"))
    assert choice.table["cv_mse"].isna().tolist() == [False, False, True]
    assert "* Degree 2, by the smallest held-out error" in str(choice)


@pytest.mark.parametrize(
    "formula, arguments, message",
    [
        ("mpg ~ cyl", {"max_degree": 3}, "max_degree=2"),
        ("mpg ~ hp + factor(carb)", {"folds": "loo"}, "Without row Ferrari Dino"),
        ("mpg ~ hp + I(hp^2)", {}, "straight-line"),
        ("mpg ~ factor(am)", {}, "no numeric predictor"),
        ("mpg ~ hp", {"variable": "wt"}, "numeric predictor"),
        ("mpg ~ hp", {"folds": 1}, "count from 2"),
        ("mpg ~ hp", {"folds": [1, 2]}, "2 values, but the fit's data has 32 rows"),
        ("mpg ~ hp", {"folds": [1] * 32}, "two folds"),
        ("mpg ~ hp", {"max_degree": 2.5}, "whole number"),
    ],
)
def test_refusals(formula, arguments, message):
    with pytest.raises(PolyformulaError, match=message):
        select_degree(formula, mtcars, **arguments)
