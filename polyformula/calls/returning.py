"""`@r_function` with the type that Python gets, where a type checker cannot tell it from the body.

It cannot where the body returns one of R's values, an array or None. Each name of
`from polyformula import *` that does so is defined here, or has overloads.
"""

from collections.abc import Callable, Sequence
from typing import Generic, ParamSpec, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from polyformula.calls.function import r_function

P = ParamSpec("P")
T = TypeVar("T")


class _FromPandas(Protocol):
    """A frame, a Series or a Categorical. Without pandas' stubs, those classes match anything."""

    def isna(self) -> object: ...


# For the overloads of a function that gives back the kind of object that it was given.
PandasObject = TypeVar("PandasObject", bound=_FromPandas)
PlainValues: TypeAlias = np.ndarray | np.generic | Sequence[object] | float


class r_function_returning(Generic[T]):
    """As in `@r_function_returning[pd.DataFrame]("scale", reach=Reach.ROW)`."""

    def __init__(self, *names: str, **traits: object):
        self._define = r_function(*names, **traits)

    def __call__(self, body: Callable[P, object]) -> Callable[P, T]:
        return cast(Callable[P, T], self._define(body))

    def with_any_keywords(self, body: Callable[..., object]) -> Callable[..., T]:
        """For a function that is `labelled`."""
        return self(body)
