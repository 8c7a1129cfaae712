"""Draws that a loop asks for again and again, made many turns at a time.

A block of draws is the same as that many single ones. If the stream is wanted for anything else
before the block is used up, it goes back and makes only those that were used.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from polyformula.functions.random.stream import BLOCK, STREAM

_FIRST_TURNS = 8  # go by as they are, so that a block seldom goes to waste
_NUMBERS = (int, float)


@dataclass
class _Run:
    """Calls in a row with the same parameters."""

    key: object = None
    calls: int = 0  # of the stream, after the latest of these
    turns: int = 0
    block: np.ndarray = field(default_factory=lambda: np.empty(0))
    used: int = 0


_run = _Run()


def made_ahead(body: Callable[..., np.ndarray]) -> Any:
    """For a generator whose first parameter is the number of draws."""

    @wraps(body)
    def generator(n: Any, *given: Any, **named: Any) -> np.ndarray:
        global _run
        key = (body, *given, *named.items())
        is_plain = all(isinstance(x, _NUMBERS) and x == x for x in (*given, *named.values()))
        if not (is_plain and isinstance(n, _NUMBERS) and 1 <= n <= BLOCK // _FIRST_TURNS):
            return body(n, *given, **named)
        with STREAM.lock:
            if _run.key != key or _run.calls != STREAM.calls:
                _run = _Run(key)
            run, count = _run, int(n)
            run.turns += 1
            if run.turns <= _FIRST_TURNS:
                drawn = body(count, *given, **named)
            else:
                if run.used + count > len(run.block):
                    _next_block(run, lambda size: body(size, *given, **named), count)
                drawn = run.block[run.used : run.used + count].copy()
                run.used += count
            run.calls = STREAM.calls
            return drawn

    return generator


def _next_block(run: _Run, draw: Callable[[int], np.ndarray], count: int) -> None:
    """Of as many turns as have gone by."""
    go_back = STREAM.bookmark()
    run.block, run.used = draw(min(run.turns, 8 * BLOCK // count) * count), 0

    def correct() -> None:
        if run.used < len(run.block):
            go_back()
            draw(run.used)

    STREAM.correction = correct
