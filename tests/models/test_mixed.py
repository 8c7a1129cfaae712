"""Mixed models against dense algebra and exact identities, and their refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse

from polyformula import *
from polyformula.models.mixed import elimination, normal
from tests.tools.mixed_designs import dense_criterion, make_design

SLEEP = dataset("sleepstudy").assign(one=1, id=range(180), late=lambda d: d["Days"] // 5)
SLOPES = lmer("Reaction ~ Days + (Days | Subject)", SLEEP)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("terms", ["g2", "g2 g1 top2", "top1 a2 g2 b1", "g1 a1"])
def test_elimination_solves_the_dense_problem(terms, is_sparse, monkeypatch):
    monkeypatch.setattr(elimination, "_DENSE_FROM_SHARE", 2 * is_sparse)
    monkeypatch.setattr(elimination, "_DENSE_UP_TO_WORK", 0)
    rng, count, levels = np.random.default_rng(0), 0, []
    codes = {name: rng.permutation(200) % size for name, size in {"g": 20, "a": 7, "b": 5}.items()}
    codes["top"] = codes["g"] % 4
    for term in terms.split():
        own, effects = codes[term[:-1]], range(count, count := count + int(term[-1]))
        levels.append(elimination.Levels(own, own.max() + 1, effects))
    effects, border, weights = (
        rng.normal(size=(count, 200)),
        rng.normal(size=(3, 200)),
        rng.random(200),
    )
    blocks = [rng.normal(size=(len(term.effects),) * 2) for term in levels]
    plan = elimination.EliminationPlan(*elimination.split_terms(levels))
    factor = plan.factorise(plan.products(effects, border, weights), linalg.block_diag(*blocks))

    z = np.hstack(
        [np.eye(t.size)[t.codes] * effects[k][:, None] for t in levels for k in t.effects]
    )
    z = z @ linalg.block_diag(*(np.kron(x, np.eye(t.size)) for x, t in zip(blocks, levels)))
    whole, size = np.hstack([z, border[:-1].T]), z.shape[1]
    products = (whole.T * weights) @ whole + np.diag([1] * size + [0, 0])
    beta, modes = factor.solution
    assert_allclose(
        [*np.hstack(modes), *beta], np.linalg.solve(products, whole.T * weights @ border[-1])
    )
    assert_allclose(factor.random_log_determinant, np.linalg.slogdet(products[:size, :size])[1])
    root = sparse.vstack(factor.inverse_root()).toarray()
    assert_allclose(root @ root.T, np.linalg.inv(products[:size, :size]), atol=1e-12)


@pytest.mark.filterwarnings("ignore:The fit is singular")
@pytest.mark.parametrize("seed", range(8))
def test_no_nearby_variances_are_better(seed):
    design, data = make_design(seed, is_generalized=False)
    fit = lmer(design["formula"], data, **design["arguments"])
    random, theta = fit.random, fit.found.point
    assert dense_criterion(fit, random.written_root(theta)) == pytest.approx(
        -2 * logLik(fit), abs=1e-5
    )
    for move in np.random.default_rng(seed).normal(size=(20, len(theta))):
        assert fit.criterion(theta + 0.01 * move * random.scales(theta)) > fit.found.value - 1e-4


@pytest.mark.parametrize("days", ["I(Days * 1e5)", "I(Days / 1e4)", "I(Days + 2000)"])
def test_units_change_nothing(days):
    fit, usual = (lmer(f"Reaction ~ {x} + ({x} | Subject)", SLEEP[12:]) for x in (days, "Days"))
    assert_allclose(fitted(fit), fitted(usual), 1e-4)
    for ddf in "Satterthwaite", "Kenward-Roger":
        assert_allclose(anova(fit, ddf=ddf).to_frame(), anova(usual, ddf=ddf).to_frame(), 1e-2)


def test_the_optimum_where_an_intercept_and_a_slope_cancel():
    tilts = 60 * np.cos(SLEEP["Subject"].cat.codes * 1.0) * (SLEEP["Days"] - 4.5)
    d = SLEEP.assign(y=tilts + 50 * np.sin(SLEEP["id"] ** 2), year=SLEEP["Days"] + 2000)
    apart = lmer("y ~ year + (year || Subject)", d)
    grid = [[a, b] for a in np.geomspace(1e-3, 1e4, 15) for b in np.geomspace(1e-3, 1e4, 15)]
    assert apart.found.value <= min(map(apart.criterion, np.array(grid)))


@pytest.mark.parametrize("ddf", ["Satterthwaite", "Kenward-Roger"])
def test_a_balanced_split_plot_gets_the_exact_tests(ddf):
    oats = dataset("oats")
    table = anova(lmer("Y ~ V * N + (1 | B/V)", oats), ddf=ddf)
    strata = summary(aov("Y ~ V * N + Error(B/V)", oats)).to_frame().dropna()
    assert_allclose(table["DenDF"], [10, 45, 45], 1e-3)
    assert_allclose(table["F value"], strata["F value"], 1e-3)


def test_weights_are_a_change_of_scale_for_kenward_and_roger():
    d = SLEEP[12:].assign(w=lambda d: np.sqrt(d["Days"] + 1))
    weighted = lmer("Reaction ~ Days + (1 | Subject)", d, weights="w^2", ddf="Kenward-Roger")
    scaled = lmer(
        "I(w * Reaction) ~ 0 + w + I(w * Days) + (0 + w | Subject)", d, ddf="Kenward-Roger"
    )
    assert_allclose(coef(summary(weighted)).iloc[:, :4], coef(summary(scaled)).iloc[:, :4], 1e-3)


def test_groups_that_fit_nearly_exactly_keep_their_digits():
    noise = np.random.default_rng(0).normal(size=180)
    d = SLEEP.assign(y=SLEEP["Subject"].cat.codes + noise / 1000)
    within, between = anova(lm("y ~ Subject", d))["Mean Sq"][::-1]
    found = VarCorr(lmer("y ~ (1 | Subject)", d)).to_frame()["vcov"]
    assert_allclose(found, [(between - within) / 10, within], 2e-3)
    with pytest.warns(PolyformulaWarning, match="almost exactly"):
        lmer("as.numeric(Subject) ~ (1 | Subject)", d)


def test_the_searches_for_large_fits_agree_with_the_usual_one(monkeypatch):
    formula, data = "diameter ~ (1 | plate) + (1 | sample)", dataset("Penicillin")[5:]
    usual = lmer(formula, data)
    monkeypatch.setattr(normal, "_COSTLY_FROM", 1)
    monkeypatch.setattr(normal, "_MANY_FROM", 1)
    assert logLik(lmer(formula, data)) == pytest.approx(logLik(usual), abs=1e-5)


def test_three_ways_to_one_model():
    fits = [
        lmer("Reaction ~ Days + (1 | Subject)", SLEEP[3:]),
        lme("Reaction ~ Days", SLEEP[3:], "~ 1 | Subject"),
        gls("Reaction ~ Days", SLEEP[3:], corCompSymm(form="~ 1 | Subject")),
    ]
    for fit in fits[1:]:
        assert logLik(fit) == pytest.approx(logLik(fits[0]))
        assert_allclose(vcov(fit), vcov(fits[0]), 1e-4)


def test_the_order_of_the_rows_changes_no_serial_correlation():
    shuffled = SLEEP.sample(frac=1, random_state=0)
    fits = [gls("Reaction ~ Days", d, corAR1(form="~ Days | Subject")) for d in (SLEEP, shuffled)]
    assert_allclose(*(residuals(fit, "normalized").sort_index() for fit in fits), atol=1e-5)


def test_predictions():
    assert_allclose(predict(SLOPES, SLEEP), fitted(SLOPES))
    new = pd.DataFrame({"Days": [1, 1, None], "Subject": ["new", None, "308"]})
    typical = fixef(SLOPES).sum()
    assert_allclose(predict(SLOPES, new, allow_new_levels=True), [typical, typical, np.nan])
    assert_allclose(predict(pickle.loads(pickle.dumps(SLOPES)), SLEEP), fitted(SLOPES))
    in_order = update(SLOPES, data=SLEEP.assign(Subject=SLEEP["Subject"].cat.as_ordered()))
    assert predict(in_order, new, allow_new_levels=True)[0] == pytest.approx(typical)
    holed = update(SLOPES, data=SLEEP.mask(SLEEP["id"] == 3), na_action="na.exclude")
    assert predict(holed).isna().tolist() == (SLEEP["id"] == 3).tolist()


def test_plots():
    assert plot(SLOPES).get_ylabel() == "Pearson residuals"
    intercepts = plot(ranef(SLOPES)).axes[0]
    order = ranef(SLOPES)["Subject"].sort_values("(Intercept)").index
    upwards = sorted(intercepts.get_yticklabels(), key=lambda label: label.get_window_extent().y0)
    assert [label.get_text() for label in upwards] == list(order)


CROSSED = {
    "y": np.sin(np.arange(20_000)),
    "a": np.arange(20_000) % 9001,
    "b": np.arange(20_000) // 2,
}
REFUSALS = {
    "no random effects": lambda: lmer("Reaction ~ Days", SLEEP),
    "one has one level": lambda: lmer("Reaction ~ (1 | one)", SLEEP),
    r"\(factor\(Days\) \| Subject\) has 180": lambda: lmer(
        "Reaction ~ (factor(Days) | Subject)", SLEEP
    ),
    "A group is": lambda: lmer("Reaction ~ (1 | Subject + late)", SLEEP),
    "not a matrix": lambda: lmer("Reaction ~ (1 | cbind(Days, late))", SLEEP),
    "limit is 8,000": lambda: lmer("y ~ (1 | a) + (1 | b)", CROSSED),
    "limit is 210": lambda: lmer("Reaction ~ (factor(id %% 30) | late)", SLEEP),
    "limit is 60": lambda: gls("Reaction ~ 1", SLEEP, weights=varIdent(form="~ 1 | id")),
    "exactly": lambda: lmer("Days ~ I(2 * Days) + (1 | Subject)", SLEEP),
    "above 0": lambda: update(SLOPES, weights="Days"),
    "lmerControl": lambda: update(SLOPES, control={"maxfun": 1}),
    "new level 'x'": lambda: predict(SLOPES, {"Days": [1], "Subject": ["x"]}),
    "model has not": lambda: predict(SLOPES, re_form="~ (1 | late)"),
    "other rows": lambda: anova(SLOPES, update(SLOPES, subset="-1")),
    "needs a fit by REML": lambda: anova(update(SLOPES, REML=False), ddf="Kenward-Roger"),
    "same random effects": lambda: KRmodcomp(SLOPES, lmer("Reaction ~ (1 | Subject)", SLEEP)),
    "not Gamma": lambda: glmer("Reaction ~ (1 | Subject)", SLEEP, Gamma),
    "one random effect": lambda: glmer("late ~ (Days | Subject)", SLEEP, binomial, nAGQ=5),
    "name its groups": lambda: lme("Reaction ~ Days", SLEEP),
    "lie within": lambda: lme("Reaction ~ 1", SLEEP, "~ 1 | Subject", corAR1(form="~ 1 | late")),
    "distinct": lambda: gls("Reaction ~ 1", SLEEP, corAR1(form="~ Days")),
    "is 0 in a row": lambda: gls("Reaction ~ 1", SLEEP, weights=varPower(form="~ Days")),
    'method="ML"': lambda: drop1(gls("Reaction ~ Days", SLEEP)),
    "not from lme": lambda: simulate(lme("Reaction ~ 1", SLEEP, "~ 1 | Subject")),
}
WARNINGS = {
    "did not converge": lambda: update(SLOPES, control=lmerControl(optCtrl={"maxfun": 10})),
    "no finite estimate": lambda: glmer(
        "I(Days > 8) ~ late + (1 | Subject)", SLEEP[:40], binomial, nAGQ=0
    ),
    "not within": lambda: anova(SLOPES, update(SLOPES, ". ~ . - Days + late + I(Days^3)")),
    "REML does not compare": lambda: anova(SLOPES, update(SLOPES, ". ~ . - Days"), refit=False),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(message):
    with pytest.raises(PolyformulaError, match=message):
        REFUSALS[message]()


@pytest.mark.filterwarnings("ignore:The fit is singular")
@pytest.mark.parametrize("message", WARNINGS)
def test_warning(message):
    with pytest.warns(PolyformulaWarning, match=message):
        WARNINGS[message]()


def test_a_table_has_the_intervals_of_the_fixed_effects():
    bounds = model_table(SLOPES, conf_int=True).to_frame().xs("conf.low", level="statistic")
    assert_allclose(bounds.iloc[:, 0], tidy(SLOPES, conf_int=True)["conf.low"])
