"""The user's function, called as R calls it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import signature
from typing import Any

from polyformula.calls.arguments import as_value
from polyformula.errors import RError
from polyformula.values.coercion import as_floats


def with_arguments(
    function: Callable[..., Any], more: Sequence[object], named: Mapping[str, object]
) -> Callable[..., Any]:
    """R's `function(x) f(x, ...)`: unnamed arguments take the places that named ones leave."""
    try:
        names = list(signature(function).parameters) if named else []
    except ValueError:  # one of Python's own
        names = []
    free = [name for name in names if name not in named]
    if free == names[: len(free)]:
        call = partial(function, **named)
        return (lambda *values: call(*values, *more)) if more else call
    return lambda *values: function(**dict(zip(free, (*values, *more))), **named)


def one_number(found: object, name: str) -> float:
    """What a function gave, which may be NA or infinite."""
    if isinstance(found, float):
        return float(found)
    if (values := as_floats(as_value(found, name))).size != 1:
        raise RError(f"`{name}` must give one number, but it gave {values.size}.")
    return values.item()
