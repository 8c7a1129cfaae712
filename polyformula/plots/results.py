"""What plots return. As in R, it can be kept, but a prompt or a notebook does not echo it."""

import dis
import sys
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType
from typing import Any, TypeVar, cast

from polyformula.functions.statistics.coordinates import Coordinates
from polyformula.reports.report import ListReport

T = TypeVar("T")


def invisible(result: T) -> T:
    """The result, or None if Python's next step is to echo it. Return this from a function's body.

    An echoed figure would show twice in a notebook, and a histogram would list its numbers.
    """
    frame = sys._getframe(1)
    while frame.f_code.co_name != "door" and frame.f_back:
        frame = frame.f_back
    while caller := frame.f_back:
        step = _steps(caller.f_code).get(caller.f_lasti)
        if step != "RETURN_VALUE":
            return cast(T, None) if step in ("PRINT_EXPR", "INTRINSIC_PRINT") else result
        frame = caller
    return result


@lru_cache(maxsize=8)
def _steps(code: CodeType) -> dict[int, str]:
    """For each offset in the code, the name of the instruction that comes next."""
    steps: dict[int, str] = {}
    start = 0
    for each in dis.get_instructions(code):
        name = each.argrepr if each.opname == "CALL_INTRINSIC_1" else each.opname
        steps.update(dict.fromkeys(range(start, each.offset, 2), name))
        start = each.offset
    return steps


@dataclass(repr=False, eq=False)
class Plotted(ListReport):
    """The numbers behind a plot. What they lack, such as `.figure`, comes from its Axes."""

    _ax: Any = field(default=None, repr=False, kw_only=True)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and self._ax is not None and hasattr(self._ax, name):
            return getattr(self._ax, name)
        return super().__getattr__(name)  # type: ignore[misc]


@dataclass(repr=False, eq=False)
class PlottedPoints(Plotted, Coordinates):
    """The `x` and `y` of a plot."""
