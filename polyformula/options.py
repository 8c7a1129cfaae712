"""The settings that R keeps in options(): how results print, and the default contrasts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError, suggestion

__all__ = ["options"]

_RANGES = {"digits": (1, 22), "width": (10, 10_000), "scipen": (-9, 9999)}
CONTRAST_NAMES = ("contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS")


@dataclass(frozen=True)
class Settings:
    """Every option, with R's defaults."""

    digits: int = 7
    width: int = 80
    scipen: int = 0
    useFancyQuotes: bool = True
    show_signif_stars: bool = True
    contrasts: tuple[str, str] = ("contr.treatment", "contr.poly")
    knitr_kable_NA: str = "NA"


_settings = Settings()


def current() -> Settings:
    """The options in force."""
    return _settings


@dataclass(frozen=True, repr=False)
class _Change:
    """What `options` returns: leaving its `with` block brings back the earlier settings."""

    before: Settings

    def __enter__(self) -> Settings:
        return _settings

    def __exit__(self, *exception: object) -> None:
        global _settings
        _settings = self.before

    def __repr__(self) -> str:
        return "options" + repr(_settings).removeprefix("Settings")


def options(
    *,
    digits: int | None = None,
    width: int | None = None,
    scipen: int | None = None,
    useFancyQuotes: bool | None = None,
    show_signif_stars: bool | None = None,
    contrasts: Sequence[str] | None = None,
    knitr_kable_NA: str | None = None,
    **unknown: object,
) -> _Change:
    """Set options for the whole process, or for a `with` block, as R's options() does.

    `digits` is the number of significant digits, `width` the length of a line, and `scipen`
    how many characters longer fixed notation may be before scientific notation is used.
    `contrasts` names the coding of unordered factors, then of ordered ones. `knitr_kable_NA` is
    what `kable` shows for a missing value.

    >>> with options(scipen=999):
    ...     rprint([1 / 3, 1e-10])
    [1] 0.3333333333 0.0000000001
    >>> rprint([1 / 3, 1e-10], digits=3)
    [1] 3.33e-01 1.00e-10
    """
    global _settings
    values = digits, width, scipen, useFancyQuotes, show_signif_stars, contrasts, knitr_kable_NA
    given = dict(zip(vars(_settings), values))
    for name in unknown:
        raise PolyformulaError(
            f"There is no option '{name}'.{suggestion(name, given)} "
            f"The options are {', '.join(given)}."
        )
    changes = {name: checked(name, value) for name, value in given.items() if value is not None}
    before, _settings = _settings, replace(_settings, **changes)
    return _Change(before)


def checked(name: str, value: Any) -> Any:
    """`value` as the type that the option `name` holds, or an error that says what it may be."""
    if name in _RANGES:
        low, high = _RANGES[name]
        is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
        if is_number and low <= value <= high and value == int(value):
            return int(value)
        wanted = f"a whole number from {low} to {high}"
    elif name == "contrasts":
        pair = tuple(value) if isinstance(value, list | tuple | np.ndarray) else ()
        if len(pair) == 2 and all(isinstance(x, str) and x in CONTRAST_NAMES for x in pair):
            return str(pair[0]), str(pair[1])
        wanted = f"two of {', '.join(CONTRAST_NAMES)} (for unordered factors, then ordered ones)"
    else:
        kind, wanted = (str, "text") if name == "knitr_kable_NA" else (bool, "True or False")
        if isinstance(value.item() if isinstance(value, np.generic) else value, kind):
            return kind(value)
    raise PolyformulaError(f"{name} must be {wanted}, not {value!r}.")
