"""R's runif, rnorm and their kin: their arguments, and how those recycle."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyformula.calls.arguments import Numbers
from polyformula.calls.effects import Effect
from polyformula.calls.function import Reach, r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, silently, warn
from polyformula.functions.random.ahead import are_plain, made_ahead
from polyformula.functions.random.binomial import binomials
from polyformula.functions.random.exponential import exponentials
from polyformula.functions.random.gamma import next_gamma
from polyformula.functions.random.normal import next_normal, normals
from polyformula.functions.random.poisson import poissons
from polyformula.functions.random.stream import BLOCK, STREAM
from polyformula.text.rounding import to_decimals
from polyformula.values.kinds import Floats
from polyformula.values.limits import MAX_LENGTH

# One finite number, or an array with a number or NaN for each draw.
Parameter = Any


def _of_plain_numbers(draw: Callable[[int], Floats], first: str, second: str) -> Callable[..., Any]:
    """The shortcut for a call with single numbers, as loops make them."""
    names, defaults = ("n", first, second), (None, 0, 1)

    def shortcut(*given: Any, **named: Any) -> Floats | None:
        if named or len(given) != 1:
            rest = len(given)
            n, shift, scale, *others = *given, *map(named.pop, names[rest:], defaults[rest:])
            if others or named or not (are_plain(n, shift, scale) and 0 <= n <= BLOCK):
                return None
            scale = float(scale) - shift if second == "max" else float(scale)
            return silently(_scaled, draw, int(n), float(shift), scale) if scale > 0 else None
        if not (isinstance(n := given[0], int) and 0 <= n <= BLOCK):
            return None
        with STREAM.lock:
            return draw(n)

    return shortcut


@r_function_returning[np.ndarray](
    "runif",
    shortcut=_of_plain_numbers(STREAM.take, "min", "max"),
    package="stats",
    effects=Effect.DRAWS,
    evaluates=("n", "min", "max"),
)
def runif(n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> np.ndarray:
    """`n` uniform draws between `min` and `max`: the ones R gives after the same seed.

    >>> set_seed(1)
    >>> runif(3, 5, 15).round(6).tolist()
    [7.655087, 8.721239, 10.728534]
    """
    count, low, high = _arguments("runif", n, min=min, max=max)
    _refuse(high < low, "runif() needs min to be at most max.")
    return _scaled(_uniforms, count, low, high - low)


@r_function_returning[np.ndarray](
    "rnorm",
    shortcut=_of_plain_numbers(normals, "mean", "sd"),
    package="stats",
    effects=Effect.DRAWS,
    evaluates=("n", "mean", "sd"),
)
def rnorm(n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> np.ndarray:
    """`n` normal draws: the ones R gives after the same seed. `mean` and `sd` recycle.

    >>> set_seed(1)
    >>> rnorm(3, mean=[0, 10, 20]).round(4).tolist()
    [-0.6265, 10.1836, 19.1644]
    """
    count, centre, spread = _arguments("rnorm", n, mean=mean, sd=sd)
    _refuse(spread < 0, "rnorm() needs an sd of 0 or more.")
    return _scaled(normals, count, centre, spread)


@r_function_returning[np.ndarray]("rlnorm", package="stats", effects=Effect.DRAWS)
def rlnorm(n: ArrayLike, meanlog: ArrayLike = 0, sdlog: ArrayLike = 1) -> np.ndarray:
    """`n` draws whose logarithms are normal: the ones R gives after the same seed.

    >>> set_seed(1)
    >>> rlnorm(2).round(4).tolist()
    [0.5345, 1.2016]
    """
    count, centre, spread = _arguments("rlnorm", n, meanlog=meanlog, sdlog=sdlog)
    _refuse(spread < 0, "rlnorm() needs an sdlog of 0 or more.")
    return np.exp(_scaled(normals, count, centre, spread))


@made_ahead
@r_function_returning[np.ndarray]("rexp", package="stats", effects=Effect.DRAWS)
def rexp(n: ArrayLike, rate: ArrayLike = 1) -> np.ndarray:
    """`n` exponential draws with mean 1 / `rate`: the ones R gives after the same seed.

    >>> set_seed(1)
    >>> rexp(3).round(4).tolist()
    [0.7552, 1.1816, 0.1457]
    """
    count, rates = _arguments("rexp", n, rate=rate)
    _refuse(rates <= 0, "rexp() needs a rate above 0.")
    return _scaled(exponentials, count, 0.0, 1 / rates)


@made_ahead
@r_function_returning[np.ndarray](
    "rbinom", package="stats", effects=Effect.DRAWS, evaluates=("n", "size", "prob")
)
def rbinom(n: ArrayLike, size: ArrayLike, prob: ArrayLike) -> np.ndarray:
    """`n` counts of successes in `size` trials: the ones R gives after the same seed.

    >>> set_seed(1)
    >>> rbinom(6, 1, 0.5).tolist()
    [0, 0, 1, 1, 0, 1]
    """
    count, trials, p = _arguments("rbinom", n, size=size, prob=prob)
    _refuse((p < 0) | (p > 1), "rbinom() needs a prob between 0 and 1.")
    _refuse(
        (trials < 0) | (np.floor(trials) < trials) | (trials >= 2**31 - 1),
        "rbinom() needs a size that is a whole number from 0 to 2147483646.",
    )
    return _counts(binomials, count, (trials > 0) & (p > 0) & (p < 1), trials * p, trials, p)


@made_ahead
@r_function_returning[np.ndarray](
    "rpois", package="stats", effects=Effect.DRAWS, evaluates=("n", "lambda_")
)
def rpois(n: ArrayLike, lambda_: ArrayLike) -> np.ndarray:
    """`n` Poisson counts with mean `lambda_`: the ones R gives after the same seed.

    >>> set_seed(1)
    >>> rpois(5, 3).tolist()
    [2, 2, 3, 5, 2]
    """
    count, mean = _arguments("rpois", n, lambda_=lambda_)
    _refuse((mean < 0) | (mean > 1e18), "rpois() needs a lambda_ between 0 and 1e18.")
    return _counts(poissons, count, mean > 0, mean, mean)


def draw_count(function: str, name: str, value: object) -> int:
    """`value` as a number of draws. As in R, 1e6 will do and 0.7 * 45 is rounded down."""
    if not (isinstance(value, (int, float, Real)) and 0 <= float(value) <= MAX_LENGTH):
        raise PolyformulaError(
            f"{function}() needs {name} to be one number from 0 to {MAX_LENGTH:,}, not {value!r}."
        )
    return int(float(value))


def _arguments(function: str, n: Any, **parameters: Any) -> list[Parameter]:
    """The number of draws, then each parameter, recycled to that length unless it is one number."""
    if not isinstance(n, int | float):
        # As in R, a vector asks for as many draws as it has elements.
        n = np.asarray(n).item() if np.size(n) == 1 else np.size(n)
    count = draw_count(function, "n", n)
    return [count, *[_recycled(function, name, value, count) for name, value in parameters.items()]]


def _recycled(function: str, name: str, value: object, count: int) -> Parameter:
    if isinstance(value, int | float) and math.isfinite(value):
        return float(value)
    try:
        array = np.asarray(value, dtype=float).ravel(order="F")
    except (TypeError, ValueError):
        raise PolyformulaError(f"{function}() needs numbers as {name}.") from None
    if count and not len(array):
        raise PolyformulaError(f"{function}() was given an empty {name}.")
    if len(array) != count:
        array = np.tile(array, -(-count // max(len(array), 1)))[:count]
    if not np.isfinite(array).all():
        _refuse(np.isinf(array), f"{function}() needs finite numbers as {name}.")
        warn(f"{function}() was given missing values in {name}, so those draws are NaN.")
    return array


def _refuse(wrong: Parameter, message: str) -> None:
    if wrong if isinstance(wrong, bool) else wrong.any():
        raise PolyformulaError(message)


def _uniforms(count: int) -> np.ndarray:
    draws = np.empty(count)
    for start in range(0, count, BLOCK):
        draws[start : start + BLOCK] = STREAM.take(min(BLOCK, count - start))
    return draws


def _scaled(
    standard: Callable[[int], np.ndarray], count: int, shift: Parameter, scale: Parameter
) -> np.ndarray:
    # R takes nothing from the stream for a draw that is certain or missing.
    random = (scale > 0) & (shift == shift)
    with STREAM.lock:
        if random is True or np.all(random):
            draws = standard(count)
        else:
            draws = np.zeros(count)
            places = np.flatnonzero(random)
            draws[places] = standard(len(places))
    draws *= scale
    draws += shift
    return draws


def _counts(
    generator: Callable[..., np.ndarray],
    count: int,
    random: Parameter,
    mean: Parameter,
    *parameters: Parameter,
) -> np.ndarray:
    """Draw where `random`; elsewhere the count is certain or missing, and equals its `mean`."""
    arrays = [np.broadcast_to(parameter, count) for parameter in parameters]
    with STREAM.lock:
        if np.all(random):
            return generator(*arrays)
        counts = np.full(count, mean)
        places = np.flatnonzero(random)
        counts[places] = generator(*(array[places] for array in arrays))
    return counts if np.isnan(counts).any() else counts.astype(np.int64)


def _one_at_a_time(
    function: str, n: Any, draw: Callable[..., float], **parameters: Any
) -> np.ndarray:
    count, *given = _arguments(function, n, **parameters)
    for name, values in zip(parameters, given):
        _refuse(values < 0, f"{function}() needs {name} to be 0 or more.")
    rows = zip(*(np.broadcast_to(values, count).tolist() for values in given))
    with STREAM.lock, STREAM.one_by_one() as uniform:
        return np.array([math.nan if math.isnan(sum(row)) else draw(uniform, *row) for row in rows])


def _mean_square(uniform: Callable[[], float], df: float) -> float:
    return np.float64(2 * next_gamma(uniform, df / 2)) / df


@r_function("rgamma", package="stats", effects=Effect.DRAWS)
def rgamma(
    n: ArrayLike, shape: ArrayLike, rate: ArrayLike = 1, scale: ArrayLike | None = None
) -> np.ndarray:
    """`n` gamma draws: the ones R gives after the same seed."""
    scale = 1 / np.asarray(rate, float) if scale is None else scale
    return _one_at_a_time(
        "rgamma", n, lambda u, a, s: s and s * next_gamma(u, a), shape=shape, scale=scale
    )


@r_function("rchisq", package="stats", effects=Effect.DRAWS)
def rchisq(n: ArrayLike, df: ArrayLike) -> np.ndarray:
    """`n` chi-squared draws: the ones R gives after the same seed."""
    return _one_at_a_time("rchisq", n, lambda u, df: 2 * next_gamma(u, df / 2), df=df)


@r_function("rt", package="stats", effects=Effect.DRAWS)
def rt(n: ArrayLike, df: ArrayLike) -> np.ndarray:
    """`n` draws from Student's t: the ones R gives after the same seed."""
    return _one_at_a_time(
        "rt", n, lambda u, df: next_normal(u) / np.sqrt(_mean_square(u, df)), df=df
    )


@r_function("rf", package="stats", effects=Effect.DRAWS)
def rf(n: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> np.ndarray:
    """`n` draws from the F distribution: the ones R gives after the same seed."""
    return _one_at_a_time(
        "rf", n, lambda u, a, b: _mean_square(u, a) / _mean_square(u, b), df1=df1, df2=df2
    )


@r_function("jitter", reach=Reach.POSITION, effects=Effect.DRAWS)
def jitter(x: Numbers, factor: float = 1, amount: float | None = None) -> np.ndarray:
    """The values plus uniform noise of up to `amount`; by default a fifth of their smallest gap."""
    finite = x[np.isfinite(x)]
    if not len(finite):
        return x
    extent = np.ptp(finite) or abs(finite[0]) or 1.0
    if amount is None:
        distinct = np.unique(to_decimals(finite, 3 - math.floor(math.log10(extent))))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (distinct[0] or extent) / 10
        amount = factor / 5 * abs(gap)
    elif amount == 0:
        amount = factor * extent / 50
    return x + runif(len(x), -amount, amount)
