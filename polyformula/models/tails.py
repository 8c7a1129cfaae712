"""Tail areas and quantiles, from `scipy.special`: `scipy.stats` is slow to import and to call."""

from typing import Any

import numpy as np
from scipy import special

from polyformula.values.kinds import Floats


def two_sided_p(statistic: Any, df: float | Floats) -> Any:
    """Of Student's t or, with infinite degrees of freedom, of the normal."""
    lower = -np.abs(statistic)
    return 2 * (special.ndtr(lower) if is_normal(df) else special.stdtr(df, lower))


def is_normal(df: object) -> bool:
    """Whether one number of degrees of freedom, or all of several, are infinite."""
    return bool(np.isinf(df).all()) if isinstance(df, np.ndarray) else df == np.inf


def f_p(statistic: Any, df: Any, df_residual: Any) -> Any:
    finite = special.fdtrc(df, df_residual, statistic)
    return np.where(df_residual == np.inf, chisq_p(statistic * df, df), finite)[()]


def chisq_p(statistic: Any, df: Any) -> Any:
    return special.chdtrc(df, statistic)


def t_quantile(p: float, df: object) -> Any:
    if isinstance(df, np.ndarray):
        return special.stdtrit(df, p)
    return float(special.ndtri(p) if df == np.inf else special.stdtrit(df, p))


def critical_value(level: float, df: float | Floats) -> Any:
    """The half-width, in standard errors, of an interval with this confidence."""
    return -t_quantile((1 - level) / 2, df)
