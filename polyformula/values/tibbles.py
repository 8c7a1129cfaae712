"""What the tidyverse adds to a frame: being a tibble, groups, and columns that are lists.

A tibble is a DataFrame whose `attrs["tibble"]` holds the names of its grouping columns, if any.
With `attrs["rowwise"]`, each row is a group. pandas' own methods carry both along.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.values.labels import rows_from_one


@dataclass(frozen=True)
class NotPorted:
    """Each cell of a column that a gap would have made. Rows can move, but nothing can read it."""

    line: int


def is_tibble(x: object) -> bool:
    return isinstance(x, pd.DataFrame) and "tibble" in x.attrs and "class" not in x.attrs


def groups_of(frame: pd.DataFrame) -> list[str]:
    """The grouping columns that the frame still has."""
    return [name for name in frame.attrs.get("tibble", ()) if name in frame]


def tibble_of(frame: pd.DataFrame, groups: Iterable[str] = ()) -> pd.DataFrame:
    """The frame as a tibble, whose rows have no names."""
    result = frame.set_axis(rows_from_one(len(frame)))
    result.attrs = {**plain_attrs(frame), "tibble": tuple(groups)}
    return result


def plain_attrs(frame: pd.DataFrame) -> dict[Any, Any]:
    """Its `attrs` as a base data frame."""
    return {key: x for key, x in frame.attrs.items() if key not in ("tibble", "rowwise")}


def of_same_class(frame: pd.DataFrame, source: object) -> pd.DataFrame:
    """A frame that was made from `source`: a tibble with the same groups, if that is one."""
    if not (isinstance(source, pd.DataFrame) and is_tibble(source)):
        return frame
    result = tibble_of(frame, source.attrs["tibble"])
    if "rowwise" in source.attrs:
        result.attrs["rowwise"] = True
    return result


def list_column(items: Iterable[Any]) -> NDArray[np.object_]:
    """A list as a column. A lone number or string is wrapped, or the column would be a vector."""
    wrapped = (
        np.array([x], object if isinstance(x, str) else None) if np.isscalar(x) else x
        for x in items
    )
    return np.fromiter(wrapped, object)


def is_list_column(array: Any) -> bool:
    """Whether a column, as pandas holds it, is R's list."""
    if array.dtype != object:
        return False
    first = next((x for x in array if x is not None), None)
    return not (pd.api.types.is_scalar(first) or isinstance(first, NotPorted))
