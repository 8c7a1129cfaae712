"""Python functions that the user offers a formula through `env=`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.values.from_python import private_value
from polyformula.values.kinds import Factor, Value, numbers, take, without_names
from polyformula.values.to_python import to_python


@dataclass(frozen=True, slots=True)
class Offered:
    function: Callable[..., Any]
    name: str
    keywords: tuple[str | None, ...]

    def __call__(self, *arguments: Value | None) -> Value | None:
        given = list(zip(self.keywords, map(_as_argument, arguments)))
        try:
            result = self.function(
                *[x for key, x in given if not key], **{key: x for key, x in given if key}
            )
        except Exception as error:
            raise PolyformulaError(f"{self.name}() failed: {error!r}") from error
        return None if result is None else private_value(result, f"{self.name}()")

    def works_by_row(self, result: Value, arguments: list[Any]) -> bool:
        """Whether some rows alone give what they gave among all: `x - x.mean()` does not."""
        rows = len(result)

        def part(value: Any, chosen: slice) -> Any:
            return take(value, chosen) if value is not None and len(value) == rows else value

        for chosen in (slice(2), slice(rows // 2 - 1, None)):
            try:
                again = self(*[part(value, chosen) for value in arguments])
            except PolyformulaError:
                return False
            if again is None or not _agree(again, take(result, chosen)):
                return False
        return True


def _as_argument(value: Value | None) -> Any:
    if value is None:
        return None
    given = to_python(without_names(value)).copy()  # the function may write to its arguments
    if len(value) != 1 or np.ndim(given) != 1:
        return given
    (scalar,) = given.tolist()
    return int(scalar) if isinstance(scalar, float) and scalar.is_integer() else scalar


def _agree(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) or isinstance(second, Factor):
        return list(map(str, to_python(first))) == list(map(str, to_python(second)))
    a, b = numbers(first), numbers(second)
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-12, atol=0, equal_nan=True)
