"""Tests of the chance of success, from counts of successes and trials."""

import numpy as np
from scipy import special

from polyformula.calls.arguments import as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.inference.htest import Alternative, HypothesisTest, confidence_bounds, tail_p
from polyformula.inference.samples.reading import sample_values, written_as
from polyformula.models.arguments import Data, Level, Values
from polyformula.models.tails import chisq_p
from polyformula.syntax.deparse import deparse
from polyformula.values.kinds import Floats, numbers


def _trials(x: Values | Data, n: Values | None) -> tuple[Floats, Floats]:
    """Without `n`, each row of `x` has successes and then failures."""
    counts = numbers(as_value(x, "x"))
    if n is None and counts.shape[-1] == 2 and counts.ndim < 3:
        successes, trials = np.atleast_2d(counts)[:, 0], np.atleast_2d(counts).sum(axis=1)
    elif n is None or counts.shape != (trials := sample_values(n, "n")).shape:
        raise PolyformulaError("Give successes `x` and trials `n`, or a table of two columns.")
    else:
        successes = counts
    if not ((successes >= 0) & (successes <= trials) & (trials > 0)).all():
        raise PolyformulaError("Each group needs some trials, and from 0 to that many successes.")
    return successes, trials


@r_function("prop.test", package="stats", pairs=False)
def prop_test(
    x: Values | Data,
    n: Values | None = None,
    p: Values | None = None,
    alternative: Alternative = "two.sided",
    conf_level: Level = 0.95,
    correct: bool = True,
) -> HypothesisTest:
    """Test that groups with `x` successes in `n` trials have equal chances, or the chances `p`.

    `x` may instead be a table of successes and failures. One group gets Wilson's interval.
    `correct` is Yates's correction, for one or two groups.
    """
    caller, (successes, trials) = Caller(), _trials(x, n)
    name = written_as(caller, " out of ", x=x, n=n)
    size, shares, null, interval = len(trials), successes / trials, {}, None
    labels = ["p"] if size == 1 else [f"prop {k + 1}" for k in range(size)]
    chances, kind = successes.sum() / trials.sum(), "test for equality of proportions"
    if size == 1 or p is not None:
        chances = sample_values(0.5 if p is None else p, "p")
        if len(chances) != size or not ((chances > 0) & (chances < 1)).all():
            raise PolyformulaError(f"`p` needs {size} chance(s) between 0 and 1.")
        written = "0.5" if p is None else deparse(caller.spell(p, 2, "p", "p"))
        name += f", null {'probability' if size == 1 else 'probabilities'} {written}"
        null = dict(zip(labels, chances))
        kind = "proportions test" if size == 1 else "test for given proportions"
    df, yates, gap = size - (not null), 0.5 * (correct and size < 3), shares[0] - shares[-1]
    alternative = alternative if df == 1 else "two.sided"
    z = confidence_bounds(conf_level, np.inf, alternative)
    if size == 1:
        gap, (count,) = (shares - chances).item(), trials
        yates = min(yates, abs(gap) * count)
        moved, prior = shares + np.array([-yates, yates]) / count, z**2 / (2 * count)
        reach = z * np.sqrt((moved * (1 - moved) + prior / 2) / count)
        is_inside = np.isfinite(z) & [moved[0] > 0, moved[1] < 1]
        interval = np.where(is_inside, (moved + prior + reach) / (1 + 2 * prior), [0.0, 1.0])
    elif df == 1:
        yates = min(yates, abs(gap) / (1 / trials).sum())
        reach = z * np.sqrt((shares * (1 - shares) / trials).sum())
        reach = np.where(np.isinf(z), z, reach) + np.sign(z) * yates * (1 / trials).sum()
        interval = (gap + reach).clip(-1, 1)
    if np.min([trials * chances, trials * (1 - chances)]) < 5:
        warn("Some expected counts are below 5, so the chi-squared p-value may be inexact.")
    misses = np.abs(successes - trials * chances) - yates
    statistic = float((misses**2 / (trials * chances * (1 - chances))).sum())
    tails = special.ndtr(np.sign(gap) * statistic**0.5 * np.array([1, -1]))
    return HypothesisTest(
        f"{size}-sample {kind} {'with' if yates else 'without'} continuity correction",
        name,
        {"X-squared": statistic},
        tail_p(tails[0], tails[1], alternative) if df == 1 else float(chisq_p(statistic, df)),
        {"df": df if null else float(df)},
        *(dict(zip(labels, shares)), null, alternative, interval, conf_level),
    )


@r_function("binom.test", package="stats", pairs=False)
def binom_test(
    x: Values,
    n: Values | None = None,
    p: Level = 0.5,
    alternative: Alternative = "two.sided",
    conf_level: Level = 0.95,
) -> HypothesisTest:
    """The exact test that `x` successes in `n` trials had the chance `p`, and its interval."""
    from scipy.stats import binomtest

    counts = np.concatenate(_trials(x, n))
    if len(counts) != 2 or not np.allclose(counts, counts.round(), 0, 1e-7):
        raise PolyformulaError("`x` and `n` must each be one whole number.")
    successes, trials = map(round, counts)
    found = binomtest(successes, trials, p, alternative.replace(".", "-"))
    claim = {"probability of success": found.statistic}, {"probability of success": p}, alternative
    return HypothesisTest(
        "Exact binomial test",
        written_as(Caller(), x=x, n=n),
        {"number of successes": float(successes)},
        found.pvalue,
        {"number of trials": float(trials)},
        *(*claim, np.array(found.proportion_ci(conf_level)), conf_level),
    )
