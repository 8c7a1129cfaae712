"""Pearson's chi-squared test of counts."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.functions.groups.tables import tabled
from polyformula.functions.random.sampling import sample
from polyformula.functions.random.tables import random_tables
from polyformula.inference.htest import HypothesisTest
from polyformula.models.arguments import Data, Steps, Values
from polyformula.models.tails import chisq_p
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.text.numbers import number_text
from polyformula.values.coercion import as_factor, as_vector, missing, without_unused
from polyformula.values.kinds import (
    Array,
    Factor,
    Floats,
    Value,
    names_of,
    numbers,
    take,
    with_names,
)
from polyformula.values.labels import checked_labels
from polyformula.values.to_python import to_python


@dataclass(frozen=True, repr=False, eq=False)
class CountsTest(HypothesisTest):
    _COMPONENTS = name_list(
        "statistic parameter p_value method data_name observed expected residuals stdres"
    )

    observed: Any = None
    expected: Any = None
    residuals: Any = None
    stdres: Any = None


@r_function(
    "chisq.test",
    pairs=False,
    package="stats",
    effects_with={("simulate_p_value", True): Effect.DRAWS},
    evaluates=("x", "y"),
)
def chisq_test(
    x: Values | Data,
    y: Values | None = None,
    correct: bool = True,
    p: Numbers | None = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: Steps = 2000,
) -> CountsTest:
    """Test that the two ways of a table are independent, or that counts have the chances `p`.

    The result also has `.observed`, `.expected`, `.residuals` and `.stdres`.

    Parameters
    ----------
    x, y
        A table or a vector of counts; or two vectors to tabulate.
    correct
        Yates's correction, for a 2 by 2 table.
    simulate_p_value, B
        Takes the p-value from `B` random tables: the ones R draws after the same seed.
    """
    table, name = read_counts(Caller(), x, y)
    observed = numbers(table)
    if observed.ndim == 2 and min(observed.shape) == 1:
        observed = table = observed.ravel()
    total = observed.sum()
    if observed.ndim == 1:
        method = "Chi-squared test for given probabilities"
        shares = [_chances(p, observed, rescale_p)]
    elif p is not None:
        raise PolyformulaError("`p` is for a vector of counts, and this is a table.")
    else:
        method, shares = "Pearson's Chi-squared test", [observed.sum(k) / total for k in (1, 0)]
    expected = total * reduce(np.multiply.outer, shares)
    if not (expected > 0).all():
        raise PolyformulaError("Some expected counts are 0. Drop the levels that have no counts.")
    gaps = observed - expected
    correct = correct and not simulate_p_value
    yates = min(0.5, np.abs(gaps).min()) if correct and gaps.shape == (2, 2) else 0
    method += " with Yates' continuity correction" * bool(yates)
    statistic = float(((np.abs(gaps) - yates) ** 2 / expected).sum())
    df = float(np.prod(np.subtract(gaps.shape, 1)))
    p_value = float(chisq_p(statistic, df))
    if simulate_p_value:
        misses = (_drawn_like(observed, shares[0], int(B)) - expected) ** 2 / expected
        p_value, words = simulated_p(statistic, misses.reshape(int(B), -1).sum(axis=1))
        method, df = method + words, np.nan
    elif expected.min() < 5:
        warn("Some expected counts are below 5, so the chi-squared p-value may be inexact.")

    def shaped(values: Floats, **changes: Any) -> Any:
        if not isinstance(table, Array):
            return values
        return to_python(replace(table, data=values.ravel("F"), **changes))

    labels = None if (found := names_of(table)) is None else list(found)
    variances = expected * reduce(np.multiply.outer, [1 - each for each in shares])
    return CountsTest(
        method,
        name,
        {"X-squared": statistic},
        p_value,
        {"df": df},
        observed=shaped(observed.copy()),
        expected=shaped(expected, is_table=False)
        if expected.ndim > 1
        else to_python(with_names(expected, labels)),
        residuals=shaped(gaps / np.sqrt(expected)),
        stdres=shaped(gaps / np.sqrt(variances)),
    )


def read_counts(caller: Caller, x: object, y: Any) -> tuple[Value, str]:
    """The table that is given, or that of two vectors, and R's name for it."""
    given = {"x": x} if y is None else {"x": x, "y": y}
    names = [deparse(caller.spell(v, k, name, name)) for k, (name, v) in enumerate(given.items())]
    table = as_value(x, "x") if y is None else _crossed(x, y, names)
    if table is None or isinstance(as_vector(table), Factor) or numbers(table).ndim > 2:
        raise PolyformulaError("`x` must be counts, in one or two ways. Make it with r.table().")
    if (counts := numbers(table)).size < 2 or not (np.isfinite(counts) & (counts >= 0)).all():
        raise PolyformulaError("The test needs two or more counts, each of 0 or more.")
    return table, " and ".join(names)


def _drawn_like(observed: Floats, chances: Floats, count: int) -> Floats:
    if (observed % 1).any():
        raise PolyformulaError("A simulated p-value needs whole counts.")
    if observed.ndim == 2:
        return random_tables(observed, count)
    draws = (sample(len(chances), observed.sum(), True, chances) for _ in range(count))
    return np.array([np.bincount(each - 1, minlength=len(chances)) for each in draws])


def simulated_p(statistic: float, draws: Floats) -> tuple[float, str]:
    """The p-value, and the words that end the name of the test."""
    p = (1 + np.count_nonzero(draws >= statistic * (1 - 64 * np.finfo(float).eps))) / (
        len(draws) + 1
    )
    return p, f" with simulated p-value\n\t (based on {number_text(len(draws))} replicates)"


def _crossed(x: object, y: object, names: list[str]) -> Array:
    checked_labels(y, "y", checked_labels(x, "x", None))
    first, second = as_factor(as_value(x, "x")), as_factor(as_value(y, "y"))
    if len(first) != len(second):
        raise PolyformulaError("`x` and `y` must be vectors of the same length.")
    known = ~(missing(first) | missing(second))
    factors = [without_unused(take(each, known)) for each in (first, second)]
    if min(len(each.levels) for each in factors) < 2:
        raise PolyformulaError("`x` and `y` must each have at least 2 levels.")
    return tabled(factors, [name if len(name) <= 30 else "" for name in names])


def _chances(p: Floats | None, counts: Floats, rescales: bool) -> Floats:
    if p is None:
        return np.full(len(counts), 1 / len(counts))
    if len(p) != len(counts) or not (rescales or abs(p.sum() - 1) < 1.5e-8):
        raise RError(
            f"`p` needs {len(counts)} chances that add up to 1. To scale them, use rescale_p=True."
        )
    return p / p.sum()
