"""Seeded panels beside fixest, plm, estimatr and AER: estimates, errors and degrees of freedom.

The panels are unbalanced and shuffled, with weights, missing values, singletons, and effects that
fall into sets with no row between them.

usage: python -m tests.tools.random_panels [COUNT [SEED [KIND...]]]
"""

import sys

import numpy as np
import pandas as pd

from tests.tools.beside_r import Problem, compare
from tests.tools.random_choices import both, some

TABLE = "found = *tidy(f).to_numpy()[:, 1:5].T, df_residual(f), nobs(f)"


def panel(rng, is_large=False):
    firms, years = (1400, 1100) if is_large else (rng.integers(12, 60), rng.integers(8, 14))
    d = pd.MultiIndex.from_product([range(firms), range(years)], names=["id", "t"]).to_frame(False)
    is_whole = not is_large and rng.random() < 0.15
    if not is_whole:
        d = d[rng.random(len(d)) < (0.008 if is_large else rng.uniform(0.5, 1))]
        d = d[(d["id"] > 1) | ~d["id"].duplicated()]
        d["t"] += years * (d["id"] % 2) * (rng.random() < 0.3)
    d = d.sample(frac=1, random_state=rng).reset_index(drop=True)
    firm, year = rng.normal(size=firms)[d["id"]], rng.normal(size=2 * years)[d["t"]]
    d[["x", "z", "u", "v", "e"]] = rng.normal(size=(len(d), 5))
    d["x"] += firm + d["u"] + d["v"] / 2 + d["e"] / 2
    d["y"] = d["x"] - d["z"] / 3 + firm + year + d["e"] * (1 + d["z"].abs())
    d["z"] = (d["z"] + 5) * 10.0 ** rng.integers(-2, 4)
    d = d.assign(w=rng.uniform(0.2, 4, len(d)), g=rng.integers(5, size=len(d)), state=d["id"] % 7)
    for name in () if is_whole else ("x", "y"):
        d.loc[rng.random(len(d)) < 0.03, name] = np.nan
    return d


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def absorbed(rng):
    effects = pick(rng, "id", "id + t", "id + t", "t + id + g", "state^g + t")
    formula = pick(
        rng,
        *("y ~ x + z | {}", "y ~ x * z + factor(g > 2) + state | {}", "y ~ z | {} | x ~ u + v"),
        "y ~ i(round(u / 2), x, ref = 0) + z + i(sign(v)) | {}",
    )
    off = [None, False]
    small = both(some(rng, K_adj=off, K_fixef=[None, "none", "full"], G_adj=off))
    errors = pick(rng, "'iid'", "'hetero'", "'cluster'", "~state", "~id + t", "~g^state")
    weights = pick(rng, "NULL", "~w")
    ours = [repr(x.strip("'")) if x != "NULL" else None for x in (errors, weights)]
    formula = formula.format(effects)
    return Problem(
        "feols",
        panel(rng, effects == "id + t" and rng.random() < 0.2),
        f"f <- feols({formula}, d, {errors}, {weights}, fixef.tol=1e-11, collin.tol=1e-7, "
        f"ssc=ssc({small[0][1:]})); "
        "c(asplit(coeftable(f), 2), nobs(f) - f$nparams, nobs(f))",
        f"f = r.feols('{formula}', d, {ours[0]}, {ours[1]}, ssc=r.ssc({small[1][1:]})); {TABLE}",
    )


def panel_model(rng):
    model = pick(rng, "within", "within", "random", "random", "between", "pooling", "fd")
    effects = ["individual", "time", "twoways"][: {"fd": 1, "between": 2}.get(model, 3)]
    formula = pick(
        rng, "y ~ x + z", "y ~ lag(x) + z + state", "y ~ x + diff(z)", "y ~ x + z | z + u + v"
    )
    formula = formula.split("|")[0] if model == "random" else formula
    theirs, ours = both({"model": model, "effect": pick(rng, *effects)})
    errors = both(
        some(
            rng,
            type=["HC0", "HC1", "sss", "HC3"],
            cluster=["group", "time"],
            method=[None, "white1"],
        )
    )
    robust = f", vcovHC(f{errors[0]})", f", vcovHC(f{errors[1]})"
    if model in ("within", "pooling") and "|" not in formula and rng.random() < 0.4:
        theirs, ours, robust = f"{theirs}, weights=w", f"{ours}, weights='w'", ("", "")
    robust = ("", "") if model == "between" else robust
    if model == "random" and "twoways" in ours:
        # R inflates the errors of an unbalanced one, and can count a regressor that is absorbed.
        formula = formula.replace(" + state", "")
        fit = f"plm('{formula}', d{ours})", f"plm({formula}, d{theirs})"
        sources = f"list(coef({fit[1]}))", f"found = [coef(r.{fit[0]})]"
        return Problem("plm two-way random, estimates", panel(rng), *sources)
    return Problem(
        f"plm {model}",
        panel(rng),
        f"f <- plm({formula}, d[order(d$id, d$t), ]{theirs}); s <- summary(f); "
        f"list(coef(f), coef(s)[, 2], coef(s)[, 4], s$r.squared, df.residual(f){robust[0]})",
        f"f = r.plm('{formula}', d{ours}); s = summary(f); "
        f"found = coef(f), *coef(s).to_numpy().T[1::2], s.r_squared, df_residual(f){robust[1]}",
    )


def design_based(rng):
    name, formula = pick(
        rng, ("lm_robust", "y ~ x + z + factor(g)"), ("iv_robust", "y ~ x + z | u + v + z")
    )
    kind = pick(rng, "HC0", "HC2", "HC3", "classical", "stata", "CR0", "CR2", "CR2", "CR2")
    more = {"clusters": pick(rng, "id", "state")} if "CR" in kind else {}
    more |= some(rng, weights=[None, "w"])
    theirs = "".join(f", {key}={value}" for key, value in more.items())
    if rng.random() < 0.4 and not (kind == "CR2" and "weights" in more):  # R refuses that
        more["fixed_effects"] = pick(rng, "~state", "~state + t")
        theirs += f", fixed_effects={more['fixed_effects']}"
    return Problem(
        name,
        panel(rng),
        f"f <- {name}({formula}, d, se_type='{kind}'{theirs}); "
        "c(asplit(coef(summary(f)), 2), f$adj.r.squared, list(c(f$fstatistic, f$proj_fstatistic)))",
        f"f = r.{name}('{formula}', d, se_type='{kind}'{both(more)[1]}); "
        f"found = *f.to_frame().to_numpy().T, f.adj_r_squared, f.fstatistic",
    )


def pooled_tests(rng):
    theirs, ours = both(some(rng, effect=[None, "time", "twoways"], type=[None, "bp"]))
    return Problem(
        "plmtest",
        panel(rng),
        f"h <- plmtest(plm(y ~ x + z, d, model='pooling'){theirs}); list(h$statistic, h$p.value)",
        f"h = r.plmtest(r.plm('y ~ x + z', d){ours}); found = h.statistic, h.p_value",
    )


def instrumented(rng):
    formula = pick(
        rng, "y ~ x + z | u + v + z", "y ~ x + z | . - x + u", "y ~ x + I(x^2) | u * v + I(u^2)"
    )
    theirs, ours = pick(rng, ("", ""), (", weights=w", ", weights='w'"))
    errors = pick(rng, "", ", vcov=vcovCL" if ours else ", vcov=vcovHC")  # see `leverages`
    return Problem(
        "ivreg",
        panel(rng),
        f"s <- summary(ivreg({formula}, data=d{theirs}){errors}, diagnostics=TRUE); "
        f"c(asplit(coef(s), 2), asplit(s$diagnostics, 2), s$adj.r.squared)",
        f"s = summary(r.ivreg('{formula}', data=d{ours}){errors.replace('=', '=r.')}, "
        f"diagnostics=True); found = *coef(s).to_numpy().T, *s.diagnostics.to_numpy().T, "
        f"s.adj_r_squared",
    )


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:3], *["400", "1"][len(sys.argv) - 1 :]])
    usual = [absorbed, panel_model] * 3 + [design_based, instrumented, pooled_tests]
    makers, rng = [globals()[name] for name in sys.argv[3:]] or usual, np.random.default_rng(seed)
    problems = [makers[k % len(makers)](rng) for k in range(count)]
    compare(problems, ["AER", "fixest", "plm", "estimatr"])
