import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from polyformula import PolyformulaError, PolyformulaWarning, dataset, r
from polyformula.models.panel import absorbing
from polyformula.models.panel.absorbing import Absorber, without_singletons

CARS = dataset("mtcars")
FIRMS = dataset("Grunfeld", package="plm")


@pytest.mark.parametrize(
    "sizes", [(40,), (40, 6), (6, 40, 3), (300, 200), (1150, 1100), (1150, 700, 600)]
)
def test_absorbing_leaves_what_no_dummy_explains(sizes):
    rng = np.random.default_rng(sum(sizes))
    half = rng.integers(2, size=4 * max(sizes))  # two sets of levels, with no row between them
    drawn = [rng.integers(size // 2 + 1, size=len(half)) * 2 + half for size in sizes]
    factors = [np.unique(codes, return_inverse=True)[1] for codes in drawn]
    weights, columns = rng.uniform(0.1, 5, len(half)), rng.normal(1e3, size=(2, len(half)))
    columns[1] = sum(np.sin(codes) for codes in factors)
    effects = Absorber(factors, weights).absorb(left := columns.copy())
    assert all(np.abs(np.bincount(codes, weights * left[0])).max() < 1e-9 for codes in factors)
    assert np.allclose(left + sum(x[:, codes] for x, codes in zip(effects, factors)), columns)
    assert left[0].std() > 0.1 and not left[1].any()


def test_a_row_can_become_a_singleton():
    factors = np.array([[0, 1, 1, 2, 2, 3, 3], [0, 0, 1, 1, 2, 2, 2]])
    assert without_singletons(factors, np.ones(7, bool)).tolist() == [False] * 5 + [True] * 2


def test_memory_follows_the_rows_and_not_the_levels():
    rng = np.random.default_rng(1)
    d = pd.DataFrame(rng.normal(size=(60_000, 2)), columns=["y", "x"])
    d[["g", "h"]] = rng.integers(8000, size=(len(d), 2))
    r.feols("y ~ x | g + h", d[:30_000])  # so that imports do not count
    tracemalloc.start()
    r.feols("y ~ x | g + h", d)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * len(d)


def test_only_connected_levels_have_a_prediction():
    d = pd.DataFrame({"g": [1, 1, 2, 2, 3, 3, 4, 4] * 2, "h": [1, 2, 1, 2, 3, 4, 3, 4] * 2})
    d = d.assign(x=np.cos(np.arange(16) ** 2), y=np.sin(np.arange(16)))
    fit = r.feols("y ~ x | g + h", d)
    assert np.allclose(r.predict(fit, d), r.fitted(r.lm("y ~ x + factor(g) + factor(h)", d)))
    new = {"x": [0, 0, 0], "g": [1, 1, 9], "h": [2, 3, 1]}
    assert r.predict(fit, new).isna().tolist() == [False, True, True]


def test_a_regressor_that_the_effects_absorb_is_left_out():
    with pytest.warns(PolyformulaWarning, match=r"log\(cyl\)"):
        fit = r.feols("mpg ~ log(cyl) + wt | cyl + gear", CARS)
    assert np.allclose(r.coef(fit), r.coef(r.feols("mpg ~ wt | cyl + gear", CARS)))


def test_slopes_follow_the_errors_of_absorbed_effects():
    fit = r.feols("mpg ~ wt | cyl", CARS, cluster="gear")
    assert np.allclose(r.slopes(fit, variable="wt")["std_error"], fit.se)


def test_a_panel_does_not_depend_on_the_order_of_its_rows():
    shuffled = FIRMS.drop([5, 47]).sample(frac=1, random_state=1)
    for model in "within", "random", "fd":
        one, other = (
            r.plm("inv ~ lag(value)", d, model=model) for d in (shuffled, shuffled.sort_index())
        )
        assert np.allclose(r.residuals(one).sort_index(), r.residuals(other))


def test_two_way_random_effects_are_generalized_least_squares():
    d = FIRMS.drop([3, 50, 51, 120]).assign(inv=lambda d: d["inv"] + 80 * np.sin(d["year"]))
    fit = r.plm("inv ~ value", d, model="random", effect="twoways")
    alike = [np.eye(len(d)), *(np.equal.outer(*[d[x].to_numpy()] * 2) for x in ("firm", "year"))]
    inverse = np.linalg.inv(sum(map(np.multiply, fit.variances, alike)))
    x = np.column_stack([np.ones(len(d)), d["value"]])
    covariance = np.linalg.inv(x.T @ inverse @ x)
    assert fit.variances.min() > 0 and np.allclose(
        r.coef(fit), covariance @ x.T @ inverse @ d["inv"]
    )
    assert np.allclose(r.vcov(fit) / fit.dispersion, covariance / fit.variances[0])


def test_a_table_names_the_effects_and_the_clusters():
    absorbed = r.feols("inv ~ value | firm + year", FIRMS, vcov="cluster")
    others = r.plm("inv ~ value", FIRMS), r.lm_robust("inv ~ value", FIRMS, clusters="year")
    fits = pickle.loads(pickle.dumps([absorbed, *others, r.ivreg("inv ~ value | capital", FIRMS)]))
    rows = [line.split() for line in str(r.model_table(*fits)).splitlines()]
    assert ["Effects:", "firm", "Yes", "Yes"] in rows and ["Effects:", "year", "Yes"] in rows
    assert ["Clusters:", "firm", "10"] in rows and ["Clusters:", "year", "20"] in rows


def test_decimals_line_up_in_markdown():
    table = r.model_table(r.lm("mpg ~ wt + hp + qsec", CARS), statistics=["r.squared", "AIC"])
    cells = [line.split("|")[2] for line in table.to_markdown().splitlines()[2:12]]
    assert len({len(cell.replace("\\", "").partition(".")[2]) for cell in cells}) == 1


def test_modelsummary_is_model_table():
    line = r.lm("mpg ~ wt", CARS)
    shown = r.modelsummary({"A": line}, vcov="robust", coef_rename={"wt": "Weight"}, gof_map="nobs")
    own = r.model_table(line, names=["A"], vcov="HC3", statistics="nobs")
    assert (
        shown.to_frame().equals(own.to_frame()) and "Weight" in str(shown) and "*" not in str(shown)
    )


def test_average_slopes_are_on_the_scale_of_the_response():
    fit = r.glm("vs ~ wt + am", "binomial", CARS)
    found, chance = r.avg_slopes(fit).set_index("term")["estimate"], r.fitted(fit)
    assert np.isclose(found["wt"], (chance * (1 - chance)).mean() * r.coef(fit)["wt"])
    with_, without = (r.predict(fit, CARS.assign(am=k), type="response").mean() for k in (1, 0))
    assert np.isclose(found["am"], with_ - without)
    line = r.lm("mpg ~ wt", CARS)
    errors = r.avg_slopes(line, vcov="HC1")["std.error"]
    assert np.allclose(errors**2, r.vcovHC(line, "HC1").iloc[1, 1])


@pytest.mark.parametrize(
    "cause, call",
    [
        ("too few instruments", lambda: r.ivreg("mpg ~ wt + hp | disp + I(2 * disp)", CARS)),
        ("too few instruments", lambda: r.feols("mpg ~ wt | cyl | hp ~ I(cyl^2)", CARS)),
        ("absorb every regressor", lambda: r.feols("mpg ~ I(cyl / 3) | cyl + gear", CARS)),
        ("whole response", lambda: r.feols("I(cyl / 3) ~ wt | cyl", CARS)),
        ("No regressor varies", lambda: r.plm("inv ~ I(firm == 1)", FIRMS)),
        ("firm = 1 and year = 1935", lambda: r.plm("inv ~ value", pd.concat([FIRMS, FIRMS[:1]]))),
        ("at least 2 clusters", lambda: r.feols("mpg ~ wt", CARS.assign(k=1), cluster="k")),
        ("at least 2 clusters", lambda: r.lm_robust("mpg ~ wt", CARS.assign(k=1), clusters="k")),
        ("at least 2 clusters", lambda: r.vcovHC(r.plm("inv ~ value", FIRMS[:20]))),
        ("formula of clusters", lambda: r.feols("inv ~ value", FIRMS, vcov="NW ~ firm + year")),
        ("outside any interaction", lambda: r.feols("mpg ~ i(cyl) * wt", CARS)),
        ("5 is no level", lambda: r.feols("mpg ~ i(cyl, ref = 5)", CARS)),
        ("factor", lambda: r.feols("mpg ~ i(cyl, factor(am))", CARS)),
        ("made by ssc", lambda: r.feols("mpg ~ wt", CARS, ssc={"adj": False})),
        ("from pdata_frame", lambda: r.by_panel(FIRMS, "lag", FIRMS["inv"])),
        ("only `newdata`", lambda: r.predict(r.feols("mpg ~ wt | cyl", CARS), CARS, se_fit=True)),
        ("no column 'cyl'", lambda: r.predict(r.feols("mpg ~ wt | cyl", CARS), {"wt": [3]})),
        ("`style`", lambda: r.stargazer(r.lm("mpg ~ wt", CARS), type="text", style="asr")),
    ],
)
def test_refusals(cause, call):
    with pytest.raises(PolyformulaError, match=cause):
        call()


def test_many_numbered_groups_are_labelled_as_a_few_are():
    ids = [*range(999_950, 1_000_060), 1e5, 1.2e7, 1.2e6, 0, -3, 2.5, 123456789012345]
    together = r.as_character(np.array(ids, float))
    assert list(together) == [r.as_character(float(each)) for each in ids]
    assert list(together)[50:52] == ["1e+06", "1000001"]


def test_columns_of_any_scale_are_absorbed_together():
    rng = np.random.default_rng(0)
    factors = [rng.permutation(np.arange(12_000) % size) for size in (1_500, 1_200)]
    columns = rng.normal(size=(4, 12_000)) * np.array([[1e-9], [1], [1e9], [0]])
    left = columns.copy()
    effects = Absorber(factors).absorb(left)
    for place, size in enumerate(np.abs(columns).max(axis=1)):
        explained = sum(each[place][codes] for each, codes in zip(effects, factors))
        assert np.abs(left[place] + explained - columns[place]).max() <= 1e-13 * size
        assert all(np.abs(np.bincount(x, left[place])).max() <= 1e-10 * size for x in factors)


@pytest.mark.parametrize("crowded", [0, 1_499])
def test_one_level_may_hold_most_rows_and_cells_may_repeat(crowded):
    rng = np.random.default_rng(0)
    first = np.append(np.arange(6_000) % 1_500, np.full(9_000, crowded))
    factors = [first, rng.permutation(np.arange(len(first)) % 1_200)]
    Absorber(factors).absorb(left := rng.normal(size=(1, len(first))))
    assert all(np.abs(np.bincount(codes, left[0])).max() < 1e-9 for codes in factors)
    assert left.std() > 0.5


@pytest.mark.parametrize("levels", [30, 1_200])
def test_two_threads_absorb_as_one_does(levels, monkeypatch):
    rng = np.random.default_rng(0)
    factors = [rng.permutation(np.arange(9_000) % size) for size in (1_500, levels)]
    alone = rng.normal(size=(3, 9_000))
    shared = alone.copy()
    Absorber(factors).absorb(alone)
    monkeypatch.setattr(absorbing, "_BLOCK", 1_000)
    Absorber(factors).absorb(shared)
    assert np.array_equal(alone, shared)


def test_other_clusters_leave_a_fit_as_it_was():
    fit = r.feols("mpg ~ wt | cyl", CARS, cluster=CARS["gear"])
    other = r.summary(fit, cluster=CARS["carb"])
    r.confint(fit, cluster=CARS["carb"])
    assert [x.table_rows()["Clusters: cluster"] for x in (fit, other)] == [3, 6]
