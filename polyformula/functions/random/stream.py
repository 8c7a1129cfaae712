"""R's stream of uniform numbers: NumPy's MT19937 under R's seeding.

Many of R's generators use a varying number of uniforms for each draw. To run them on arrays and
still stop where R stops, the stream is buffered: a generator takes more than it needs and gives
the rest back.
"""

import os
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from numbers import Real
from operator import length_hint
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError
from polyformula.values.kinds import Integers

# Draws made at a time, so that the arrays in between stay in the processor's cache.
BLOCK = 16384
_AHEAD = 8192  # words in the buffer of a long loop

# The first of each is R's default.
_KINDS = {
    "kind": ("Mersenne-Twister",),
    "normal_kind": ("Inversion",),
    "sample_kind": ("Rejection", "Rounding"),
}

# R fills the twister's 624 words from the sequence s -> 69069 s + 1, skipping 51 terms.
# Term k is 69069^k s + (1 + 69069 + ... + 69069^(k-1)), modulo 2^32.
_POWERS = np.cumprod(np.r_[1, np.full(675, 69069)].astype(np.uint32), dtype=np.uint32)
_MULTIPLIERS = _POWERS[52:]
_INCREMENTS = np.cumsum(_POWERS, dtype=np.uint32)[51:-1]

# R never returns 0: it puts half of the smallest step in its place.
_SMALLEST = 0.5 * 2.328306437080797e-10

_CELL_BITS = 13
_POSITION = (
    "seeded",
    "is_lost",
    "correction",
    "_origin",
    "_made",
    "_buffer",
    "_position",
    "_ahead",
)


class Stream:
    """Uniform numbers in R's order. Hold `lock` for the whole of one user's call."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.sampler = "Rejection"
        self.calls = 0  # it grows whenever the stream is used or set
        self._twister = np.random.MT19937()
        self.restart(None)

    def restart(self, seed: int | None) -> None:
        """Start again from `seed`, or unpredictably."""
        self.seeded, self.is_lost = seed is not None, False
        word = np.uint32(secrets.randbits(32) if seed is None else seed % 2**32)
        self.resume(_MULTIPLIERS * word + _INCREMENTS, 624)

    def lose(self) -> None:
        """Note that R has taken numbers here which we have not, so later draws are not R's."""
        self.settle()
        self.is_lost = True

    def resume(self, key: np.ndarray, place: int) -> None:
        """Go on from this place among the twister's words."""
        origin: Any = {
            "bit_generator": "MT19937",
            "state": {"key": key.tolist(), "pos": place},
        }
        self._twister.state, self._origin, self._made = origin, origin, 0
        self._buffer, self._position = np.empty(0, np.int64), 0
        self.calls += 1
        self._ahead: dict[object, np.ndarray] = {}
        self.correction: Callable[[], None] | None = None

    def settle(self) -> None:
        """Before any use: take back what `made_ahead` drew and nobody has had."""
        correct, self.correction = self.correction, None
        if correct:
            correct()
        self.calls += 1

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the stream back to here."""
        self.settle()
        saved, state = {name: vars(self)[name] for name in _POSITION}, self._twister.state

        def go_back() -> None:
            vars(self).update(saved)
            self._twister.state = state
            self.calls += 1

        return go_back

    @property
    def state(self) -> Integers:
        """The place and the words. The twister has run ahead, so another retraces the draws."""
        self.settle()
        twister = np.random.MT19937()
        twister.state = self._origin
        twister.random_raw(self._made - len(self._buffer) + self._position, output=False)
        key, place = twister.state["state"]["key"], twister.state["state"]["pos"]
        self.resume(key, place)
        return np.append(place, key.view(np.int32))

    def words(self, count: int) -> np.ndarray:
        """The next `count` uniforms as 32-bit numbers. Read only: some may be given back."""
        self.settle()
        left = self._buffer[self._position :]
        if count > len(left):
            spare = min(max(self._made, 128), _AHEAD)  # a loop may set the seed at each turn
            fresh = self._twister.random_raw(max(count - len(left), spare)).view(np.int64)
            self._made += len(fresh)
            self._buffer = left = np.concatenate([left, fresh]) if len(left) else fresh
            self._position, self._ahead = 0, {}
        self._position += count
        return left[:count]

    def take(self, count: int) -> np.ndarray:
        """The next `count` uniforms."""
        return self.draws(as_uniforms, count)

    def draws(
        self, make: Callable[[np.ndarray], np.ndarray], count: int, width: int = 1
    ) -> np.ndarray:
        """The next `count` draws, which `make` gets from `width` words each.

        It costs little more on the whole buffer than on a few words, so a loop's are made ahead.
        """
        words = self.words(count * width)
        if not len(words) * 8 < len(self._buffer) < 2 * _AHEAD:
            return make(words)
        end, phase = divmod(self._position, width)
        ahead = self._ahead.get((make, phase))
        if ahead is None:
            size = (len(self._buffer) - phase) // width * width
            ahead = self._ahead[make, phase] = make(self._buffer[phase : phase + size])
        return ahead[end - count : end].copy()

    def give_back(self, count: int) -> None:
        """Return the last `count` of those that the latest call took."""
        self._position -= count

    @contextmanager
    def one_by_one(self) -> Iterator[Callable[[], float]]:
        """A quick function for the next uniform, for algorithms that cannot work on arrays."""
        batch: Iterator[float] = iter(())

        def batches() -> Iterator[Iterator[float]]:
            nonlocal batch
            while True:
                batch = iter(self.take(128).tolist())
                yield batch

        yield chain.from_iterable(batches()).__next__
        self.give_back(length_hint(batch))


STREAM = Stream()


def as_uniforms(words: np.ndarray) -> np.ndarray:
    """The uniform that each 32-bit number stands for."""
    uniforms = words * 2.0**-32
    if len(words) and not words.item(words.argmin()):
        uniforms[words == 0] = _SMALLEST
    return uniforms


def tabulated(steps: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """A step function of a uniform, in each of many equal cells; -1 where it may change in one."""
    edges = steps(np.arange(2, 2**_CELL_BITS) / 2**_CELL_BITS)
    return np.r_[-1, -1, np.where(edges[1:] == edges[:-1], edges[1:], -1), -1]


def looked_up(table: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values of a `tabulated` function, and the places at which they must be worked out."""
    values = table.take(words >> 32 - _CELL_BITS)
    return values, (values < 0).nonzero()[0]


def draw_starts(lengths: np.ndarray) -> np.ndarray:
    """Where successive draws begin, if one that begins at place i uses `lengths[i]` uniforms."""
    end = len(lengths)
    step = leap = np.arange(end + 1)
    step[:end] += lengths
    # A loop follows the chain 16 draws at a leap, and arrays fill in the draws between.
    for _ in range(4):
        leap = leap.take(leap, mode="clip")
    landings, place, leaps = [], 0, leap.data
    while place < end:
        landings.append(place)
        place = leaps[place]
    rows = [np.array(landings)]
    for _ in range(15):
        rows.append(step.take(rows[-1], mode="clip"))
    places = np.array(rows).T.ravel()
    return places[: places.searchsorted(end)]


def _after_fork() -> None:
    # Worker processes of an unseeded simulation must not all repeat the same draws.
    STREAM.lock = threading.RLock()
    if not STREAM.seeded:
        STREAM.restart(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


@r_function_returning[None]("set.seed", effects=Effect.SETS | Effect.INVISIBLE)
def set_seed(
    seed: object,
    kind: str | None = None,
    normal_kind: str | None = None,
    sample_kind: str | None = None,
) -> None:
    """Start the random numbers where R's set.seed starts them; None starts them unpredictably.

    `sample_kind="Rounding"` gives the `sample` of R before 3.6, and holds until it is changed.
    NumPy's own random numbers are not affected.

    >>> set_seed(1)
    >>> runif(3).round(7).tolist()
    [0.2655087, 0.3721239, 0.5728534]
    """
    if isinstance(seed, np.ndarray | pd.Series | range | list) and len(seed):
        seed = np.ravel(seed)[0]  # R takes the first of a vector
    if seed is not None and not (isinstance(seed, Real) and abs(float(seed)) < 2**31):
        raise PolyformulaError(
            f"The seed must be one whole number of size below 2147483648, not {seed!r}."
        )
    sampler = _checked_sampler(kind, normal_kind, sample_kind)
    with STREAM.lock:
        STREAM.sampler = sampler or STREAM.sampler
        STREAM.restart(None if seed is None else int(float(seed)))


@r_function("RNGkind", effects=Effect.SETS | Effect.INVISIBLE)
def RNGkind(
    kind: str | None = None, normal_kind: str | None = None, sample_kind: str | None = None
) -> list[str]:
    """Choose the generators, and return the three that were in use before the call.

    R's default generator and its default for normal draws are the only ones. `sample_kind` is
    "Rejection" (the default) or "Rounding" (R before 3.6).

    >>> RNGkind(sample_kind="Rounding")
    ['Mersenne-Twister', 'Inversion', 'Rejection']
    >>> RNGkind(sample_kind="default")
    ['Mersenne-Twister', 'Inversion', 'Rounding']
    """
    sampler = _checked_sampler(kind, normal_kind, sample_kind)
    with STREAM.lock:
        before = [*_KINDS["kind"], *_KINDS["normal_kind"], STREAM.sampler]
        STREAM.sampler = sampler or STREAM.sampler
        if kind is not None:
            # R seeds the chosen generator from the old one, even when they are the same.
            seed = int(STREAM.take(1)[0] * (2**32 - 1))
            STREAM.restart(seed if STREAM.seeded else None)
    return before


def _checked_sampler(
    kind: str | None, normal_kind: str | None, sample_kind: str | None
) -> str | None:
    _full_name("kind", kind)
    _full_name("normal_kind", normal_kind)
    return _full_name("sample_kind", sample_kind)


def _full_name(argument: str, given: str | None) -> str | None:
    if given is None:
        return None
    choices = _KINDS[argument]
    if given == "default":
        return choices[0]
    matches = [choice for choice in choices if choice.startswith(str(given))]
    if len(matches) != 1:
        allowed = " or ".join(f'"{choice}"' for choice in choices)
        raise PolyformulaError(f"{argument}={given!r} is not supported. Use {allowed}.")
    return matches[0]


@r_function(".Random.seed", effects=Effect.READS)
def random_seed() -> Integers:
    """The state of the random numbers, as R holds it."""
    with STREAM.lock:
        return np.append(10403 if STREAM.sampler == "Rejection" else 403, STREAM.state)


@r_function(".Random.seed<-", effects=Effect.SETS)
def restore_random_seed(value: Numbers) -> None:
    """Go on from a state that `random_seed` gave, or R."""
    if len(value) != 626 or value[0] not in (403, 10403) or not 0 < value[1] <= 624:
        raise PolyformulaError("This is not a state of R's default generator.")
    with STREAM.lock:
        STREAM.sampler = "Rounding" if value[0] == 403 else "Rejection"
        STREAM.resume(value[2:].astype(np.int64).astype(np.uint32), int(value[1]))


@contextmanager
def seeded_apart(seed: int) -> Iterator[None]:
    """Draw from this seed, and then go on as if nothing had been drawn."""
    go_back = STREAM.bookmark()
    set_seed(seed)
    try:
        yield
    finally:
        go_back()
