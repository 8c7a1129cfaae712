from itertools import combinations

import numpy as np
import pytest

from polyformula import PolyformulaError, dataset, r
from polyformula.models.shrinkage import descent
from tests.tools.random_choices import table

CARS = dataset("mtcars")


def correlated(seed, rows, columns):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    return rng, x, x[:, :3] @ [1, -1, 0.5] + rng.normal(size=rows)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize("alpha, columns", [(1, 8), (0.3, 8), (0, 8), (1, 510)])
def test_a_tight_threshold_meets_the_conditions_for_an_optimum(family, alpha, columns):
    rng, x, y = correlated(columns, 60, columns)
    y = {"gaussian": y / y.std(), "binomial": 1 * (y > 0), "poisson": rng.poisson(np.exp(y / 3))}[
        family
    ]
    fit = r.glmnet(
        x, y, family, alpha=alpha, lambda_=[0.3, 0.1, 0.04], standardize=False, thresh=1e-20
    )
    residuals = y[:, None] - np.asarray(r.predict(fit, x, type="response"))
    slopes, lambdas = np.asarray(fit.beta), fit.lambda_
    pull = x.T @ residuals / len(y) - (1 - alpha) * lambdas * slopes
    assert (
        np.abs(residuals.mean(axis=0)).max() < 1e-7
        and (np.abs(pull) < alpha * lambdas + 1e-7).all()
    )
    assert np.abs(pull - alpha * lambdas * np.sign(slopes))[slopes != 0].max() < 1e-7


@pytest.mark.parametrize(("alpha", "family"), [(1, "gaussian"), (0.5, "gaussian"), (1, "binomial")])
def test_sweeps_taken_together_end_where_single_ones_do(monkeypatch, alpha, family):
    players = r.na_omit(dataset("Hitters")).iloc[::2]
    formula = "Salary ~ ." if family == "gaussian" else "I(Salary > 400) ~ ."
    together = r.glmnet(formula, players, family, alpha=alpha).path
    monkeypatch.setattr(descent, "_LEAP_AFTER", np.inf)
    singly = r.glmnet(formula, players, family, alpha=alpha).path
    assert together.sweeps == singly.sweeps
    np.testing.assert_allclose(together.coefficients, singly.coefficients, 1e-8, 1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_best_of_all_subsets(seed):
    _, x, y = correlated(seed, 25, 8)
    x, y = x - x.mean(axis=0), y - y.mean()
    every = (
        sorted(
            np.linalg.lstsq(x[:, each], y, rcond=None)[1][0]
            for each in combinations(range(8), size)
        )[:3]
        for size in range(1, 7)
    )
    assert np.allclose(r.summary(r.regsubsets(x, y, nbest=3, nvmax=6)).rss, sum(every, []))


@pytest.mark.parametrize("seed", [3, 15])
def test_the_search_agrees_with_all_subsets_on_unequal_scales(seed):
    d = table(np.random.default_rng(seed), 40, 10)
    every = r.all_subsets(r.lm("y ~ .", d)).groupby("terms").head(3)["rss"]
    assert np.allclose(r.summary(r.regsubsets("y ~ .", d, nvmax=10, nbest=3)).rss, every)


def test_each_fit_replays_its_formula_on_new_rows():
    formula, new = "mpg ~ poly(wt, 2) + factor(cyl)", CARS[:3]
    wanted = r.predict(r.lm(formula, CARS), new)
    found = [
        r.predict(r.glmnet(formula, CARS, lambda_=0, thresh=1e-20), new),
        r.predict(r.regsubsets(formula, CARS), new, id=4),
        r.predict(r.pcr(formula, data=CARS), new, ncomp=4),
        r.predict(r.plsr(formula, data=CARS), new, ncomp=4),
        r.predict(r.gam(formula, data=CARS), new),
    ]
    assert all(np.allclose(np.ravel(each), wanted) for each in found)


def test_plot_fit_draws_them_beside_a_polynomial():
    r.set_seed(1)
    smooth = r.smooth_spline("mpg ~ wt", CARS, df=4)
    fits = [
        r.lm("mpg ~ poly(wt, 2)", CARS),
        smooth,
        r.cv_glmnet("mpg ~ poly(wt, 4)", CARS, nfolds=3),
        r.regsubsets("mpg ~ poly(wt, 4)", CARS),
        r.pcr("mpg ~ poly(wt, 4)", data=CARS),
        r.gam("mpg ~ s(wt)", data=CARS),
    ]
    curves = [line.get_xydata().T for line in r.plot_fit(*fits).lines if len(line.get_xdata()) > 40]
    assert len(curves) >= len(fits)
    assert any(np.allclose(y, r.predict(smooth, x).y) for x, y in curves)


def test_the_plots_show_the_fits_own_numbers():
    r.set_seed(1)
    chosen = r.cv_glmnet("mpg ~ wt + hp", CARS, nfolds=3)
    marks = [line.get_xdata()[0] for line in r.plot(chosen).lines[-2:]]
    assert np.allclose(marks, -np.log([chosen.lambda_min, chosen.lambda_1se]))
    assert np.allclose(
        r.plot(chosen.glmnet_fit).lines[0].get_ydata(), np.asarray(chosen.glmnet_fit.beta)[0]
    )
    parts = r.pcr("mpg ~ wt + hp", data=CARS, validation="LOO")
    assert np.allclose(
        r.validationplot(parts).lines[0].get_ydata(), r.RMSEP(parts).to_frame().iloc[0]
    )
    additive = r.gam("mpg ~ s(wt) + factor(cyl)", data=CARS)
    shares = r.predict(additive, type="terms").iloc[:, 0].groupby(CARS["wt"]).first()
    assert np.allclose(r.plot(additive).axes[0].lines[0].get_ydata(), shares)
    assert len(r.plot(r.regsubsets("mpg ~ .", CARS)).get_yticklabels()) == 8


WIDE = correlated(1, 20, 55)[1:]


@pytest.mark.parametrize(
    "cause, call",
    [
        ("missing or infinite", lambda: r.glmnet(np.where(WIDE[0] > 3, np.nan, WIDE[0]), WIDE[1])),
        ("response is constant", lambda: r.glmnet(WIDE[0], np.ones(20))),
        (
            "same order",
            lambda: r.predict(r.glmnet(CARS[["wt", "hp"]], CARS["mpg"]), CARS[["hp", "wt"]]),
        ),
        ("at least 3 folds", lambda: r.cv_glmnet(*WIDE, nfolds=2)),
        ("depends on those before", lambda: r.regsubsets(*WIDE)),
        ("up to 50 columns", lambda: r.regsubsets(*correlated(1, 70, 55)[1:])),
        ("cannot be scaled", lambda: r.pcr("mpg ~ wt + k", data=CARS.assign(k=1), scale=True)),
        ("3 distinct", lambda: r.smooth_spline(CARS["cyl"], CARS["mpg"])),
        ("no argument `k`", lambda: r.gam("mpg ~ s(wt, k = 3)", data=CARS)),
        (
            "only for its own rows",
            lambda: r.predict(r.gam("mpg ~ s(wt)", data=CARS), CARS, se_fit=True),
        ),
    ],
)
def test_refusals(cause, call):
    with pytest.raises(PolyformulaError, match=cause):
        call()


def test_weights_beside_a_matrix_may_name_a_variable():
    x, cars = CARS[["wt", "hp"]].to_numpy(), CARS
    one = r.glmnet(x, CARS["mpg"], weights="cars$qsec")
    other = r.glmnet(x, CARS["mpg"], weights=CARS["qsec"])
    assert np.array_equal(one.lambda_, other.lambda_)
