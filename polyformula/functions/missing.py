"""What a model does about rows with missing values."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from polyformula.errors import PolyformulaError

__all__ = ["na_exclude", "na_fail", "na_omit"]


def na_omit(data: Any) -> Any:
    """The rows without missing values. As `na_action=`, the default: drop the others.

    >>> len(na_omit(dataset("airquality")))
    111
    """
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.dropna()
    return pd.Series(data).dropna().to_numpy()


def na_exclude(data: Any) -> Any:
    """As `na_omit`; as `na_action=`, residuals and fitted values also get NaN for dropped rows.

    >>> fit = lm("Ozone ~ Wind", data=dataset("airquality"), na_action=na_exclude)
    >>> len(residuals(fit)), nobs(fit)
    (153, 116)
    """
    return na_omit(data)


def na_fail(data: Any) -> Any:
    """The data, if nothing is missing. As `na_action=`, a missing value is an error.

    >>> nobs(lm("dist ~ speed", data=dataset("cars"), na_action=na_fail))
    50
    """
    if len(na_omit(data)) < len(data):
        raise PolyformulaError("The data has missing values.")
    return data


_ACTIONS: dict[str, Callable[[Any], Any]] = {
    "na.omit": na_omit,
    "na.exclude": na_exclude,
    "na.fail": na_fail,
}


def action_name(action: object) -> str:
    """R's name for an `na_action=`, which may be the function or its name."""
    for name, function in _ACTIONS.items():
        if action is function or (isinstance(action, str) and action.replace("_", ".") == name):
            return name
    raise PolyformulaError(f"`na_action` must be na_omit, na_exclude or na_fail, not {action!r}.")
