"""R's sample: its arguments, and the values that the drawn positions stand for."""

from collections.abc import Mapping, Set
from numbers import Real
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from polyformula.calls.arguments import ObjectLike
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.returning import PandasObject, PlainValues
from polyformula.errors import PolyformulaError
from polyformula.functions.random.distributions import draw_count, runif
from polyformula.functions.random.positions import with_replacement, without_replacement
from polyformula.functions.random.stream import STREAM
from polyformula.functions.random.weighted import weighted_positions
from polyformula.values.coercion import sort_keys
from polyformula.values.indexing import length_of, subscript
from polyformula.values.kinds import VALUE_TYPES, List
from polyformula.values.storage import picked_index, series_around, series_array
from polyformula.values.to_python import to_python


@overload
def sample(
    x: PandasObject, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> PandasObject: ...
@overload
def sample(
    x: PlainValues, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> NDArray[Any]: ...
@r_function("sample", pairs=False, effects=Effect.DRAWS, evaluates=("x", "size", "prob"))
def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """`size` values drawn from `x`: the ones R gives after the same seed. By default, a shuffle.

    A number `x` stands for 1 to `x`, so the result suits `.loc` on rows labelled from 1. So does an
    array of one number, but not a list. A Series or a Categorical keeps its type; anything else
    gives an array. `prob` holds a weight for each value.

    >>> set_seed(1)
    >>> sample(10).tolist()
    [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    >>> set_seed(1)
    >>> sample(["heads", "tails"], 3, replace=True, prob=[0.7, 0.3]).tolist()
    ['heads', 'heads', 'heads']
    """
    if isinstance(x, np.ndarray | pd.Series) and x.size == 1 and x.dtype.kind in "if":
        x = x.item() if x.item() >= 1 else x  # R cannot tell this from a number
    values = None if isinstance(x, int | float | Real) else _population(x)
    if values is None and not 0 <= x <= 4.5e15:
        raise PolyformulaError(f"sample() needs a number from 0 to 4.5e15, or values, not {x!r}.")
    n = int(x) if values is None else len(values)
    count = draw_count("sample", "size", n if size is None else size)
    if type(replace) is not bool and not (np.isscalar(replace) and replace in (0, 1)):
        raise PolyformulaError("sample() needs True or False as replace. Give weights as prob=.")
    if values is None and x != n and (replace or count == 1 or n > 1e7):
        # R would then round x up for some draws and down for others.
        raise PolyformulaError(f"sample() needs a whole number of values to draw from, not {x}.")
    if count > n and not (replace and n):
        advice = " Ask for fewer, or use replace=True." if n else ""
        raise PolyformulaError(f"sample() cannot draw {count} values from {n}.{advice}")
    weights = None if prob is None else _weights(prob, n, 1 if replace else max(count, 1))
    with STREAM.lock:
        if weights is not None:
            positions = weighted_positions(weights, count, replace)
        else:
            positions = (with_replacement if replace else without_replacement)(n, count)
    if isinstance(values, List):
        return to_python(subscript(values, positions + 1))
    if type(values) is pd.Series:  # as its `take`, for a bootstrap of residuals
        drawn = series_array(values).take(positions)
        return series_around(drawn, picked_index(values.index, positions)).__finalize__(values)
    return positions + 1 if values is None else values.take(positions)


def _population(x: object) -> Any:
    if isinstance(x, pd.DataFrame):
        raise PolyformulaError(
            "sample() takes a vector. For rows of a frame, use d.iloc[sample(len(d), size) - 1]."
        )
    if isinstance(x, List | pd.Series | pd.api.extensions.ExtensionArray):
        return x
    if isinstance(x, Set | Mapping) or not (isinstance(x, str) or hasattr(x, "__len__")):
        raise PolyformulaError(f"sample() takes a number or a list, not {type(x).__name__}.")
    return np.asarray(x).ravel(order="F")


def _weights(prob: ArrayLike, n: int, needed: int) -> np.ndarray:
    try:
        weights = np.asarray(prob, dtype=float).ravel(order="F")
    except (TypeError, ValueError):
        raise PolyformulaError("sample() needs numbers as prob.") from None
    if len(weights) != n:
        raise PolyformulaError(f"sample() has {len(weights)} weights in prob for {n} values.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise PolyformulaError("sample() needs weights in prob that are finite and 0 or more.")
    if np.count_nonzero(weights) < needed:
        raise PolyformulaError(f"sample() needs at least {needed} of the weights in prob above 0.")
    return weights


@r_function("sample.int", gives_index=True, effects=Effect.DRAWS)
def sample_int(
    n: float, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> np.ndarray:
    """As `sample`, from the numbers 1 to `n`."""
    return np.asarray(sample(n, size, replace, prob))


@r_function("sample.split", gives_index=True, package="caTools", effects=Effect.DRAWS)
def sample_split(Y: ObjectLike, SplitRatio: float = 2 / 3) -> np.ndarray:
    """A random mask that is true for this share of the values, and of each repeated label."""
    if not 0 < SplitRatio < 1:
        raise PolyformulaError("`SplitRatio` must be a share between 0 and 1.")
    size = length_of(Y)
    codes = np.arange(size) if not isinstance(Y, VALUE_TYPES) else pd.factorize(sort_keys(Y))[0]
    labels = codes.max(initial=0) + 1
    is_whole = labels + (codes < 0).any() == 1 or 2 * (labels + (codes < 0).any()) > size
    chosen = np.zeros(size, bool)
    for rows in (
        [np.arange(size)] if is_whole else [np.flatnonzero(codes == k) for k in range(labels)]
    ):
        wanted = int(SplitRatio * size) if is_whole else round(SplitRatio * len(rows))
        chosen[rows[runif(len(rows)).argsort(kind="stable")[: max(wanted, 1)]]] = True
    return chosen
