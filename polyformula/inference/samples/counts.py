"""Pearson's chi-squared test of counts."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.groups.tables import tabled
from polyformula.inference.htest import HypothesisTest
from polyformula.models.arguments import Data, Values
from polyformula.models.tails import chisq_p
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.values.coercion import as_factor, as_vector, missing, without_unused
from polyformula.values.kinds import Array, Factor, Floats, names_of, numbers, take, with_names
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


@r_function("chisq.test", pairs=False, package="stats")
def chisq_test(
    x: Values | Data,
    y: Values | None = None,
    correct: bool = True,
    p: Numbers | None = None,
    rescale_p: bool = False,
) -> CountsTest:
    """Test that the two ways of a table are independent, or that counts have the chances `p`.

    The result also has `.observed`, `.expected`, `.residuals` and `.stdres`.

    Parameters
    ----------
    x, y
        A table or a vector of counts; or two vectors to tabulate.
    correct
        Yates's correction, for a 2 by 2 table.
    """
    caller = Caller()
    given = {"x": x} if y is None else {"x": x, "y": y}
    names = [deparse(caller.spell(v, k, name, name)) for k, (name, v) in enumerate(given.items())]
    table = as_value(x, "x") if y is None else _crossed(x, y, names)
    ways = len(getattr(table, "shape", ()))
    if table is None or isinstance(as_vector(table), Factor) or ways > 2:
        raise PolyformulaError(
            "`x` must be counts, in one or two ways. Tabulate it with r.table()."
        )
    observed = numbers(table)
    if observed.ndim == 2 and min(observed.shape) == 1:
        observed = table = observed.ravel()
    if observed.size < 2 or not (np.isfinite(observed) & (observed >= 0)).all():
        raise PolyformulaError("The test needs two or more counts, each of 0 or more.")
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
    yates = min(0.5, np.abs(gaps).min()) if correct and gaps.shape == (2, 2) else 0
    method += " with Yates' continuity correction" * bool(yates)
    statistic = float(((np.abs(gaps) - yates) ** 2 / expected).sum())
    df = float(np.prod(np.subtract(gaps.shape, 1)))
    if expected.min() < 5:
        warn("Some expected counts are below 5, so the chi-squared p-value may be inexact.")

    def shaped(values: Floats, **changes: Any) -> Any:
        if not isinstance(table, Array):
            return values
        return to_python(replace(table, data=values.ravel("F"), **changes))

    labels = None if (found := names_of(table)) is None else list(found)
    variances = expected * reduce(np.multiply.outer, [1 - each for each in shares])
    return CountsTest(
        method,
        " and ".join(names),
        {"X-squared": statistic},
        float(chisq_p(statistic, df)),
        {"df": df},
        observed=shaped(observed.copy()),
        expected=shaped(expected, is_table=False)
        if expected.ndim > 1
        else to_python(with_names(expected, labels)),
        residuals=shaped(gaps / np.sqrt(expected)),
        stdres=shaped(gaps / np.sqrt(variances)),
    )


def _crossed(x: Any, y: Any, names: list[str]) -> Array:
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
        raise PolyformulaError(
            f"`p` needs {len(counts)} chances that add up to 1. To scale them, use rescale_p=True."
        )
    return p / p.sum()
