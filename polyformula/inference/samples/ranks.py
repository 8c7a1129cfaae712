"""Tests that assume no distribution: Wilcoxon's, and Kolmogorov and Smirnov's."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.inference.htest import Alternative, HypothesisTest
from polyformula.inference.samples.reading import read_samples, sample_values
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction, Values
from polyformula.text.numbers import signif
from polyformula.text.rounding import to_significant
from polyformula.values.kinds import Floats

MAX_EXACT_VALUES = 400


@r_function("wilcox.test", pairs=False, package="stats", evaluates=("x", "y"))
def wilcox_test(
    x: str | Values,
    y: Values | Data = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: Level = 0.95,
    *,
    digits_rank: float = math.inf,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """Wilcoxon's signed rank test, or for two samples the rank sum (Mann-Whitney) test.

    The samples are given as for `t_test`.

    Parameters
    ----------
    exact
        By default, below 50 values a sample; the limit is 400 in all. With ties or zeros, the
        p-value is always the normal approximation.
    conf_int
        Adds the Hodges-Lehmann estimate, and the shifts that the test does not reject.
    digits_rank
        Values that agree to this many digits are tied.
    """
    from scipy.stats import mannwhitneyu, wilcoxon

    samples, _, name, paired = read_samples(Caller(), x, y, paired, data, subset, na_action, env)
    if digits_rank < math.inf:
        if mu or conf_int:
            raise PolyformulaError("`digits_rank` is not supported with `mu` or `conf_int`.")
        samples = [to_significant(each, digits_rank) for each in samples]
    first, *others = samples
    first = first if others else first[first != mu]
    if not (len(first) and np.ptp(np.hstack([first - mu, *(others or [np.zeros(1)])]))):
        raise PolyformulaError("The data do not differ from `mu`, so there is nothing to test.")
    ranked = np.hstack([first - mu, *others]) if others else np.abs(first - mu)
    is_exact = max(map(len, (first, *others))) < 50 if exact is None else exact
    if is_exact and len(np.unique(ranked)) + (len(first) - len(samples[0])) < len(ranked):
        is_exact = False
        if exact:
            warn("There are ties or zeros, so the p-value is not exact.")
    if is_exact and len(ranked) > MAX_EXACT_VALUES:
        raise PolyformulaError(f"`exact` has a limit of {MAX_EXACT_VALUES} values.")

    def tested(shift: float, side: str, method: str = "", corrects: bool = correct) -> Any:
        method, side = method or ("exact" if is_exact else "asymptotic"), side.replace(".", "-")
        if others:
            return mannwhitneyu(first - shift, others[0], corrects, side, method=method)
        # Older SciPy calls it "approx", and warns of small samples.
        method = method.replace("asymptotic", "approx")
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return wilcoxon(first - shift, correction=corrects, alternative=side, method=method)

    found = tested(mu, alternative)
    statistic = {"W": found.statistic} if others else {"V": tested(mu, "greater").statistic}
    ending = "exact test" if is_exact else "test" + " with continuity correction" * correct
    result = HypothesisTest(
        f"Wilcoxon {'rank sum' if others else 'signed rank'} {ending}",
        name,
        statistic,
        float(found.pvalue),
        null_values={"location shift" if others or paired else "location": mu},
        alternative=alternative,
    )
    if not conf_int:
        return result
    if not is_exact:
        departs_from_r("The estimate and its interval are exact, where R's search stops at 0.0001.")
    ends = np.array([first.min(), first.max()]) - (np.sort(others[0])[[-1, 0]] if others else 0)
    sides = [side for side in ("greater", "less") if alternative in (side, "two.sided")]
    alpha, bounds, missed = 1 - conf_level, np.array([-np.inf, np.inf]), 0.0
    for side in sides:
        way = 1 if side == "greater" else -1
        bounds[int(way < 0)], outside = _edge(
            lambda d, side=side: tested(d, side).pvalue >= alpha / len(sides),  # type: ignore[misc]
            *ends[::way],
        )
        missed += tested(outside, side).pvalue
    if missed > 1.5 * alpha:
        conf_level = 1 - (missed if others else signif([missed], 2)[0])
        warn(f"With so few values, the confidence level is only {conf_level:.2g}.")
    middles = [
        _edge(lambda d, side=side: tested(d, side, "asymptotic", False).pvalue >= 0.5, *span)[0]  # type: ignore[misc]
        for side, span in (("greater", ends), ("less", ends[::-1]))
    ]
    estimate = {"difference in location" if others else "(pseudo)median": sum(middles) / 2}
    return replace(result, estimates=estimate, conf_int=bounds, conf_level=conf_level)


def _edge(holds: Callable[[float], bool], start: float, end: float) -> tuple[float, float]:
    """Where a condition begins to hold, going from `start` to `end`; and a point just before."""
    from scipy.optimize import bisect

    size = max(abs(start), abs(end)) or 1.0
    step = math.copysign(size * 1e-12 * math.pi, end - start)  # so that no trial makes a tie
    edge = start
    if not holds(start + step) and holds(end + 2 * step):
        edge = bisect(lambda d: holds(d) - 0.5, start + step, end + 2 * step, xtol=1e-14 * size)
    return round(edge, 12 - math.ceil(math.log10(size))) + 0.0, edge - step


@r_function("ks.test", pairs=False, package="stats", evaluates=("x", "y"))
def ks_test(
    x: str | Values,
    y: str | Callable[..., Any] | Values | Data = None,
    *parameters: Any,
    alternative: Alternative = "two.sided",
    exact: bool | None = None,
    data: Data = None,
    subset: ByRow = None,
    env: ByName = None,
    **named: Any,
) -> HypothesisTest:
    """The Kolmogorov-Smirnov test of two samples, or of one against a distribution.

    The p-value is too large if the distribution's parameters were estimated from the sample. To
    test residuals for normality, `shapiro_test` allows for that. There is no simulated p-value.

    Parameters
    ----------
    x, y
        Samples, as for `t_test`. Or `y` is a distribution function or its name, such as "pnorm",
        and its parameters follow.
    exact
        By default below 100 values without ties, or below 10,000 pairs of two samples.
    """
    from scipy import stats

    law: Any = (
        required_function(y).call_from_python if isinstance(y, str) else y if callable(y) else None
    )
    samples, groups, name, _ = read_samples(
        Caller(), x, None if law else y, False, data, subset, None, env
    )
    if len(samples) + bool(law) != 2 or (not law and (parameters or named)):
        raise PolyformulaError('Give two samples; or one, and a distribution such as "pnorm".')
    sizes, pooled = list(map(len, samples)), np.sort(np.hstack(samples))
    side, size = alternative.replace(".", "-"), math.prod(sizes) / (1 if law else sum(sizes))
    if law:
        chances = sample_values(law(pooled, *parameters, **named), "y")
        if len(chances) != size or not ((chances >= 0) & (chances <= 1)).all():
            raise PolyformulaError("`y` must give a probability for each value of `x`.")
        if has_ties := not np.diff(pooled).all():
            warn("There are ties, and the test is for a continuous distribution.")
        is_exact = size < 100 and not has_ties if exact is None else exact
        found = stats.ks_1samp(chances, lambda u: u, alternative=side, method="asymp")
    else:
        is_exact = math.prod(sizes) < 10_000 if exact is None else exact
        found = stats.ks_2samp(*samples, side, "asymp")
    distance, is_two_sided = max(float(found.statistic), 0.0), alternative == "two.sided"
    if not is_exact:
        z = math.sqrt(size) * distance
        p = stats.kstwobign.sf(z) if is_two_sided else math.exp(-2 * z * z)
        if is_two_sided and 0 < z < 1:  # R keeps one term of this series, good to four places
            p = 1 - math.sqrt(2 * math.pi) / z * math.exp(-((math.pi / z) ** 2) / 8)
    elif law:
        p = (stats.kstwo if is_two_sided else stats.ksone).sf(distance, len(pooled))
    else:
        p = _smirnov(pooled, sizes[0], distance, alternative)
    first, second = [group.removeprefix("group ") for group in groups] or "xy"
    symbol, place = {"less": ("D^-", "below"), "greater": ("D^+", "above")}.get(side, ("D", ""))
    claim = (
        f"the CDF of {first} lies {place} {'the null hypothesis' if law else 'that of ' + second}"
    )
    kind = f"{'Exact' if is_exact else 'Asymptotic'} {'one' if law else 'two'}-sample"
    return HypothesisTest(
        f"{kind} Kolmogorov-Smirnov test",
        name,
        {symbol: distance},
        float(p),
        alternative=claim if place else side,
    )


def _smirnov(pooled: Floats, size: int, distance: float, alternative: str) -> float:
    """The chance that a random split strays as far. Unlike SciPy's, it allows for ties."""
    total, taken, p = len(pooled), np.arange(size + 1), 0.0
    if total * size > 1e8:
        raise PolyformulaError("These samples are too large for an exact p-value.")
    chances = 1.0 * (taken == 0)  # of each count from the first sample, so far without straying
    for done, is_step in enumerate(np.diff(pooled, append=np.inf) > 0):
        moved = chances * (size - taken) / (total - done)
        chances += np.append(0, moved[:-1]) - moved
        gaps = taken / size - (done + 1 - taken) / (total - size)
        gaps = {"greater": gaps, "less": -gaps}.get(alternative, np.abs(gaps))
        strays = is_step & (gaps >= distance - 1e-10)
        p += chances[strays].sum()
        chances[strays] = 0
    return min(p, 1.0)
