"""Fisher's exact test of a table of counts."""

import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, softmax

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.numerics.one_variable import EPSILON, zero_of
from polyformula.functions.random.tables import random_tables
from polyformula.inference.htest import Alternative, HypothesisTest
from polyformula.inference.samples.counts import read_counts, simulated_p
from polyformula.models.arguments import Data, Level, Positive, Steps, Values
from polyformula.values.kinds import Floats, numbers

_MOST_WORK = 3e7
_TIE = 1e-7  # chances this close, in proportion, are equal but for rounding


@r_function(
    "fisher.test",
    package="stats",
    pairs=False,
    effects_with={("simulate_p_value", True): Effect.DRAWS},
)
def fisher_test(
    x: Values | Data,
    y: Values | None = None,
    *,
    or_: Positive = 1,
    alternative: Alternative = "two.sided",
    conf_int: bool = True,
    conf_level: Level = 0.95,
    simulate_p_value: bool = False,
    B: Steps = 2000,
) -> HypothesisTest:
    """Test that the two ways of a table, or two vectors, are independent given the margins.

    A 2 by 2 table also gets its odds ratio and an interval, which like R's have about four correct
    digits. A table with too many outcomes to count needs `simulate_p_value`, from `B` tables.
    """
    table, name = read_counts(Caller(), x, y)
    counts, method = numbers(table), "Fisher's Exact Test for Count Data"
    if counts.ndim != 2 or min(counts.shape) < 2 or (counts % 1).any():
        raise PolyformulaError("The test needs whole counts, in two or more rows and columns.")
    if counts.shape != (2, 2):
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) < 2:
            p, words = 1.0, ""
        elif simulate_p_value:
            rarities = gammaln(np.array([counts, *random_tables(counts, int(B))]) + 1).sum((1, 2))
            p, words = simulated_p(rarities[0], rarities[1:])
        else:
            p, words = _exact_p(counts), ""
        return HypothesisTest(method + words, name, {}, p, alternative=alternative)

    (seen, right), (below, last) = counts
    shifts = np.arange(-min(seen, last), min(right, below) + 1)
    logs = -gammaln([seen + shifts + 1, right - shifts + 1, below - shifts + 1, last + shifts + 1])
    logs, is_least, is_most = logs.sum(axis=0), shifts[0] == 0, shifts[-1] == 0

    def chances(ratio: float) -> Floats:
        return softmax(logs + shifts * math.log(ratio)) if ratio else 1.0 * (shifts == shifts[0])

    def ratio_where(rising: Callable[[Floats], float]) -> float:
        """Sought as itself below 1 and as its inverse above, which decides R's last digits."""
        if rising(chances(1)) >= 0:
            return zero_of(lambda ratio: rising(chances(ratio)), 0, 1)[0]
        return 1 / zero_of(lambda inverse: rising(chances(1 / inverse)), EPSILON, 1)[0]

    alpha, ends = (1 - conf_level) / (1 + (alternative == "two.sided")), np.array([0, np.inf])
    if conf_int and alternative != "less" and not is_least:
        ends[0] = ratio_where(lambda p: p[shifts >= 0].sum() - alpha)
    if conf_int and alternative != "greater" and not is_most:
        ends[1] = ratio_where(lambda p: alpha - p[shifts <= 0].sum())
    estimate = 0 if is_least else math.inf if is_most else ratio_where(lambda p: float(p @ shifts))
    null = chances(or_)
    sides = {"less": shifts <= 0, "greater": shifts >= 0}
    p = min(1.0, null[sides.get(alternative, null <= null[shifts == 0] * (1 + _TIE))].sum())
    claim = {"odds ratio": estimate}, {"odds ratio": or_}, alternative
    return HypothesisTest(method, name, {}, p, {}, *claim, ends if conf_int else None, conf_level)


def _exact_p(counts: Floats) -> float:
    """Fills in a column at a time, and merges tables that leave the same totals for the rows."""
    counts = (counts.T if len(counts) > counts.shape[1] else counts).astype(int)
    rows, columns = sorted(counts.sum(axis=1).tolist()), sorted(counts.sum(axis=0).tolist())
    logs, work, p = gammaln(np.arange(sum(rows) + 1) + 1), 0, 0.0
    seen, scale = logs[counts].sum() - _TIE, logs[rows + columns].sum() - logs[-1]
    # By the totals left: each sum of log factorials so far, and the log of the ways to it.
    reached = {tuple(rows): [np.zeros((2, 1))]}
    for place, column in enumerate(columns[:-1], 2):
        following = defaultdict(list)
        for left, parts in reached.items():
            sums, ways = np.hstack(parts)
            order = sums.argsort()
            firsts = np.unique(sums[order].round(9), return_index=True)[1]
            sums, ways = sums[order[firsts]], np.logaddexp.reduceat(ways[order], firsts)
            spans = [min(n, column) + 1 for n in left[:-1]]
            work += math.prod(spans) * (1 if place == len(columns) else 10 + len(sums) // 4)
            if work > _MOST_WORK:
                raise PolyformulaError("This table has too many outcomes. Use `simulate_p_value`.")
            cells = np.indices(spans).reshape(len(spans), -1).T
            cells = np.column_stack([cells, column - cells.sum(axis=1)])
            cells = cells[(cells[:, -1] >= 0) & (cells[:, -1] <= left[-1])]
            added, rests = logs[cells].sum(axis=1), np.sort(left - cells)
            if place < len(columns):
                for rest, more in zip(rests.tolist(), added):
                    following[tuple(rest)].append(np.array([sums + more, ways]))
            else:  # the last column takes what is left
                added += logs[rests].sum(axis=1)
                beyond = np.append(np.logaddexp.accumulate((ways - sums)[::-1])[::-1], -np.inf)
                p += np.exp(beyond[sums.searchsorted(seen - added)] - added + scale).sum()
        reached = following
    return min(1.0, p)
