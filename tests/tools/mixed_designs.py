"""Compare mixed models with lme4 and lmerTest on seeded random designs. Needs R ($RSCRIPT).

usage: python -m tests.tools.mixed_designs [--count 500] [--first 0] [--glmer] [-v]

The designs are unbalanced, and have missing values, variances at or near zero, and badly scaled
predictors. It fails if a criterion is worse than lme4's by over 1e-4 with no warning, or if
estimates, errors or degrees of freedom differ where both found the same optimum.
"""

import argparse
import difflib
import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from polyformula import PolyformulaError, anova, glmer, lmer, logLik, summary

FIXED = ["1", "x", "x + z", "f + x", "f * x", "f * k", "poly(x, 2) + k", "0 + f + z", "f * k + z"]
RANDOM = [
    "(1 | g)",
    "(x | g)",
    "(x || g)",
    "(0 + x | g)",
    "(k | g)",
    "(x + z | g)",
    "(1 | top/g)",
    "(1 | top/g/k)",
    "(x | top) + (1 | g)",
    "(1 | g) + (1 | h)",
    "(x | g) + (1 | h)",
    "(x | g) + (z | h)",
    "(x + z | g) + (x + k | h)",
    "(1 | top/g) + (1 | h)",
    "(1 | g) + (1 | h) + (1 | g:k)",
]
IN_R = """
suppressMessages(library(lmerTest))
folder <- commandArgs(TRUE)
found <- lapply(jsonlite::read_json(file.path(folder, "designs.json")), function(design) tryCatch({
  d <- read.csv(file.path(folder, paste0(design$seed, ".csv")), stringsAsFactors = TRUE)
  quiet <- function(x) suppressWarnings(suppressMessages(x))
  fit <- quiet(eval(str2lang(design$call)))
  table <- function(x) unname(as.matrix(x))
  list(
    criterion = -2 * c(logLik(fit)), theta = unname(getME(fit, "theta")),
    coefficients = table(quiet(coef(summary(fit)))), doubts = length(fit@optinfo$conv$lme4$code),
    printed = quiet(capture.output(print(summary(fit)))),
    tests = lapply(design$tests, function(x) table(quiet(anova(fit, type = x[[1]], ddf = x[[2]]))))
  )
}, error = function(e) list(error = conditionMessage(e))))
jsonlite::write_json(found, file.path(folder, "found.json"), digits = NA, na = "null")
"""


def make_frame(rng, family):
    groups, others = rng.integers(6, 40), rng.integers(4, 12)
    count = groups * rng.integers(5, 14) + 30
    g = rng.choice(groups, count, p=rng.dirichlet(np.full(groups, 2.0)))
    h, f, k = (rng.integers(0, size, count) for size in (others, 3, 2))
    x, z = rng.normal(size=(2, count))

    def effects(codes):
        return rng.normal(0, rng.choice([0, 0.02, 0.3, 1, 1, 3]), codes.max() + 1)[codes]

    eta = effects(g) + effects(h) + effects(g // 3) + (0.5 + effects(g)) * x + effects(g) * z / 2
    eta += f / 3 + k * effects(g) / 2
    w = rng.integers(1, 6, count)
    if family == "binomial":
        y = rng.binomial(1, 1 / (1 + np.exp(-eta / 2)))
    elif family == "poisson":
        y = rng.poisson(np.exp(np.clip(eta / 4 + 0.5, -5, 5)))
    else:
        y = (eta + rng.normal(size=count)) * rng.choice([1, 1, 1e-3, 1e4]) + rng.choice([0, 100])
    x = x * rng.choice([1, 1, 1, 1e-3, 30, 1e4]) + rng.choice([0, 0, 0, 5, 2000])
    frame = pd.DataFrame({"y": y, "x": x, "z": z, "w": w})
    for name, codes in {"g": g, "top": g // 3, "h": h, "f": f, "k": k}.items():
        frame[name] = [f"{name}{code:02}" for code in codes]
    for name in ("y", "z", "g"):
        frame[name] = frame[name].mask(rng.random(count) < rng.choice([0, 0.08]))
    return frame


def make_design(seed, is_generalized):
    rng = np.random.default_rng(seed)
    family = str(rng.choice(["binomial", "poisson"])) if is_generalized else None
    formula = f"y ~ {rng.choice(FIXED)} + {rng.choice(RANDOM)}"
    arguments, in_r, tests = (
        {"ddf": "Satterthwaite"},
        "",
        [(int(rng.integers(1, 4)), "Satterthwaite")],
    )
    if family:
        arguments, in_r, tests = {"family": family}, f', family = "{family}"', []
    elif rng.random() < 0.25:
        arguments["REML"], in_r = False, ", REML = FALSE"
    wants_adjusted = "REML" not in arguments and not family and rng.random() < 0.4
    if not family and rng.random() < 0.15:
        arguments["weights"], in_r = "w", in_r + ", weights = w"
    call = f"{'glmer' if family else 'lmer'}({formula}, data = d{in_r})"
    design = {
        "seed": seed,
        "formula": formula,
        "arguments": arguments,
        "call": call,
        "tests": tests,
    }
    frame = make_frame(rng, family)
    # pbkrtest ignores weights, and drops the variance of a slope that is badly scaled.
    if wants_adjusted and "weights" not in arguments and 0.1 < frame["x"].abs().max() < 20:
        tests.append((3, "Kenward-Roger"))
    return design, frame


def dense_criterion(fit, root):
    """By one QR factorisation of the whole penalised problem, and not from cross-products."""
    count, y = fit.frame.count, fit.response - fit.response.mean() * fit.terms.intercept
    weights = np.ones(count) if fit.weights is None else fit.weights
    z = np.hstack([
        np.eye(len(term.levels))[term.codes] * column[:, None]
        for term in fit.random.terms
        for column in root[term.effects, term.effects].T @ term.columns
    ])  # fmt: skip
    x, size = fit.design.matrix()[:, fit.kept], z.shape[1]
    rows = np.column_stack([z, x, y]) * np.sqrt(weights)[:, None]
    pivots = np.abs(np.linalg.qr(np.vstack([rows, np.eye(size, rows.shape[1])]), "r").diagonal())
    df = count - fit.rank * fit.is_restricted
    determinants = 2 * np.log(pivots[: size + count - df]).sum() - np.log(weights).sum()
    return determinants + df * (1 + np.log(2 * np.pi * pivots[-1] ** 2 / df))


def differences(design, fit, theirs):
    """The names of what disagrees."""
    ours, expected = summary(fit).coefficients.to_numpy(), np.array(theirs["coefficients"], float)
    checks = {
        "estimates": (np.abs(ours[:, 0] - expected[:, 0]) < 5e-3 * expected[:, 1]).all(),
        "errors": np.allclose(ours[:, 1], expected[:, 1], 5e-3, 0),
        "df": not design["tests"] or np.allclose(ours[:, 2], expected[:, 2], 1e-2, 0),
    }
    for (kind, ddf), table in zip(design["tests"], theirs["tests"]):
        numbers = anova(fit, type=kind, ddf=ddf).to_frame().to_numpy()[:, 2:5]
        wanted = np.array(table, float).reshape(-1, 6)[:, 2:5]
        checks[f"type {kind} by {ddf}"] = np.allclose(numbers, wanted, 1e-2, 1e-3)
    return [name for name, agrees in checks.items() if not agrees]


def judge(design, d, theirs, is_verbose):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            fitter = glmer if "family" in design["arguments"] else lmer
            fit = fitter(design["formula"], data=d, **design["arguments"])
        except PolyformulaError as error:
            return "both refuse" if "error" in theirs else f"FAULT: {error}"
    if "error" in theirs:
        return "only lme4 fails"
    excess = -2 * logLik(fit) - theirs["criterion"][0]
    random, theta = fit.random, np.array(theirs["theta"])
    if "ddf" in design["arguments"]:  # at a predictor such as 2000 ± 0.001, lme4 loses 12 digits
        at_theirs = dense_criterion(fit, random.root(theta))
        assert (
            abs(dense_criterion(fit, random.written_root(fit.found.point)) + 2 * logLik(fit)) < 1e-4
        )
        if abs(at_theirs - theirs["criterion"][0]) > 1e-5 and -2 * logLik(fit) < at_theirs + 1e-4:
            return "no worse, and lme4 miscomputes its criterion"
    if excess > 1e-4:
        is_warned = any("converge" in str(warning.message) for warning in heard)
        return "worse, with a warning" if is_warned else f"FAULT: worse by {excess:.2g}"
    if excess < -1e-5:
        return "better than lme4"
    if theirs["doubts"][0]:
        return "the same optimum, which lme4 doubts"
    if found := differences(design, fit, theirs):
        sizes = np.abs(random.from_written(theta)[random.is_diagonal])
        # Its numerical derivatives drown at a variance near 0, or a predictor such as 5 ± 0.001.
        is_noisy = ((sizes > 0) & (sizes < 0.01)).any() or abs(d["x"].mean()) > 1e3 * d["x"].std()
        if is_noisy and not {"estimates", "errors"} & {*found}:
            return "other df, where lmerTest's derivatives are noise"
        if found == ["errors"] and "family" in design["arguments"] and sizes.min() < 0.01:
            return "other errors, where lme4 stops just short of a singular fit"
        return f"FAULT: {', '.join(found)}"
    lines = summary(fit).render().splitlines()
    if is_verbose:
        sys.stdout.writelines(f"{x}\n" for x in difflib.unified_diff(theirs["printed"], lines, n=0))
    return "the same print" if lines == theirs["printed"] else "the same numbers"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--glmer", action="store_true")
    parser.add_argument("-v", action="store_true", help="show the lines that differ")
    args = parser.parse_args()
    made = [make_design(args.first + k, args.glmer) for k in range(args.count)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "designs.json").write_text(json.dumps([design for design, _ in made]))
        for design, frame in made:
            frame.to_csv(Path(folder, f"{design['seed']}.csv"), index=False, na_rep="NA")
        subprocess.run([os.environ.get("RSCRIPT", "Rscript"), "-e", IN_R, folder], check=True)
        found = json.loads(Path(folder, "found.json").read_text())
    tally = Counter()
    for (design, frame), theirs in zip(made, found):
        verdict = judge(design, frame, theirs, args.v)
        tally[verdict.partition(":")[0]] += 1
        if verdict.startswith("FAULT"):
            print(design["seed"], design["call"], verdict)
    print(*(f"{count:4} {verdict}" for verdict, count in tally.most_common()), sep="\n")
    return tally["FAULT"] > 0


if __name__ == "__main__":
    sys.exit(main())
