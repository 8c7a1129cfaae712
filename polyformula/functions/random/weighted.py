"""Positions drawn with given probabilities, as R draws them."""

import numpy as np

from polyformula.functions.random.positions import positions_and_uniforms
from polyformula.functions.random.stream import STREAM


def weighted_positions(weights: np.ndarray, size: int, replace: bool) -> np.ndarray:
    """`size` positions, each with a chance in proportion to its weight."""
    # Summed from left to right, so that it rounds as R's does; np.sum adds in pairs.
    p = weights / np.cumsum(weights)[-1]
    if replace and np.count_nonzero(len(p) * p > 0.1) > 200:
        return _by_alias(p, size)
    order, uniforms = _descending(p), STREAM.take(size)
    if replace:
        return order[np.cumsum(p[order])[:-1].searchsorted(uniforms)]
    return _one_at_a_time(p[order], order.tolist(), uniforms)


def _one_at_a_time(p: np.ndarray, order: list[int], uniforms: np.ndarray) -> np.ndarray:
    remaining, positions = 1.0, []
    for u in uniforms.tolist():
        last = len(order) - 1
        # Summed afresh each time: subtracting from the old sums would round otherwise than R.
        place = p[:last].cumsum().searchsorted(remaining * u)
        positions.append(order.pop(place))
        remaining -= p[place]
        p[place:last] = p[place + 1 : last + 1]
    return np.array(positions, dtype=np.int64)


def _by_alias(p: np.ndarray, size: int) -> np.ndarray:
    """Walker's method (Ripley 1987): n equal cells, each shared by a value and its alias."""
    n = len(p)
    scaled = p * n
    poor = np.flatnonzero(scaled < 1)
    # The poor come first. Each is topped up by the first rich value, which may become poor itself.
    queue = [*poor.tolist(), *np.flatnonzero(scaled >= 1)[::-1].tolist()]
    shares, aliases, first_rich = scaled.tolist(), list(range(n)), len(poor)
    for turn, value in enumerate(queue):
        if not turn < first_rich < n:
            break
        aliases[value] = donor = queue[first_rich]
        shares[donor] += shares[value] - 1
        first_rich += shares[donor] < 1
    cells, uniforms = positions_and_uniforms(n, size)
    return np.where(uniforms < np.array(shares)[cells], cells, np.array(aliases)[cells])


def _descending(p: np.ndarray) -> np.ndarray:
    """The order of `p` from the largest down, with ties as a heapsort leaves them, as in R."""
    order = np.argsort(-p)
    if np.diff(p[order]).all():
        return order
    keys, heap = p.tolist(), list(range(len(p)))

    def sink(value: int, place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            if child + 1 < end and keys[heap[child]] > keys[heap[child + 1]]:
                child += 1
            if keys[value] <= keys[heap[child]]:
                break
            heap[place], place = heap[child], child
        heap[place] = value

    for place in reversed(range(len(heap) // 2)):
        sink(heap[place], place, len(heap))
    for end in reversed(range(1, len(heap))):
        value, heap[end] = heap[end], heap[0]
        sink(value, 0, end)
    return np.array(heap)
