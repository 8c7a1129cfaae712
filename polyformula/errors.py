"""The one error and the one warning that polyformula raises."""

import difflib
import sys
import warnings
from collections.abc import Iterable
from types import FrameType

__all__ = ["PolyformulaError", "PolyformulaWarning"]


class PolyformulaError(ValueError):
    """Input that polyformula cannot use. The message names the cause and what to do.

    >>> try:
    ...     lm("dist ~ sped", data=dataset("cars"))
    ... except PolyformulaError as error:
    ...     print("speed" in str(error))
    True
    """


class PolyformulaWarning(UserWarning):
    """A result that is correct for what was asked, but may not be what was meant.

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", PolyformulaWarning)
    ...     fit = lm("dist ~ speed + speed^2", data=dataset("cars"))
    """


def user_frame() -> tuple[FrameType, int]:
    """The nearest calling frame outside this package, and its `stacklevel` for our caller."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith("polyformula."):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(message: str) -> None:
    """Warn at the user's line, however deep in the package the cause lies."""
    warnings.warn(message, PolyformulaWarning, stacklevel=user_frame()[1])


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """A sentence that offers the nearest candidate, with a leading space; empty if none is near."""
    spellings = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(name.lower(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
