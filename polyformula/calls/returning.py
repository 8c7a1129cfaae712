"""What Python gets from a function whose body returns one of R's values, for type checkers."""

from collections.abc import Callable, Sequence
from typing import Generic, ParamSpec, TypeAlias, TypeVar

import numpy as np
import pandas as pd

P = ParamSpec("P")
T = TypeVar("T")

# For the overloads of a function that gives back the kind of object that it was given.
PandasObject = TypeVar("PandasObject", bound="pd.DataFrame | pd.Series | pd.Categorical")
PlainValues: TypeAlias = np.ndarray | np.generic | Sequence[object] | float


class Returning(Generic[T]):
    """Put `@Returning[pd.DataFrame]()` above `@r_function`. It changes no call."""

    def __call__(self, function: Callable[P, object]) -> Callable[P, T]:
        vars(function)["returning"] = self
        return function  # type: ignore[return-value]
