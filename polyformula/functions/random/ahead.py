"""Draws that a loop asks for again and again, made many turns at a time.

A block of draws is the same as that many single ones. If the stream is wanted for anything else
before the block is used up, it goes back and makes only those that were used.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from polyformula.functions.random.stream import BLOCK, STREAM
from polyformula.values.integers import Integer

F = TypeVar("F", bound=Callable[..., np.ndarray])
_FIRST_TURNS = 8  # go by as they are, so that a block seldom goes to waste
_NUMBERS = frozenset([int, Integer, float, np.float64])


@dataclass
class _Run:
    """Calls in a row with the same parameters."""

    key: object = None
    calls: int = 0  # of the stream, after the latest of these
    turns: int = 0
    block: np.ndarray = field(default_factory=lambda: np.empty(0))
    used: int = 0


_run = _Run()


def made_ahead(generator: F) -> F:
    """Give a shortcut to an R function whose first parameter is the number of draws."""

    def shortcut(*given: Any, **named: Any) -> np.ndarray | None:
        global _run
        n, given = (
            (named.pop("n", None), given) if "n" in named or not given else (given[0], given[1:])
        )
        parameters = (*given, *named.values())
        key = generator, tuple(named), parameters
        if not (are_plain(n, *parameters) and 1 <= n <= BLOCK // _FIRST_TURNS):
            return None

        def draw(size: int) -> np.ndarray:
            return generator(np.array(size), *given, **named)  # an array takes the long way

        with STREAM.lock:
            if _run.key != key or _run.calls != STREAM.calls:
                _run = _Run(key)
            run, count = _run, int(n)
            run.turns += 1
            if run.turns <= _FIRST_TURNS:
                drawn = draw(count)
            else:
                if run.used + count > len(run.block):
                    _next_block(run, draw, count)
                drawn = run.block[run.used : run.used + count].copy()
                run.used += count
            run.calls = STREAM.calls
            return drawn

    generator.definition.shortcut = shortcut  # type: ignore[attr-defined]
    return generator


def are_plain(*values: Any) -> bool:
    """Whether each is one finite number."""
    return _NUMBERS.issuperset(map(type, values)) and sum(map(abs, map(float, values))) < math.inf


def _next_block(run: _Run, draw: Callable[[int], np.ndarray], count: int) -> None:
    """Of as many turns as have gone by."""
    go_back = STREAM.bookmark()
    run.block, run.used = draw(min(run.turns, 8 * BLOCK // count) * count), 0

    def correct() -> None:
        if run.used < len(run.block):
            go_back()
            draw(run.used)

    STREAM.correction = correct
