"""Random unbalanced experiments, analysed in both R and Python: strata, means, glm and manova."""

import itertools
import json
import math

from tests.tools.random_models import RandomCase, in_python, in_r

ADJUSTMENTS = ["tukey", "sidak", "bonferroni", "scheffe", "dunnettx", "none", "holm", "fdr"]
FAMILIES = ["pairwise", "revpairwise", "trt.vs.ctrl", "trt.vs.ctrlk", "poly", "eff", "del.eff"]
RESPONSES = {
    "count ~": ["poisson", "quasipoisson", 'poisson(link = "sqrt")'],
    "count ~ offset(log(u)) +": ["poisson"],
    "cbind(hits, 12 - hits) ~": ["binomial", "quasibinomial", 'binomial(link = "probit")'],
    "won ~": ["binomial", 'binomial(link = "cloglog")'],
    "y ~": ["Gamma", 'Gamma(link = "log")', "gaussian", 'gaussian(link = "log")'],
}


class Code(tuple):
    """An expression in R and in Python."""


def code(r, python=None):
    return Code((r, python or r))


def call(function, *arguments, **named):
    """A string with a tilde is a formula."""
    texts = [*map(_written, arguments)]
    for name, (r, python) in zip(named, map(_written, named.values())):
        texts.append((f"{name.replace('_', '.')} = {r}", f"{name}={python}"))
    r, python = (", ".join(each) for each in zip(*texts))
    return code(f"{function}({r})", f"{function.replace('.', '_')}({python})")


def _written(value):
    if isinstance(value, Code):
        return value
    if isinstance(value, dict):
        return call("list", **value)[0], call("dict", **value)[1]
    if isinstance(value, list):
        return call("c", *value)[0], repr(value)
    if isinstance(value, bool):
        return str(value).upper(), str(value)
    return value if "~" in str(value) else json.dumps(value), repr(value)


FIT, DATA = code("fit"), code("d")


def _case(kind, columns, fit, *shown):
    r = ", ".join(f"{k} = {in_r(k, v)}" for k, v in columns.items())
    python = ", ".join(f"{k}={in_python(k, v)}" for k, v in columns.items())
    return RandomCase(
        f"{fit[0]}; {'; '.join(x[0] for x in shown)}; {len(columns['y'])} rows",
        f"library(emmeans)\nd <- data.frame({r}, stringsAsFactors = TRUE)\nfit <- {fit[0]}\n"
        + "".join(f'{x[0]}\ncat("#####\\n")\n' for x in shown),
        f"d = data_frame({python})\nfit = {fit[1]}\n"
        + "".join(f'rprint({x[1]})\nprint("#####")\n' for x in shown),
        kind,
    )


def _measured(rng, rows, names):
    """Rows of levels as columns, with covariates and responses."""
    columns = dict(zip(names, map(list, zip(*rows))))
    effects = {level: rng.gauss(0, 0.25) for row in rows for level in row}
    signal = [sum(map(effects.get, row)) for row in rows]
    size, middle = 10.0 ** rng.choice([0, 0, 1, rng.randint(-4, 6)]), rng.choice([0, 0, 50])
    return columns | {
        "x": [rng.gauss(middle, 1) for _ in rows],
        "u": [rng.uniform(1, 4) for _ in rows],
        "w": [rng.uniform(0.5, 3) for _ in rows],
        "y": [size * math.exp(each + rng.gauss(2, 0.2)) for each in signal],
        "z": [each + rng.gauss(0, 1) for each in signal],
        "won": [int(rng.gauss(each, 1) > 0) for each in signal],
        "count": [round(math.exp(each + rng.gauss(2.5, 0.3))) for each in signal],
        "hits": [sum(rng.gauss(each, 1.5) > 0 for _ in range(12)) for each in signal],
    }


def _levels(rng, name, most):
    return [f"{name}{k}" for k in range(rng.randint(2, most))]


def _factorial(rng):
    cells = list(itertools.product(_levels(rng, "a", 4), _levels(rng, "c", 3), [5, 10, 20]))
    empty = rng.choice(cells)[:2] if rng.random() < 0.25 else None
    rows = [cell for cell in cells if cell[:2] != empty for _ in range(rng.randint(1, 6))]
    columns = _measured(rng, rng.sample(rows, len(rows)), "ack")
    if rng.random() < 0.2:
        columns["x"][0] = columns["y"][1] = None
    return columns


def _terms(rng):
    factors = ["a + c", "a * c", "a * c", "a * c + factor(k)", "c + a * factor(k)", "a + c + k"]
    others = ["", "", " + x", " + a * x", " + poly(u, 2)", " + c * log(u)", " + u + I(u^2)"]
    return rng.choice(factors) + rng.choice(others) + rng.choice([""] * 9 + [" - 1"])


def _some(rng, **choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.3}


def _glm(rng, terms):
    left = rng.choice(list(RESPONSES))
    family, weights = code(rng.choice(RESPONSES[left])), _some(rng, weights=[code("k", '"k"')])
    return call("glm", f"{left} {terms}", family=family, data=DATA, **weights)


def glm_case(rng):
    rows = code("head(d[!is.na(d$x), ], 3)", "d[d.x.notna()].head(3)")
    predicted = call("predict", FIT, rows, type=rng.choice(["link", "response"]))
    shown = call("summary", FIT), call("anova", FIT), predicted
    return _case("glm", _factorial(rng), _glm(rng, _terms(rng)), *shown)


def means_case(rng):
    terms, left = _terms(rng), rng.choice(["y", "y", "z", "log(y)", "sqrt(y)"])
    weights = _some(rng, weights=[code("w", '"w"')])
    fit = call(rng.choice(["lm", "aov"]), f"{left} ~ {terms}", data=DATA, **weights)
    options = _some(rng, weights=["proportional", "outer", "cells", "flat"], level=[0.9, 0.99])
    options |= _some(rng, type=["response"], **{"at": [{"x": [-1, 2.5]}]} if "x" in terms else {})
    specs = rng.choice(["~ a", "~ c", "~ a | c", "~ c | a", "~ c * a"])
    means = call("emmeans", FIT, specs, **options)
    if "x" in terms and rng.random() < 0.3:
        means = call("emtrends", FIT, specs, var="x")
    settings = _some(rng, adjust=ADJUSTMENTS, infer=[True], side=[0, 0, "<", ">"])
    shown = means, call("summary", call("contrast", means, rng.choice(FAMILIES)), **settings)
    if rng.random() < 0.4:
        fit, shown = _glm(rng, terms), (code("fit$iter", "fit.iter"), *shown)
    return _case("means", _factorial(rng), fit, *shown)


def strata_case(rng):
    within = list(itertools.product(_levels(rng, "a", 4), _levels(rng, "c", 3)))
    groups, size, is_balanced = _levels(rng, "g", 3), rng.randint(3, 5), rng.random() < 0.3
    members = [g for g in groups for _ in range(size + rng.randint(0, 3) * (not is_balanced))]
    rows = [(f"s{k}", g, *cell) for k, g in enumerate(members) for cell in within]
    lost = 0 if is_balanced else rng.choice([0, 0.05, 0.2])
    columns = _measured(rng, [row for row in rows if rng.random() >= lost], "sgac")
    terms = rng.choice(["g * a", "g * a * c", "a * c", "g + a + c"])
    error = rng.choice(["s", "s/a", "s/(a * c)", "s/(a + c)", "s/a/c", "s + s:a"])
    shown = [FIT, call("summary", FIT)]
    if is_balanced:
        shown.append(call("model.tables", FIT, "effects", se=True))
        shown.append(call("emmeans", FIT, "pairwise ~ a" + " | g" * ("g" in terms)))
    else:
        terms += rng.choice(["", "", " + u"])
        error = rng.choice([error] * 5 + ["s + c", "s/u"])
    fit = call("aov", f"{rng.choice('yz')} ~ {terms} + Error({error})", data=DATA)
    return _case("strata", columns, fit, *shown)


def responses_case(rng):
    left, terms = rng.choice(["y, z", "z, count, hits", "y, z, v = log(count), hits"]), _terms(rng)
    test = rng.choice(["Pillai", "Wilks", "Hotelling-Lawley", "Roy"])
    function = rng.choice(["lm", "manova"])
    shown = [FIT, call("summary", FIT, test=test), call("summary.aov", FIT)]
    if function == "lm":
        shown = [FIT, call("summary", FIT), call("anova", FIT, test=test)]
    fit = call(function, f"cbind({left}) ~ {terms}", data=DATA)
    return _case("responses", _factorial(rng), fit, *shown)
