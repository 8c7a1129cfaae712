"""Tests of correlation: Pearson's, Spearman's and Kendall's, with R's p-values."""

import math
from functools import cache
from itertools import permutations

import numpy as np
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.statistics.correlation import Method, cor
from polyformula.inference.htest import Alternative, HypothesisTest, confidence_bounds, tail_p
from polyformula.inference.samples.reading import (
    complete_pairs,
    formula_frame,
    numeric_sample,
    sample_values,
    written_as,
)
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction, Values
from polyformula.values.kinds import Integers

MAX_EXACT_KENDALL = 500
_TITLES = {
    "pearson": ("Pearson's product-moment correlation", "cor", "correlation"),
    "kendall": ("Kendall's rank correlation tau", "tau", "tau"),
    "spearman": ("Spearman's rank correlation rho", "rho", "rho"),
}
# A statistic by its name, and the chances of a correlation at most and at least that observed.
_Tails = tuple[dict[str, float], float, float]


@r_function("cor.test", package="stats", evaluates=("x", "y"), ignores=("use", "na.rm"))
def cor_test(
    x: str | Values,
    y: Values | Data = None,
    alternative: Alternative = "two.sided",
    method: Method = "pearson",
    exact: bool | None = None,
    conf_level: Level = 0.95,
    continuity: bool = False,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """Test the correlation of two vectors, or of "~ u + v" with `data`.

    Parameters
    ----------
    exact
        Without ties, the rank tests have R's exact p-values: Spearman's up to 1,290 pairs (a series
        from 10 on), and Kendall's below 50, or up to 500 if this is true.
    """
    caller = Caller()
    frame = formula_frame(caller, x, y, data, subset, na_action, env)
    if frame and frame.terms.response is None and len(frame.values) == 2:
        name = " and ".join(frame.terms.column_names)
        u, v = map(numeric_sample, frame.values, frame.terms.column_names)
    elif frame or y is None:
        raise PolyformulaError('cor_test() takes two vectors, or a formula such as "~ u + v".')
    else:
        name = written_as(caller, x=x, y=y)
        u, v = complete_pairs(sample_values(x, "x"), sample_values(y, "y"))
    count = len(u)
    if count < 3:
        raise PolyformulaError(f"There are not enough complete pairs: {count}, where 3 are needed.")
    if not (np.ptp(u) and np.ptp(v)):
        raise PolyformulaError("A variable is constant, so it has no correlation to test.")

    r, interval = float(np.asarray(cor(u, v, method=method))), None
    if method == "pearson":
        t = _t_value(r, count)
        tails = {"t": t}, special.stdtr(count - 2, t), special.stdtr(count - 2, -t)
        bounds = confidence_bounds(conf_level, np.inf, alternative)
        if count > 3:
            centre = math.atanh(r) if abs(r) < 1 else math.copysign(1e300, r)
            interval = np.tanh(centre + bounds / math.sqrt(count - 3))
    else:
        ties = [np.unique(each, return_counts=True)[1] for each in (u, v)]
        wanted = (method == "spearman" or count < 50) if exact is None else exact
        is_tied = min(map(len, ties)) < count
        if exact and is_tied:
            warn("Cannot compute an exact p-value with ties. The p-value is approximate.")
        options = wanted and not is_tied, continuity
        if method == "kendall":
            tails = _kendall(r, count, ties, *options)
        else:
            tails = _spearman(r, count, *options)
    title, estimate, tested = _TITLES[method]
    p = tail_p(tails[1], tails[2], alternative)
    df = {"df": count - 2.0} if method == "pearson" else {}
    claim = {estimate: r}, {tested: 0.0}, alternative
    return HypothesisTest(title, name, tails[0], p, df, *claim, interval, conf_level)


def _t_value(r: float, count: int) -> float:
    return r * math.sqrt((count - 2) / (1 - r * r)) if abs(r) < 1 else math.copysign(math.inf, r)


def _spearman(rho: float, count: int, exact: bool, continuity: bool) -> _Tails:
    middle = (count**3 - count) / 6
    s = middle * (1 - rho)
    if exact and count <= 1290:
        s = round(s)
        return {"S": s}, _at_least(s, count), _at_least(round(2 * middle) - s, count)
    t = _t_value(1 - s / (middle + continuity), count)
    return {"S": s}, special.stdtr(count - 2, t), special.stdtr(count - 2, -t)


def _at_least(s: int, count: int) -> float:
    """The upper tail of Spearman's S: Best and Roberts' algorithm AS 89 (1975)."""
    if count < 10:
        return _spearman_counts(count)[s:].sum() / math.factorial(count)
    if s <= 0:
        return 1.0
    b = 1 / count
    x = (6 * (s - 1) * b / (count**2 - 1) - 1) * math.sqrt(count - 1)
    y = x * x
    high = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
    middle = -0.0758 + b * (0.1033 + 0.3932 * b) - y * b * high
    series = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * middle)
    return min(max(series * math.exp(-y / 2) + special.ndtr(-x), 0.0), 1.0)


@cache
def _spearman_counts(count: int) -> Integers:
    """How many orderings give each S."""
    shifts = np.array(list(permutations(range(count))), np.int16) - np.arange(count, dtype=np.int16)
    return np.bincount(np.square(shifts).sum(axis=1))


def _kendall(tau: float, count: int, ties: list[Integers], exact: bool, continuity: bool) -> _Tails:
    pairs = count * (count - 1) // 2
    if exact:
        if count > MAX_EXACT_KENDALL:
            raise PolyformulaError(
                f"The exact p-value has a limit of {MAX_EXACT_KENDALL} pairs. Use exact=False."
            )
        concordant, chances = round((tau + 1) * pairs / 2), np.ones(1)
        for size in range(2, count + 1):
            chances = np.convolve(chances, np.full(size, 1 / size))
        return {"T": concordant}, chances[: concordant + 1].sum(), chances[concordant:].sum()
    # Kendall (1970), equation 4.5.
    sizes = [each.astype(float) for each in ties]
    twos = [each @ (each - 1) for each in sizes]
    threes = [each @ ((each - 1) * (each - 2)) for each in sizes]
    variance = (
        (2 * pairs * (2 * count + 5) - 2 * sum(threes) - 9 * sum(twos)) / 18
        + math.prod(twos) / (4 * pairs)
        + math.prod(threes) / (18 * pairs * (count - 2))
    )
    excess = round(tau * math.sqrt(math.prod(pairs - each / 2 for each in twos)))
    z = float(excess - continuity * np.sign(excess)) / math.sqrt(variance)
    return {"z": z}, special.ndtr(z), special.ndtr(-z)
