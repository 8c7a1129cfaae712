"""Tail areas and quantiles, from `scipy.special`: `scipy.stats` is slow to import and to call."""

from typing import Any

import numpy as np
from scipy import special

from polyformula.errors import PolyformulaError


def two_sided_p(statistic: Any, df: float) -> Any:
    """Of Student's t or, with infinite degrees of freedom, of the normal."""
    lower = -np.abs(statistic)
    return 2 * (special.ndtr(lower) if df == np.inf else special.stdtr(df, lower))


def f_p(statistic: Any, df: Any, df_residual: float) -> Any:
    if df_residual == np.inf:
        return chisq_p(statistic * df, df)
    return special.fdtrc(df, df_residual, statistic)


def chisq_p(statistic: Any, df: Any) -> Any:
    return special.chdtrc(df, statistic)


def critical_value(level: float, df: float) -> float:
    """The half-width, in standard errors, of an interval with this confidence."""
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise PolyformulaError(f"`level` must be between 0 and 1, such as 0.95, not {level!r}.")
    tail = (1 - level) / 2
    return -float(special.ndtri(tail) if df == np.inf else special.stdtrit(df, tail))
