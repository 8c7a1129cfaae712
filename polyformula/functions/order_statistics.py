"""Sample quantiles and ranks, as R defines them."""

import numpy as np

from polyformula.calls.arguments import count, flag
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats, Times, Value

QUARTILES = np.linspace(0, 1, 5)
TIES = ("average", "first", "last", "max", "min")

# Hyndman and Fan (1996): the continuous types put the kth value at (k - a) / (n + 1 - a - b).
_PLOTTING_POSITIONS = {
    4: (0, 1),
    5: (1 / 2, 1 / 2),
    6: (0, 0),
    7: (1, 1),
    8: (1 / 3, 1 / 3),
    9: (3 / 8, 3 / 8),
}
_EPSILON = float(np.finfo(float).eps)


def quantiles(values: Floats, probabilities: Floats, kind: int = 7) -> Floats:
    """Quantiles of R's type `kind`, for values and probabilities without NA."""
    size = len(values)
    if not size:
        return np.full(len(probabilities), np.nan)
    fuzz = 0 if kind == 7 else 4 * _EPSILON
    if kind <= 3:
        places = size * probabilities - (0.5 if kind == 3 else 0)
        below = np.floor(places * (1 + fuzz))
        beyond = places != below if kind == 3 else places > below
        share = np.where(beyond, 1.0, below % 2 if kind == 3 else (kind - 1) / 2)
    else:
        a, b = _PLOTTING_POSITIONS[kind]
        places = a + probabilities * (size + 1 - a - b)
        below = np.floor(places * (1 + fuzz))
        share = np.where(places - below < fuzz, 0, places - below)
    ordered = np.sort(values)
    low, high = (ordered.take(below.astype(np.intp) + shift, mode="clip") for shift in (-1, 0))
    # Mixing would turn an infinite neighbour with no share into NaN.
    with np.errstate(invalid="ignore"):
        mixed = (1 - share) * low + share * high
    return np.where((share == 0) | (low == high), low, np.where(share == 1, high, mixed))


def checked_quantiles(x: Value, probs: Value, na_rm: object, kind: object) -> Value:
    """R's quantile(), without the names."""
    values = x.values if isinstance(x, Times) else as_floats(x)
    absent, probabilities = np.isnan(values), as_floats(probs)
    if absent.any():
        if not flag(na_rm, "na.rm"):
            raise PolyformulaError("quantile() found missing values. Set na.rm to leave them out.")
        values = values[~absent]
    if not (np.abs(probabilities - 0.5) <= 0.5 + 100 * _EPSILON).all():
        raise PolyformulaError("'probs' must lie between 0 and 1.")
    if (method := count(kind, "type", least=1)) > 9:
        raise PolyformulaError(f"'type' must be from 1 to 9, not {method}.")
    result = quantiles(values, probabilities.clip(0, 1), method)
    return Times(result, x.is_date) if isinstance(x, Times) else result


def ranks(values: Floats, ties: str = "average") -> Floats:
    """The rank of each value, from 1. `ties` is one of TIES; the values have no NA."""
    size = len(values)
    if ties == "last":
        return ranks(values[::-1], "first")[::-1]
    order = values.argsort(kind="stable" if ties == "first" else None)
    result = np.empty(size)
    if ties == "first" or not size:
        result[order] = np.arange(1, size + 1)
        return result
    ordered = values[order]
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    lowest, highest = edges[:-1] + 1, edges[1:]
    shared = {"min": lowest, "max": highest, "average": (lowest + highest) / 2}[ties]
    result[order] = shared.repeat(np.diff(edges))
    return result
