"""Binomial draws: algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988).

BTPE covers the distribution with a triangle, two parallelograms and two exponential tails,
picks a point under that cover, and keeps it if it lies under the distribution too.
"""

from collections.abc import Callable
from functools import lru_cache
from math import exp, log, sqrt

import numpy as np
import pandas as pd

from polyformula.functions.random.counts import draw_counts, is_constant
from polyformula.functions.random.stream import BLOCK, STREAM

_LONGEST_SEARCH = 110


def binomials(size: np.ndarray, prob: np.ndarray) -> np.ndarray:
    """One draw for each positive `size` and each `prob` strictly between 0 and 1."""
    if is_constant(size) and is_constant(prob) and len(size) > 100:
        p = np.broadcast_to(min(prob[0], 1 - prob[0]), len(prob))
        if size[0] * p[0] >= 30:
            counts = _reject_many(len(size), float(size[0]), float(p[0]))
            return int(size[0]) - counts if prob[0] > 0.5 else counts
    else:
        p = np.minimum(prob, 1 - prob)
    counts = draw_counts(size * p < 30, (size, p), _invert, _reject)
    return np.where(prob > 0.5, size.astype(np.int64) - counts, counts)


def _invert(u: np.ndarray, size: np.ndarray, p: np.ndarray) -> np.ndarray:
    q = 1 - p
    if (size == 1).all():
        return u >= q
    counts = np.zeros(len(u), np.int64)
    mass, odds = q**size, p / q
    scaled_odds = odds * (size + 1)
    for k in range(1, _LONGEST_SEARCH + 2):
        u = u - mass
        beyond = u >= 0
        if not beyond.any():
            return counts
        counts += beyond
        # Past `size` the mass is zero but for rounding, which must not revive a finished search.
        mass *= np.maximum(scaled_odds / k - odds, 0)
    # Rounding left the masses short of these uniforms: the paper draws again.
    size, p, _ = np.broadcast_arrays(size, p, u)
    counts[beyond] = _invert(STREAM.take(int(beyond.sum())), size[beyond], p[beyond])
    return counts


@lru_cache(maxsize=256)
def _cover(n: float, p: float) -> tuple[float, ...]:
    q = 1 - p
    peak = n * p + p
    centre = int(peak) + 0.5
    triangle = int(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right = centre - triangle, centre + triangle
    height = 0.134 + 20.5 / (15.3 + int(peak))
    slope = (peak - left) / (peak - left * p)
    left_rate = slope * (1 + 0.5 * slope)
    slope = (right - peak) / (right * q)
    right_rate = slope * (1 + 0.5 * slope)
    # Running totals of the areas.
    body = triangle * (1 + height + height)
    with_left = body + height / left_rate
    total = with_left + height / right_rate
    return centre, height, left_rate, right_rate, triangle, body, with_left, total


def _reject(uniform: Callable[[], float], n: float, p: float) -> int:
    centre, height, left_rate, right_rate, triangle, body, with_left, total = _cover(n, p)
    while True:
        u, v = uniform() * total, uniform()
        if u <= triangle:
            return int(centre - triangle * v + u)
        if u <= body:
            x = centre - triangle + (u - triangle) / height
            v = v * height + 1 - abs(centre - x) / triangle
            if not 0 < v <= 1:
                continue
        elif u <= with_left:
            x = centre - triangle + log(v) / left_rate
            v = v * (u - body) * left_rate
        else:
            x = centre + triangle - log(v) / right_rate
            v = v * (u - with_left) * right_rate
        count = int(x)
        if 0 <= count <= n and v <= _relative_mass(count, int(centre), n, p):
            return count


def _reject_many(wanted: int, n: float, p: float) -> np.ndarray:
    """`_reject` on arrays. With one `n` and `p`, each pair of uniforms is a try of its own."""
    centre, height, left_rate, right_rate, triangle, body, with_left, total = _cover(n, p)
    blocks = []
    while wanted:
        uniforms = STREAM.take(2 * min(wanted, BLOCK))
        u, v = uniforms[::2] * total, uniforms[1::2]
        x = centre - triangle * v + u
        outer = np.flatnonzero(u > triangle)
        u, v = u[outer], v[outer]
        beside = centre - triangle + (u - triangle) / height
        heights = v * height + 1 - np.abs(centre - beside) / triangle
        left, right = ((u > body) & (u <= with_left)).nonzero()[0], (u > with_left).nonzero()[0]
        beside[left] = centre - triangle + np.log(v[left]) / left_rate
        beside[right] = centre + triangle - np.log(v[right]) / right_rate
        heights[left] = v[left] * (u[left] - body) * left_rate
        heights[right] = v[right] * (u[right] - with_left) * right_rate
        x[outer] = beside

        codes, distinct = pd.factorize(beside.astype(np.int64))
        masses = [
            _relative_mass(k, int(centre), n, p) if 0 <= k <= n else 0 for k in distinct.tolist()
        ]
        is_kept = np.ones(len(x), bool)
        is_kept[outer] = (heights > 0) & (heights <= np.array(masses).take(codes))
        blocks.append(x.compress(is_kept).astype(np.int64))
        wanted -= len(blocks[-1])
    return np.concatenate(blocks)


@lru_cache(maxsize=4096)
def _relative_mass(count: int, mode: int, n: float, p: float) -> float:
    """The probability of `count` over that of the mode, as the paper approximates it."""
    q = 1 - p
    variance, distance = n * p * q, abs(count - mode)
    if distance <= 20 or distance >= variance / 2 - 1:
        odds, ratio = p / q, 1.0
        scaled_odds = odds * (n + 1)
        for k in range(mode + 1, count + 1):
            ratio *= scaled_odds / k - odds
        for k in range(count + 1, mode + 1):
            ratio /= scaled_odds / k - odds
        return ratio
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    normal = -distance * distance / (2 * variance)
    above_mode, above_count = n + 1 - mode, n + 1 - count
    by_stirling = (
        (mode + 0.5) * log((mode + 1) / (count + 1))
        + (n - mode + 0.5) * log(above_mode / above_count)
        + (count - mode) * log(above_count * p / ((count + 1) * q))
        + sum(map(_stirling, (mode + 1, above_mode, count + 1, above_count)))
    )
    return exp(min(max(by_stirling, normal - margin), normal + margin))


def _stirling(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
