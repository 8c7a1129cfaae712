"""Densities, probabilities and quantiles, `dnorm`, `pnorm`, `qnorm` and their kin, by SciPy."""

import inspect
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import Reach, defined
from polyformula.functions.numbers.arithmetic import applied
from polyformula.solver.rows import Floats
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import from_python
from polyformula.values.indexing import length_of
from polyformula.values.kinds import Value

_REQUIRED = Parameter.empty
_KINDS = {"d": ("x", "The density"), "p": ("q", "Probabilities"), "q": ("p", "Quantiles")}


def _define(
    letter: str, suffix: str, scipy_name: str, translate: Callable[..., Any]
) -> Callable[..., Any]:
    """`translate` has R's parameters, and gives SciPy's."""
    first, what = _KINDS[letter]
    values = {first: _REQUIRED} | {
        p.name: p.default for p in inspect.signature(translate).parameters.values()
    }
    flags = {"log": False} if letter == "d" else {"lower_tail": True, "log_p": False}

    def function(*arguments: Any) -> Value:
        from scipy import stats

        family, settings = getattr(stats, scipy_name), dict(zip(values | flags, arguments))
        given = {name: from_python(x) for name, x in zip(values, arguments) if x is not None}
        is_discrete = isinstance(family, stats.rv_discrete)

        def compute(x: Floats, *parameters: Floats) -> Floats:
            own = translate(**dict(zip(list(given)[1:], parameters)))
            if letter == "d":
                method = "log" * settings["log"] + ("pmf" if is_discrete else "pdf")
            elif letter == "p":
                method = "log" * settings["log_p"] + ("cdf" if settings["lower_tail"] else "sf")
            else:
                method, x = (
                    "ppf" if settings["lower_tail"] else "isf",
                    np.exp(x) if settings["log_p"] else x,
                )
            result = getattr(family, method)(x, *own)
            return np.maximum(result, 0) if letter == "q" and is_discrete else result

        x, *others = given.values()
        return applied(
            compute,
            x,
            *[as_vector(p) if length_of(p) <= length_of(x) else p for p in others],
            warns=True,
        )

    kind = Parameter.POSITIONAL_OR_KEYWORD
    function.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, kind, default=x, annotation=ArrayLike) for name, x in values.items()]
        + [Parameter(name, kind, default=x, annotation=bool) for name, x in flags.items()],
        return_annotation=Value,
    )
    summary = f"{what} of the distribution that SciPy calls `{scipy_name}`, with R's parameters."
    return defined(function, letter + suffix, summary, reach=Reach.ROW, package="stats")


def _family(
    suffix: str, scipy_name: str, translate: Callable[..., Any], letters: str = "dpq"
) -> list[Callable[..., Any]]:
    return [_define(letter, suffix, scipy_name, translate) for letter in letters]


dnorm, pnorm, qnorm = _family("norm", "norm", lambda mean=0, sd=1: (mean, sd))
dlogis, plogis, qlogis = _family("logis", "logistic", lambda location=0, scale=1: (location, scale))
dlnorm, plnorm, qlnorm = _family(
    "lnorm", "lognorm", lambda meanlog=0, sdlog=1: (sdlog, 0, np.exp(meanlog))
)
dt, pt, qt = _family("t", "t", lambda df: (df,))
df, pf, qf = _family("f", "f", lambda df1, df2: (df1, np.minimum(df2, 1e15)))
dchisq, pchisq, qchisq = _family("chisq", "chi2", lambda df: (df,))
dbinom, pbinom, qbinom = _family("binom", "binom", lambda size, prob: (size, prob))
dpois, ppois, qpois = _family("pois", "poisson", lambda lambda_: (lambda_,))
dunif, punif, qunif = _family("unif", "uniform", lambda min=0, max=1: (min, max - min))
dexp, pexp, qexp = _family("exp", "expon", lambda rate=1: (0, 1 / rate))
dbeta, pbeta, qbeta = _family("beta", "beta", lambda shape1, shape2: (shape1, shape2))
dgamma, pgamma, qgamma = _family(
    "gamma",
    "gamma",
    lambda shape, rate=1, scale=None: (shape, 0, 1 / rate if scale is None else scale),
)
ptukey, qtukey = _family("tukey", "studentized_range", lambda nmeans, df: (nmeans, df), "pq")
