import pickle

import pytest

from polyformula import *

CARS, AIR = dataset("mtcars"), dataset("airquality")


@pytest.mark.parametrize("compare", [lrtest, waldtest])
def test_fits_that_do_not_compare_are_refused(compare):
    line = lm("mpg ~ wt", CARS)
    for fits, message in [
        ((line, "hp"), "no term 'hp'"),
        ((CARS, line), "DataFrame"),
        ((line, lm("log(mpg) ~ wt + hp", CARS)), "different responses"),
        ((lm("Ozone ~ Wind", AIR), lm("Ozone ~ Wind + Solar.R", AIR)), "different rows"),
        ((glm("am ~ 1", poisson, CARS), glm("am ~ wt", binomial, CARS)), "one family"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            compare(*fits)


def test_models_that_are_not_nested_get_no_test():
    line, other = lm("mpg ~ wt", CARS), lm("mpg ~ hp + qsec", CARS)
    with pytest.warns(Warning, match="not nested"):
        assert lrtest(line, other)["Pr(>Chisq)"].isna().all()
    for small in (line, other, lm("mpg ~ hp + offset(qsec)", CARS)):
        with pytest.raises(PolyformulaError, match="differ only in coefficients"):
            waldtest(small, other)


def test_a_quasi_family_has_no_likelihood_ratio():
    with pytest.raises(PolyformulaError, match="quasi"):
        lrtest(glm("carb ~ 1", quasipoisson, CARS), glm("carb ~ wt", quasipoisson, CARS))


@pytest.mark.parametrize("compare", [bartlett_test, kruskal_test, pairwise_t_test])
def test_groups_that_do_not_compare_are_refused(compare):
    for x, g, message in [
        ([1, 2, 3], ["a", "b"], "has 3 values"),
        ([1, 2, None], ["a", "a", "b"], "two or more groups"),
        ([0.1] * 6, ["a", "b"] * 3, "nothing to test"),
        ([1, 2, 3], None, "groups `g`"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            compare(x, g)


def test_a_term_of_tukey_is_an_attribute():
    result = pickle.loads(pickle.dumps(TukeyHSD(aov("weight ~ group", dataset("PlantGrowth")))))
    assert result.group.equals(result["group"])
    with pytest.raises(AttributeError, match="group"):
        _ = result.groups
