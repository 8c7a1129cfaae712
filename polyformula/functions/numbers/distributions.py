"""Densities, probabilities and quantiles: `dnorm`, `pnorm`, `qnorm` and their kin."""

import math
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import Reach, r_function
from polyformula.functions.numbers.arithmetic import applied
from polyformula.solver.rows import Floats
from polyformula.values.from_python import from_python
from polyformula.values.kinds import Value


class _Distribution(NamedTuple):
    """Each function takes a value and then the parameters. SciPy's are quick to call."""

    suffix: str
    title: str
    parameters: dict[str, Any]  # with their defaults
    is_valid: Callable[..., Any]
    log_density: Callable[..., Any]
    tails: tuple[Callable[..., Any], Callable[..., Any]]  # above a value, and up to it
    inverses: tuple[Callable[..., Any], Callable[..., Any]]


def _symmetric(
    suffix: str, title: str, names: tuple[str, str], density: Any, lower: Any, inverse: Any
) -> _Distribution:
    return _Distribution(
        suffix,
        title,
        dict(zip(names, (0, 1))),
        lambda m, s: s >= 0,
        lambda x, m, s: density((x - m) / s) - np.log(s),
        (lambda x, m, s: lower((m - x) / s), lambda x, m, s: lower((x - m) / s)),
        (lambda p, m, s: m - s * inverse(p), lambda p, m, s: m + s * inverse(p)),
    )


def _define(family: _Distribution, letter: str, first: str, what: str) -> Callable[..., Any]:
    kind = Parameter.POSITIONAL_OR_KEYWORD
    values = {first: Parameter.empty, **family.parameters}
    flags = {"log": False} if letter == "d" else {"lower_tail": True, "log_p": False}
    signature = Signature(
        [Parameter(name, kind, default=x, annotation=ArrayLike) for name, x in values.items()]
        + [Parameter(name, kind, default=x, annotation=bool) for name, x in flags.items()],
        return_annotation=Value,
    )

    def function(**named: Any) -> Value:
        given = {**values, **flags, **named}

        def compute(x: Floats, *parameters: Floats) -> Floats:
            if letter == "d":
                result = family.log_density(x, *parameters)
                result = result if given["log"] else np.exp(result)
            elif letter == "q":
                result = family.inverses[given["lower_tail"]](
                    np.exp(x) if given["log_p"] else x, *parameters
                )
            else:
                result = family.tails[given["lower_tail"]](x, *parameters)
                result = np.log(result) if given["log_p"] else result
            invalid = family.is_valid(*parameters) == False  # noqa: E712 - element by element
            return np.where(invalid, np.nan, result) if invalid.any() else result

        return applied(compute, *(from_python(given[name]) for name in values), warns=True)

    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = letter + family.suffix
    function.__doc__ = f"{what} of the {family.title} distribution."
    return r_function(function.__name__, reach=Reach.ROW, package="stats")(function)


def _functions(family: _Distribution) -> list[Callable[..., Any]]:
    kinds = ("d", "x", "The density"), ("p", "q", "Probabilities"), ("q", "p", "Quantiles")
    return [_define(family, *kind) for kind in kinds]


dnorm, pnorm, qnorm = _functions(
    _symmetric(
        "norm",
        "normal",
        ("mean", "sd"),
        lambda z: -(z * z + math.log(2 * math.pi)) / 2,
        special.ndtr,
        special.ndtri,
    )
)
dlogis, plogis, qlogis = _functions(
    _symmetric(
        "logis",
        "logistic",
        ("location", "scale"),
        lambda z: special.log_expit(z) + special.log_expit(-z),
        special.expit,
        special.logit,
    )
)
