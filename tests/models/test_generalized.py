import pickle
import warnings

import numpy as np
import pytest
from scipy.optimize import linprog

from polyformula import (
    Gamma,
    PolyformulaError,
    PolyformulaWarning,
    anova,
    binomial,
    coef,
    confint,
    dataset,
    gaussian,
    glm,
    model_matrix,
    poisson,
    predict,
    summary,
)


def test_raw_powers_of_years_fit_as_orthogonal_ones():
    year = np.tile(np.arange(1990.0, 2021), 2)
    data = {"year": year, "n": np.random.default_rng(1).poisson(20 + 9 * np.sin(year / 5))}
    raw = glm("n ~ year + I(year^2) + I(year^3) + I(year^4)", poisson, data)
    orthogonal = glm("n ~ poly(year, 4)", poisson, data)
    assert raw.iter == orthogonal.iter
    np.testing.assert_allclose(predict(raw, data), predict(orthogonal), rtol=1e-11)
    last = [summary(fit).coefficients["z value"].iloc[-1] for fit in (raw, orthogonal)]
    assert last[0] == pytest.approx(last[1], rel=1e-10)
    bounds = [confint(fit, 5) / coef(fit).iloc[-1] for fit in (raw, orthogonal)]
    np.testing.assert_allclose(*bounds, rtol=1e-8)
    cubic = glm("n ~ poly(year, 3)", poisson, data)
    assert raw.misfit_of([0, 1, 2, 3]) == (pytest.approx(cubic.deviance, rel=1e-10), 4)


def test_deviance_of_columns_is_that_of_a_refit_on_many_rows_and_levels():
    random = np.random.default_rng(2)
    data = {"g": random.integers(30, size=2000), "x": random.normal(size=2000)}
    data["y"] = random.poisson(np.exp(1 + data["x"] / 3))
    fit = glm("y ~ x + factor(g) + I(2 * x)", poisson, data)
    without_x = glm("y ~ factor(g)", poisson, data)
    assert fit.misfit_of(np.flatnonzero(fit.assign % 2 == 0)) == (
        pytest.approx(without_x.deviance, rel=1e-10),
        30,
    )
    assert fit.misfit_of(np.flatnonzero(fit.assign != 1)) == (fit.deviance, 31)


@pytest.mark.parametrize("family", [gaussian, Gamma])
def test_the_units_of_the_response_do_not_matter(family):
    trees = dataset("trees")
    usual = glm("Volume ~ Girth", family("log"), trees)
    tiny = glm("I(Volume * 1e-20) ~ Girth", family("log"), trees)
    assert coef(tiny)["Girth"] == pytest.approx(coef(usual)["Girth"], rel=1e-3)


def is_separated(design, successes):
    """By linear programming: whether some direction moves rows outwards, and none inwards."""
    outwards = design * np.where(successes, 1, -1)[:, None]
    return linprog(-outwards.sum(0), -outwards, np.zeros(len(design)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_separation_warns_when_it_is_there_and_not_on_sound_fits(link):
    found = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        data = {"x": random.normal(size=24), "g": np.arange(24) % 3}
        data["y"] = 2 * data["x"] + data["g"] - 1 > random.logistic(size=24)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            fit = glm("y ~ x + factor(g)", binomial(link), data)
        found.append(any("separation" in str(each.message) for each in caught))
        if is_separated(model_matrix(fit).to_numpy(), data["y"]):
            assert found[-1], seed
        elif found[-1]:  # a finite maximum, but too flat to find
            assert summary(fit).coefficients["Std. Error"].max() > 100, seed
    assert 0 < sum(found) < len(found)


def test_a_group_with_no_counts_warns_among_many_rows():
    counts = np.random.default_rng(3).poisson(3, 20000)
    counts[:2] = 0
    with pytest.warns(PolyformulaWarning, match="rates go to 0.* of rareTRUE mean"):
        glm("counts ~ rare", poisson, {"counts": counts, "rare": np.arange(20000) < 2})


def test_a_start_is_found_where_the_response_gives_none():
    data = {"x": np.arange(6.0), "y": [-0.5, 0, 2, 3, 9, 20]}
    given = glm("y ~ x", gaussian("log"), data, start=[-1, 1])
    np.testing.assert_allclose(coef(glm("y ~ x", gaussian("log"), data)), coef(given), rtol=1e-4)


@pytest.mark.parametrize(
    ("formula", "link"), [("am ~ hp + qsec", "logit"), ("am ~ wt + qsec", "probit")]
)
@pytest.mark.filterwarnings("ignore:.*separation")
def test_models_that_are_not_nested_get_no_test(formula, link):
    mtcars = dataset("mtcars")
    fits = glm("am ~ wt", binomial, mtcars), glm(formula, binomial(link), mtcars)
    with pytest.warns(PolyformulaWarning, match="not nested"):
        assert anova(*fits)["Pr(>Chi)"].isna().all()


def test_a_fit_pickles():
    mtcars = dataset("mtcars")
    fit = glm("am ~ poly(wt, 2)", binomial("probit"), mtcars)
    copy = pickle.loads(pickle.dumps(fit))
    assert str(summary(copy)) == str(summary(fit))
    assert predict(copy, mtcars).equals(predict(fit, mtcars))


def test_a_fit_that_sticks_far_from_the_maximum_has_not_converged():
    with pytest.warns(PolyformulaWarning, match="diverged"):
        fit = glm("am ~ wt", binomial, dataset("mtcars"), start=[100, 100])
    assert not fit.converged


def test_a_link_for_probabilities_refuses_a_response_beyond_them():
    with pytest.raises(PolyformulaError, match="between 0 and 1"):
        glm("carb ~ wt", poisson("logit"), dataset("mtcars"))


def test_a_link_of_ones_own_fits_as_the_named_one_does():
    parts = {"linkfun": np.log, "linkinv": np.exp, "mu_eta": np.exp, "name": "natural"}
    families = poisson(parts), poisson()
    own, usual = (glm("breaks ~ tension", x, dataset("warpbreaks")) for x in families)
    assert own.family.link == "natural"
    np.testing.assert_allclose(confint(own), confint(usual))
