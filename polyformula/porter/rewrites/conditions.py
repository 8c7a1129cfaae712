"""What a rewrite asks of the values that the trial saw."""

from typing import Any

import numpy as np
import pandas as pd

_LETTERS = {float: "f", np.float64: "f", np.int64: "i", bool: "b"}
_TRUTHS, _COUNTS = (bool, np.bool_), (int, np.integer)


def element(x: Any) -> str:
    """NumPy's letter for the elements of a scalar, a list, an array or a Series: f, i, b or O."""
    if letter := _LETTERS.get(type(x)):
        return letter
    if isinstance(x, pd.DataFrame):
        return x.to_numpy().dtype.kind if "class" in x.attrs else "O"
    if isinstance(x, int | float) or type(x) is list:
        return np.asarray(x).dtype.kind
    dtype = getattr(x, "dtype", None)
    return dtype.kind if isinstance(dtype, np.dtype) else "O"


def is_number(x: Any) -> bool:
    return element(x) in "fi"


def is_truth(x: Any) -> bool:
    return isinstance(x, _TRUTHS)


def is_mask(x: Any) -> bool:
    return element(x) == "b" and not is_truth(x)


def is_count(x: Any) -> bool:
    return isinstance(x, _COUNTS) and type(x) is not bool


def is_position(x: Any) -> bool:
    """Whether it is one or several of R's positions, as integers."""
    return x >= 1 if is_count(x) else element(x) == "i" and np.ndim(x) == 1 and np.min(x) >= 1


def is_label(x: Any) -> bool:
    return isinstance(x, str) or (np.ndim(x) == 1 and all(isinstance(each, str) for each in x))


def is_array(x: Any, dimensions: int = 1) -> bool:
    return type(x) is np.ndarray and x.ndim == dimensions


def is_series(x: Any) -> bool:
    return isinstance(x, pd.Series)


def is_table(x: Any) -> bool:
    """A data frame, or a matrix with names."""
    return isinstance(x, pd.DataFrame)


def is_frame(x: Any) -> bool:
    return is_table(x) and "class" not in x.attrs


def pair_alike(a: Any, b: Any) -> bool:
    """Whether NumPy and pandas would pair any values of these types as R does, or raise."""
    if not (np.ndim(a) and np.ndim(b)):
        return True
    are_labelled = hasattr(a, "iloc") and hasattr(b, "iloc")
    return np.ndim(a) == np.ndim(b) == 1 and (not are_labelled or a.index.is_(b.index))
