"""Least squares in rational arithmetic, as the reference for accuracy."""

import math
from fractions import Fraction


def exact_fit(columns, response, weights=None):
    """Coefficients and standard errors. The columns must be independent, and may hold Fractions."""
    rows = [[Fraction(value) for value in row] for row in zip(*columns, response)]
    weights = [Fraction(w) for w in ([1] * len(rows) if weights is None else weights)]
    width = len(columns)
    table = [
        [sum(w * row[i] * row[j] for w, row in zip(weights, rows)) for j in range(width + 1)]
        + [Fraction(i == j) for j in range(width)]
        for i in range(width)
    ]
    for i in range(width):
        table[i] = [value / table[i][i] for value in table[i]]
        for k in set(range(width)) - {i}:
            table[k] = [a - table[k][i] * b for a, b in zip(table[k], table[i])]
    coefficients = [row[width] for row in table]
    rss = sum(
        w * (row[width] - sum(b * x for b, x in zip(coefficients, row))) ** 2
        for w, row in zip(weights, rows)
    )
    variance = rss / (sum(map(bool, weights)) - width)
    errors = [math.sqrt(variance * table[i][width + 1 + i]) for i in range(width)]
    return [float(b) for b in coefficients], errors


def powers(x, degrees):
    return [[Fraction(value) ** degree for value in x] for degree in degrees]
