"""Equally likely positions from 0 to n - 1, with and without replacement, as R draws them.

The "Rounding" sampler takes floor(n u). The "Rejection" sampler builds a number of just enough
bits from the top 16 bits of successive uniforms, and tries again if it is n or more.

Without replacement, R draws a place among the values that are left and moves the last of them
into the gap. Each step depends on those before it, but seldom on a recent one. So a block of steps
is first done as if they were independent, and the few that were not are then corrected.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from polyformula.functions.random.stream import BLOCK, STREAM, as_uniforms, draw_starts

# Up to this many steps, a plain loop is quicker than array operations.
_FEW = 256


def with_replacement(n: int, size: int) -> np.ndarray:
    """`size` independent positions."""
    positions = np.empty(size, np.int64)
    done = 0
    while done < size:
        wanted = min(BLOCK, size - done)
        block = _rounded(n, wanted) if STREAM.sampler == "Rounding" else _accepted(n, wanted)
        if len(block) == size:
            return block
        positions[done : done + len(block)] = block
        done += len(block)
    return positions


def without_replacement(n: int, size: int) -> np.ndarray:
    """`size` different positions."""
    if n > 1e7 and size <= n / 2:
        return _skipping_repeats(n, size)
    pool = np.arange(n, dtype=np.int32)
    positions = np.empty(size, np.int64)
    done = 0
    while size - done > _FEW:
        places = _shrinking_places(n - done, size - done)
        positions[done : done + len(places)] = _remove(pool[: n - done], places)
        done += len(places)
    lasts = range(n - done - 1, n - size - 1, -1)
    cells, taken = pool.data, []
    for place, last in zip(_places_in_turn(lasts), lasts):
        taken.append(cells[place])
        cells[place] = cells[last]
    positions[done:] = taken
    return positions


def positions_and_uniforms(n: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """`size` independent positions, and a further uniform for each."""
    if STREAM.sampler == "Rounding":
        points = STREAM.take(size) * n
        return points.astype(np.int64), points % 1
    positions, uniforms = np.empty(size, np.int64), np.empty(size)
    done, width = 0, _width(n)
    while done < size:
        span = min(BLOCK, 4 * (size - done))
        words = STREAM.words(span + width)
        candidates = _candidates(n, words[:-1], 1)
        starts = draw_starts(width + (candidates < n))
        accepted = starts[candidates[starts] < n][: size - done]
        last = accepted[-1] if done + len(accepted) == size else starts[-1]
        STREAM.give_back(int(span - last - (candidates[last] < n)))
        block = slice(done, done + len(accepted))
        positions[block], uniforms[block] = (
            candidates[accepted],
            as_uniforms(words[accepted + width]),
        )
        done += len(accepted)
    return positions, uniforms


def _rounded(n: int, count: int) -> np.ndarray:
    if n < 2**31:
        return (STREAM.take(count) * n).astype(np.int64)
    # One uniform has too few bits to reach every position.
    pairs = STREAM.take(2 * count)
    return ((np.floor(pairs[::2] * 2**25) + pairs[1::2]) / 2**25 * n).astype(np.int64)


def _accepted(n: int, wanted: int) -> np.ndarray:
    """Up to `wanted` positions, and nearly always all: it tries more, and gives the rest back."""
    bits, width = (n - 1).bit_length(), _width(n)
    tries = (wanted << bits) // n + (wanted // 8 + 12 if n < 1 << bits else 0)
    candidates = STREAM.draws(_candidates_of(bits), tries, width)
    if n == 1 << bits:
        return candidates
    places = (candidates < n).nonzero()[0][:wanted]
    if len(places) == wanted:
        STREAM.give_back((tries - 1 - places.item(-1)) * width)
    return candidates[places]


@cache
def _candidates_of(bits: int) -> Callable[[np.ndarray], np.ndarray]:
    return partial(_candidates, 1 << bits, stride=_width(1 << bits))


def _width(n: int) -> int:
    """How many uniforms make one candidate for a position below `n`."""
    return (n - 1).bit_length() // 16 + 1


def _candidates(n: int, words: np.ndarray, stride: int) -> np.ndarray:
    """The candidate that begins at every `stride`-th word. Some are `n` or more."""
    width = _width(n)
    end = len(words) - width + 1
    numbers = words[:end:stride] >> 16
    for piece in range(1, width):
        numbers <<= 16
        numbers |= words[piece : end + piece : stride] >> 16
    numbers &= (1 << (n - 1).bit_length()) - 1
    return numbers


def _skipping_repeats(n: int, size: int) -> np.ndarray:
    """R's way with a small share of very many values: draw again on meeting one a second time."""
    kept = []
    seen = np.array([n])
    while missing := size + 1 - len(seen):
        drawn = with_replacement(n, missing)
        values, first = np.unique(drawn, return_index=True)
        places = np.searchsorted(seen, values)
        new = seen[places] != values
        kept.append(drawn[np.sort(first[new])])
        seen = np.insert(seen, places[new], values[new])
    return np.concatenate([np.empty(0, np.int64), *kept])


def _places_in_turn(lasts: range) -> list[int]:
    """One place from 0 to `last`, for each of `lasts`."""
    places = []
    with STREAM.one_by_one() as uniform:
        if STREAM.sampler == "Rounding":
            return [int(uniform() * (last + 1)) for last in lasts]
        for last in lasts:
            bits = last.bit_length()
            mask, place = (1 << bits) - 1, last + 1
            while place > last:
                place = int(uniform() * 65536)
                if bits >= 16:
                    place = place << 16 | int(uniform() * 65536)
                place &= mask
            places.append(place)
    return places


def _shrinking_places(left: int, wanted: int) -> np.ndarray:
    """Up to `wanted` places: the first below `left`, the next below `left` - 1, and so on."""
    wanted = min(wanted, 2 * BLOCK, max(left // 8, 1024))
    if STREAM.sampler == "Rounding":
        return (STREAM.take(wanted) * np.arange(left, left - wanted, -1)).astype(np.int64)
    # Stop when the bound falls to a power of two, where a candidate has one bit fewer.
    span = 1 << (left - 1).bit_length()
    to_next_power = left - span // 2
    tries = wanted if wanted < to_next_power else 2 * to_next_power + 32
    wanted, width = min(wanted, to_next_power), _width(left)
    candidates = _candidates(left, STREAM.words(tries * width), width)
    hopeful = (candidates < left).nonzero()[0]
    places = candidates.take(hopeful)

    # A place holds if it is below `left` less the number accepted before it. Each pass counts the
    # rejections that the last one found, and is right for longer, until nothing changes.
    doubtful = (places + np.arange(len(places)) >= left).nonzero()[0]
    excess = places[doubtful] + doubtful - left
    rejected = np.ones(len(doubtful), bool)
    while ((revised := excess >= rejected.cumsum() - rejected) != rejected).any():
        rejected = revised
    accepted = np.ones(len(places), bool)
    accepted[doubtful[rejected]] = False
    places = places[accepted]
    if len(places) >= wanted:
        STREAM.give_back((tries - 1 - int(hopeful[accepted][wanted - 1])) * width)
    return places[:wanted]


def _remove(pool: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take the value at each place in turn, and fill the gap with the last value left in `pool`."""
    count = len(places)
    steps = np.arange(count, dtype=pool.dtype)
    # Where an index repeats, NumPy assigns the last value: that of the latest step.
    fillings = pool[len(pool) - count :][::-1].copy()
    into_end = (places >= len(pool) - count).nonzero()[0]
    # A step that reaches into the end changes what a later step fills its gap with.
    changed = len(pool) - 1 - places[into_end]
    source = steps.copy()
    source[changed] = into_end
    while (source[earlier := source[changed]] != earlier).any():
        source[changed] = source[earlier]
    fillings[changed] = fillings[earlier]

    values = pool.take(places)
    pool[places] = steps
    latest = pool.take(places)
    pool[places] = fillings
    # Where a place comes up again, the next step there takes this step's filling.
    repeated = (latest != steps).nonzero()[0]
    pairs = np.sort(latest[repeated].astype(np.int64) << 32 | repeated)
    following, repeated = pairs >> 32, pairs & 0xFFFFFFFF
    following[:-1] = np.where(following[1:] == following[:-1], repeated[1:], following[:-1])
    values[following] = fillings[repeated]
    return values
