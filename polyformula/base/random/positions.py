"""Equally likely positions from 0 to n - 1, with and without replacement, as R draws them.

The "Rounding" sampler takes floor(n u). The "Rejection" sampler builds a number of just enough
bits from the top 16 bits of successive uniforms, and tries again if it is n or more.

Without replacement, R draws a place among the values that are left and moves the last of them
into the gap. Each step depends on those before it, but only rarely on a recent one: in a block of
a few times sqrt(n) steps, some dozens are affected. Those go one at a time and the rest as arrays.
"""

from math import isqrt

import numpy as np

from polyformula.base.random.stream import BLOCK, STREAM

# Up to this many steps, a plain loop is quicker than array operations.
_FEW = 256


def with_replacement(n: int, size: int) -> np.ndarray:
    """`size` independent positions."""
    positions = np.empty(size, np.int64)
    done = 0
    while done < size:
        # No more tries than draws still needed, so that none is left over.
        tries = min(BLOCK, size - done)
        if STREAM.sampler == "Rounding":
            block = _rounded(n, tries)
        else:
            block = _candidates(n, tries)
            block = block.compress(block < n)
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
        left = n - done
        places = _shrinking_places(left, min(size - done, 6 * isqrt(left)))
        positions[done : done + len(places)] = _remove(pool[:left], places)
        done += len(places)
    left = n - done
    lasts = range(left - 1, n - size - 1, -1)
    positions[done:] = _remove_in_turn(pool, _places_in_turn(lasts), lasts)
    return positions


def _rounded(n: int, count: int) -> np.ndarray:
    if n < 2**31:
        return (STREAM.take(count) * n).astype(np.int64)
    # One uniform has too few bits to reach every position.
    pairs = STREAM.take(2 * count)
    return ((np.floor(pairs[::2] * 2**25) + pairs[1::2]) / 2**25 * n).astype(np.int64)


def _candidates(n: int, count: int) -> np.ndarray:
    """`count` numbers below the first power of two that is at least `n`."""
    bits = (n - 1).bit_length()
    width = bits // 16 + 1
    pieces = (STREAM.take(count * width) * 65536).astype(np.int64)
    numbers = pieces[::width]
    for piece in range(1, width):
        numbers = (numbers << 16) | pieces[piece::width]
    return numbers & ((1 << bits) - 1)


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


def _shrinking_places(left: int, tries: int) -> np.ndarray:
    """At most `tries` places: the first below `left`, the next below `left` - 1, and so on."""
    if STREAM.sampler == "Rounding":
        return (STREAM.take(tries) * np.arange(left, left - tries, -1)).astype(np.int64)
    # Stop before the bound falls to a power of two, where a candidate has one bit fewer.
    tries = min(tries, left - (1 << (left - 1).bit_length() - 1))
    candidates = _candidates(left, tries)
    accepted = candidates < left
    # Only a candidate this near the bound depends on how many were accepted before it.
    doubtful = (accepted & (candidates > left - tries)).nonzero()[0]
    rooms = left - candidates[doubtful] - accepted.nonzero()[0].searchsorted(doubtful)
    rejected: list[int] = []
    for index, room in zip(doubtful.tolist(), rooms.tolist()):
        if room + len(rejected) <= 0:
            rejected.append(index)
    accepted[rejected] = False
    return candidates.compress(accepted)


def _remove(pool: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take the value at each place in turn, and fill the gap from the end of `pool`."""
    count = len(places)
    # Find the steps whose place comes up again, by seeing whose mark is overwritten.
    steps = np.arange(count, dtype=pool.dtype)
    values = pool.take(places)
    pool[places] = steps
    early = ((pool.take(places) != steps) | (places >= len(pool) - count)).nonzero()[0]
    pool[places] = values
    # Those, and the steps that reach into the end, are all that later steps can depend on.
    taken = _remove_in_turn(pool, places[early].tolist(), (len(pool) - 1 - early).tolist())
    values = pool.take(places)
    values[early] = taken
    # A repeated place ends with its last step's filling, and the end is never read again.
    pool[places] = pool[len(pool) - count :][::-1].copy()
    return values


def _remove_in_turn(pool: np.ndarray, places: list[int], lasts: range | list[int]) -> list[int]:
    cells, taken = pool.data, []
    for place, last in zip(places, lasts):
        taken.append(cells[place])
        cells[place] = cells[last]
    return taken
