"""Seeded problems for subsets, shrinkage and splines, beside R.

usage: python -m tests.tools.random_choices [COUNT [SEED [KIND...]]]
"""

import sys

import numpy as np
import pandas as pd

from tests.tools.beside_r import Problem, compare


def table(rng, rows, columns):
    x = rng.normal(size=(rows, columns)) + rng.uniform(0, 2) * rng.normal(size=(rows, 1))
    signal = x @ (rng.normal(size=columns) * (rng.random(columns) < 0.5)) + rng.normal(size=rows)
    x = x * 10.0 ** rng.integers(-2, 3, columns) + rng.integers(0, 3, columns)
    return pd.DataFrame(x).add_prefix("x").assign(y=signal)


def both(options):
    """The arguments as R and as Python write them."""
    text = "".join(f", {name}={value!r}" for name, value in options.items())
    in_r = text.replace("True", "TRUE").replace("False", "FALSE").replace("_", ".")
    return in_r, text


def some(rng, **choices):
    picked = {name: each[rng.integers(len(each))] for name, each in choices.items()}
    return {name: value for name, value in picked.items() if value is not None}


def subsets(rng):
    d = table(rng, rng.integers(30, 200), rng.integers(3, 22))
    options = some(rng, method=["exhaustive", "forward", "backward"], nvmax=[None, 3, 30])
    if options["method"] == "exhaustive":
        options |= some(rng, nbest=[None, 3], force_in=[None, None, 1])
    theirs, ours = both(options)
    return Problem(
        "regsubsets",
        d,
        f"s <- summary(f <- regsubsets(y ~ ., d{theirs})); "
        f"with(s, list(which, rss, cp, bic, adjr2, coef(f, 2)))",
        f"s = summary(f := r.regsubsets('y ~ .', d{ours})); "
        f"found = s.which, s.rss, s.cp, s.bic, s.adjr2, coef(f, 2)",
    )


def net(rng):
    family = str(rng.choice(["gaussian", "gaussian", "binomial", "poisson"]))
    d = table(rng, rng.integers(60, 200), rng.choice([3, 8, 20, 20, 120, 520]))
    level = d["y"] / d["y"].std()
    if family != "gaussian":
        d["y"] = (
            rng.poisson(np.exp(level / 2))
            if family == "poisson"
            else 1 * (level > rng.logistic(size=len(d)))
        )
    if rng.random() < 0.2:
        d["x1"] = 1.0
    measures = [None, "mae", "deviance", *["class"] * (family == "binomial")]
    options = some(rng, alpha=[1, 1, 0.4, 0], standardize=[None] * 4 + [False], nfolds=[4, 5])
    options |= some(rng, intercept=[None] * 6 + [False], type_measure=measures)
    theirs, ours = both(options | {"family": family})
    if rng.random() < 0.3:
        theirs, ours = f"{theirs}, weights=1:nrow(d)", f"{ours}, weights=np.arange(len(d)) + 1"
    return Problem(
        f"glmnet {family}",
        d,
        f"f <- cv.glmnet(as.matrix(d[-ncol(d)]), d$y{theirs}); "
        f"with(f, list(lambda, coef(glmnet.fit), glmnet.fit$dev.ratio, cvm, cvsd, index))",
        f"f = r.cv_glmnet('y ~ .', d{ours}); "
        f"found = f.lambda_, coef(f.glmnet_fit), f.dev_ratio, f.cvm, f.cvsd, f.index",
    )


def components(rng):
    d, name = (
        table(rng, rng.integers(20, 90), rng.choice([3, 8, 15, 100])),
        rng.choice(["pcr", "plsr"]),
    )
    options = some(rng, scale=[True, False], validation=["CV", "LOO"])
    theirs, ours = both(options | {"ncomp": min(d.shape[1] - 1, 8)})
    return Problem(
        name,
        d,
        f"f <- {name}(y ~ ., data=d{theirs}); "
        f"list(coef(f, intercept=TRUE), fitted(f), RMSEP(f)$val)",
        f"f = r.{name}('y ~ .', data=d{ours}); "
        f"found = coef(f, intercept=True), fitted(f), r.RMSEP(f).val",
    )


def curved(rng, decimals=(0, 1, 4)):
    rows = rng.choice([40, 120, 400, 1500])
    x, z = np.round(rng.uniform(0, 10, (2, rows)), rng.choice(decimals))
    y = np.sin(x) + np.sqrt(z) + rng.normal(0, 0.7, rows)
    b = 1 * (y - 2 > rng.logistic(size=rows))
    return pd.DataFrame({"x": x, "z": 50 * z, "y": y, "b": b, "w": rng.uniform(1, 3, rows)})


def spline(rng):
    theirs, ours = both([{}, {"cv": True}, {"df": 5.5}, {"spar": 0.6}][rng.integers(4)])
    if rng.random() < 0.3:
        theirs, ours = f"{theirs}, w=d$w", f"{ours}, w=d['w']"
    return Problem(
        "smooth.spline",
        # With a leverage of nearly 1, the leave-one-out criterion is rounding noise in R too.
        curved(rng, (1, 4) if "cv" in ours else (0, 1, 4)),
        f"f <- smooth.spline(d$x, d$y{theirs}); "
        f"list(f$df, f$cv.crit, f$y, predict(f, -1:11, deriv=1)$y)",
        f"f = r.smooth_spline(d['x'], d['y']{ours}); "
        f"found = f.df, f.cv_crit, f.y, predict(f, np.arange(-1, 12), deriv=1).y",
        1e-4,  # R's search stops at this
    )


def additive(rng):
    right = rng.choice(
        [
            "s(x) + z",
            "s(x, 3) + s(z, df=2)",
            "lo(x, span=0.7) + s(z)",
            "lo(x, z)",
            "lo(x, span=0.6) + z",
        ]
    )
    left, family = [("y", "gaussian"), ("b", "binomial")][int(rng.random() < 0.3)]
    return Problem(
        "gam",
        curved(rng, (12,) if right == "lo(x, z)" else (0, 1, 4)),  # see departs_from_r
        f"f <- gam({left} ~ {right}, {family}, d); "
        f"list(deviance(f), f$nl.df, coef(f), predict(f)[1:9], predict(f, "
        f"se.fit=TRUE)$se.fit, anova(f)[[2]])",
        f"f = r.gam('{left} ~ {right}', '{family}', d); "
        f"found = deviance(f), f.nl_df, coef(f), predict(f, d[:9]), predict(f, "
        f"se_fit=True).se_fit, anova(f).to_frame().iloc[:, 1]",
        1e-4,
    )


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:3], *["200", "1"][len(sys.argv) - 1 :]])
    makers = [globals()[name] for name in sys.argv[3:]] or [
        subsets,
        net,
        net,
        components,
        spline,
        additive,
    ]
    rng = np.random.default_rng(seed)
    compare([makers[k % len(makers)](rng) for k in range(count)], ["leaps", "glmnet", "pls", "gam"])
