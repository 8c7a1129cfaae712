"""Where R gives no answer to compare with, or a wrong one."""

import pickle

import pytest

from polyformula import (
    PolyformulaError,
    PolyformulaWarning,
    TukeyHSD,
    add1,
    anova,
    aov,
    coef,
    confint,
    dataset,
    glm,
    linearHypothesis,
    lm,
    step,
    update,
)


@pytest.mark.parametrize(
    "formula", ["mpg ~ 0 + wt", "mpg ~ wt:factor(am)", "mpg ~ factor(vs):factor(am)"]
)
def test_each_addition_is_the_updated_model(formula):
    fit = lm(formula, data=dataset("mtcars"))
    table = add1(fit, ["factor(cyl)", "factor(am)", "hp"]).to_frame()
    for label, row in table.iloc[1:].iterrows():
        larger = update(fit, f"~ . + {label}")
        assert (row["RSS"], row["Df"]) == pytest.approx((larger.deviance, larger.rank - fit.rank))


def test_an_addition_with_missing_values_is_tested_on_the_complete_rows():
    air = dataset("airquality")
    with pytest.warns(PolyformulaWarning, match="111 rows"):
        table = add1(lm("Ozone ~ Wind", data=air), "Solar.R", test="F")
    expected = anova(lm("Ozone ~ Wind + Solar.R", data=air))
    assert table["Pr(>F)"]["Solar.R"] == pytest.approx(expected["Pr(>F)"]["Solar.R"])


def test_step_refuses_a_deletion_that_brings_rows_back():
    air = dataset("airquality")
    with pytest.raises(PolyformulaError, match="different rows"):
        step(lm("Ozone ~ Temp + Solar.R", data=air), k=10, trace=0)


def test_step_leaves_its_argument_alone_and_its_result_is_a_whole_fit():
    trees = dataset("trees")
    fit = lm("Volume ~ Girth + Height", data=trees)
    best = pickle.loads(pickle.dumps(step(fit, trace=0)))
    assert "anova" not in vars(fit)
    assert best.anova["Step"].tolist() == [""]
    assert str(best.anova()) == str(anova(fit))
    smaller = lm("Volume ~ Girth", data=trees)
    assert str(anova(best, smaller, test="Chisq")) == str(anova(fit, smaller, test="Chisq"))


def test_step_finds_the_callers_variables_and_outlives_settings():
    mtcars = dataset("mtcars")
    weight = mtcars["wt"]
    settings = {"start": [0, 0], "contrasts": {"factor(am)": "contr.sum"}}
    fit = glm("mpg ~ factor(am)", data=mtcars, **settings)
    assert step(fit, "~ . + weight", trace=0).formula == "mpg ~ weight"


def test_weighted_tukey_of_two_groups_is_the_t_interval():
    fit = aov("mpg ~ factor(am)", data=dataset("mtcars"), weights="carb - 1")
    row = TukeyHSD(fit)["factor(am)"].loc["1-0"]
    assert row.tolist()[:3] == pytest.approx([coef(fit).iloc[1], *confint(fit).iloc[1]])


def test_hypotheses_on_names_that_hold_signs():
    fit = lm("mpg ~ I(hp - 1) + poly(wt, 2, raw = TRUE)", data=dataset("mtcars"))
    texts = ["I(hp-1) = 2e-3 * poly(wt, 2, raw=TRUE)2 - 1", "poly(wt, 2, raw = TRUE)1"]
    by_matrix = linearHypothesis(fit, [[0, 1, 0, -0.002], [0, 0, 1, 0]], [-1, 0])
    assert str(linearHypothesis(fit, texts)) == str(by_matrix)


@pytest.mark.parametrize("text", ["", "wt =", "wt * hp", "wt = 1 = 2", "wt hp", "wt = wt"])
def test_a_hypothesis_must_be_a_linear_equation(text):
    with pytest.raises(PolyformulaError, match="equation"):
        linearHypothesis(lm("mpg ~ wt + hp", data=dataset("mtcars")), text)
