"""The error and the warnings that polyformula raises."""

import difflib
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from types import FrameType, TracebackType
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
__all__ = ["PolyformulaError", "PolyformulaWarning"]

# Filters in `warnings` are global, so they would silence other threads too.
_SILENCED: ContextVar[tuple[type, ...]] = ContextVar("silenced", default=())
_STRICT = ContextVar("strict", default=False)
DEPARTURES: ContextVar[list[str] | None] = ContextVar("departures", default=None)


class PolyformulaError(ValueError):
    """Input that polyformula cannot use. The message names the cause and what to do.

    >>> try:
    ...     lm("dist ~ sped", data=dataset("cars"))
    ... except PolyformulaError as error:
    ...     print("speed" in str(error))
    True
    """

    line: int | None = None  # of the R source that it is about, if any

    def _render_traceback_(self) -> list[str]:
        """IPython's traceback without this package's frames, which would only hide the cause."""
        kept = None
        for frame, line in reversed(list(traceback.walk_tb(self.__traceback__))):
            if not is_ours(frame):
                kept = TracebackType(kept, frame, frame.f_lasti, line)
        shell = sys.modules["IPython"].get_ipython()
        bare = PolyformulaError(*self.args)  # the errors that led to it have our frames too
        return list(shell.InteractiveTB.structured_traceback(type(self), bare, kept))


class RError(PolyformulaError):
    """An error that R raises too, so a ported `tryCatch` may catch it. It never catches a refusal.

    `in_r` is what R's `conditionMessage` gives, where that is known.
    """

    def __init__(self, message: str, in_r: str | None = None) -> None:
        super().__init__(message)
        self.in_r = in_r


class PolyformulaWarning(UserWarning):
    """A result that is correct for what was asked, but may not be what was meant.

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", PolyformulaWarning)
    ...     fit = lm("dist ~ speed + speed^2", data=dataset("cars"))
    """


class ExtrapolationWarning(PolyformulaWarning):
    """A curve was asked about values beyond its data."""


def is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("polyformula.")


def is_our_function(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith("polyformula.")


def user_frame() -> tuple[FrameType, int]:
    """The nearest calling frame outside this package, and its `stacklevel` for our caller."""
    frame, level = sys._getframe(1), 1
    while is_ours(frame) and (outer := frame.f_back):
        frame, level = outer, level + 1
    return frame, level


def pairs_by_position() -> bool:
    """Whether the calling module says `PAIR_BY_POSITION = True`, as a port does.

    Row labels that disagree are then no error: R's rule is meant.
    """
    return bool(user_frame()[0].f_globals.get("PAIR_BY_POSITION"))


def warn(message: str, category: type[PolyformulaWarning] = PolyformulaWarning) -> None:
    """Warn at the user's line, however deep in the package the cause lies."""
    if not issubclass(category, _SILENCED.get()):
        warnings.warn(message, category, stacklevel=user_frame()[1])


def departs_from_r(sentence: str) -> None:
    """Say how this result knowingly differs from R's. A port gets the sentence as a comment."""
    if (heard := DEPARTURES.get()) is not None:
        heard.append(sentence)


def _numpy_silence() -> tuple[ContextVar[Any], Any]:
    with np.errstate(all="ignore"):
        (setting,) = copy_context().items()
    return setting


# Our functions give R's own warnings in place of NumPy's. `np.errstate` sets this variable, but
# takes as long as a short function does to make the value anew each time.
FLOAT_ERRORS, IGNORED = Context().run(_numpy_silence)


def silently(function: Callable[..., T], *arguments: object) -> T:
    """Call it as under `np.errstate(all="ignore")`."""
    earlier = FLOAT_ERRORS.set(IGNORED)
    try:
        return function(*arguments)
    finally:
        FLOAT_ERRORS.reset(earlier)


def strictly(function: Callable[..., T], *arguments: object) -> T:
    """Call it `silently`, and so that what R allows but is seldom meant is an error."""
    tokens = _STRICT.set(True), FLOAT_ERRORS.set(IGNORED)
    try:
        return function(*arguments)
    finally:
        _STRICT.reset(tokens[0])
        FLOAT_ERRORS.reset(tokens[1])


is_strict = _STRICT.get


def refuse_in_formula(message: str) -> None:
    """For what R allows but is seldom meant. A script shows the result; a formula would hide it."""
    if is_strict():
        raise PolyformulaError(message)


def doubt(message: str) -> None:
    """R's warning of a result that is seldom meant. In a formula it is an error."""
    refuse_in_formula(message)
    warn(message)


@contextmanager
def quietly(category: type[PolyformulaWarning] = PolyformulaWarning) -> Iterator[None]:
    """Drop the warnings of a category: about a model of our own making, they would puzzle."""
    token = _SILENCED.set((*_SILENCED.get(), category))
    try:
        yield
    finally:
        _SILENCED.reset(token)


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """A sentence that offers the nearest candidate, with a leading space; empty if none is near."""
    typed, spellings = name.lower(), {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(typed, spellings, n=1, cutoff=0.75) or [
        each
        for each in spellings
        if _is_shortened(typed, each) or (sorted(each) == sorted(typed) and len(each) <= 4)
    ]
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""


def _is_shortened(typed: str, name: str) -> bool:
    """Whether letters were left out of the name, as in `wts` for `weights`."""
    letters = iter(name)
    return max(3, 0.4 * len(name)) <= len(typed) and all(letter in letters for letter in typed)


def match_choice(given: object, choices: Sequence[str], argument: str) -> str:
    """R's `match.arg`: the choice that `given` is, or is the only one to begin with."""
    if isinstance(given, str):
        matches = [given] if given in choices else [c for c in choices if c.startswith(given)]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(f'"{choice}"' for choice in choices)
    hint = suggestion(str(given), choices)
    raise PolyformulaError(f"`{argument}` must be one of {listed}, not {given!r}.{hint}")
