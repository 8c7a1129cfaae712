"""Densities, probabilities and quantiles, `dnorm`, `pnorm`, `qnorm` and their kin, by SciPy."""

import inspect
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import Reach, defined
from polyformula.errors import departs_from_r
from polyformula.functions.numbers.arithmetic import applied
from polyformula.solver.rows import Floats
from polyformula.values.coercion import as_vector, has_missing
from polyformula.values.from_python import from_python
from polyformula.values.indexing import length_of
from polyformula.values.kinds import Value

_REQUIRED = Parameter.empty
_KINDS = {"d": ("x", "The density"), "p": ("q", "Probabilities"), "q": ("p", "Quantiles")}
_NONCENTRAL = {"t": "nct", "f": "ncf", "chi2": "ncx2"}
_MOST_DF = 1e9  # from here F counts as its limit, since older SciPy loses digits


def _define(
    letter: str, suffix: str, scipy_name: str, translate: Callable[..., Any]
) -> Callable[..., Any]:
    """`translate` has R's parameters, and gives SciPy's."""
    first, what = _KINDS[letter]
    values = {first: _REQUIRED} | {
        p.name: p.default for p in inspect.signature(translate).parameters.values()
    }
    flags = {"log": False} if letter == "d" else {"lower_tail": True, "log_p": False}

    def function(*arguments: Any, **named: bool) -> Value:
        from scipy import stats

        settings = flags | dict(zip(values | flags, arguments)) | named
        given = {name: from_python(x) for name, x in zip(values, arguments) if x is not None}
        family = getattr(stats, _NONCENTRAL[scipy_name] if "ncp" in given else scipy_name)
        is_discrete = isinstance(family, stats.rv_discrete)

        def compute(x: Floats, *parameters: Floats) -> Floats:
            own = translate(**dict(zip(list(given)[1:], parameters)))
            own = [each for each in own if each is not None]
            if letter == "d" and family is stats.f:
                return (np.log if settings["log"] else np.asarray)(_f_density(x, *own))
            if letter == "d":
                method = "log" * settings["log"] + ("pmf" if is_discrete else "pdf")
            elif letter == "p":
                method = "log" * settings["log_p"] + ("cdf" if settings["lower_tail"] else "sf")
            else:
                method = "ppf" if settings["lower_tail"] else "isf"
                x = np.exp(x) if settings["log_p"] else x
            result = getattr(family, method)(x, *own)
            if family is stats.f and (np.maximum(*own) == _MOST_DF).any():
                result = _f_at_limits(result, method, x, *own)
            if has_missing(result) and any((each == 0).any() for each in parameters):
                departs_from_r("A parameter of 0 gives NaN here, where R may give a limit.")
            return np.maximum(result, 0) if letter == "q" and is_discrete else result

        x, *others = given.values()
        others = [as_vector(p) if length_of(p) <= length_of(x) else p for p in others]
        return applied(compute, x, *others, warns=True)

    kind = Parameter.POSITIONAL_OR_KEYWORD
    # For these two, R's next place is that of a parameter that SciPy lacks.
    later = Parameter.KEYWORD_ONLY if suffix in ("beta", "tukey") else kind
    function.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, kind, default=x, annotation=ArrayLike) for name, x in values.items()]
        + [Parameter(name, later, default=x, annotation=bool) for name, x in flags.items()],
        return_annotation=Value,
    )
    summary = f"{what} of the distribution that SciPy calls `{scipy_name}`, with R's parameters."
    return defined(
        function, letter + suffix, summary, reach=Reach.ROW, package="stats", keeps_class=True
    )


def _f_density(x: Floats, df1: Floats, df2: Floats) -> Floats:
    """Through the beta distribution: SciPy's own loses all its digits as a df grows."""
    from scipy.stats import beta

    whole = df1 * np.abs(x) + df2
    lower = beta.pdf(df1 * x / whole, df1 / 2, df2 / 2)
    density = np.where(df1 * x > df2, beta.pdf(df2 / whole, df2 / 2, df1 / 2), lower)
    return np.where(np.isinf(x), 0, density * df1 * df2 / whole**2)


def _f_at_limits(result: Floats, method: str, x: Floats, df1: Floats, df2: Floats) -> Floats:
    """With an infinite df, F is a chi-squared or its inverse. Older SciPy cannot find that."""
    from scipy.stats import chi2, invgamma

    limits = getattr(chi2(df1, 0, 1 / df1), method), getattr(invgamma(df2 / 2, 0, df2 / 2), method)
    return np.select([df2 == _MOST_DF, df1 == _MOST_DF], [each(x) for each in limits], result)


def _family(
    suffix: str, scipy_name: str, translate: Callable[..., Any], letters: str = "dpq"
) -> list[Callable[..., Any]]:
    return [_define(letter, suffix, scipy_name, translate) for letter in letters]


dnorm, pnorm, qnorm = _family("norm", "norm", lambda mean=0, sd=1: (mean, sd))
dlogis, plogis, qlogis = _family("logis", "logistic", lambda location=0, scale=1: (location, scale))
dlnorm, plnorm, qlnorm = _family(
    "lnorm", "lognorm", lambda meanlog=0, sdlog=1: (sdlog, 0, np.exp(meanlog))
)
dt, pt, qt = _family("t", "t", lambda df, ncp=None: (df, ncp))
df, pf, qf = _family(
    "f", "f", lambda df1, df2, ncp=None: (np.minimum(df1, _MOST_DF), np.minimum(df2, _MOST_DF), ncp)
)
dchisq, pchisq, qchisq = _family("chisq", "chi2", lambda df, ncp=None: (df, ncp))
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
