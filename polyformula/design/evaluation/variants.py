"""The few functions that a formula computes in a way of its own, for the sake of the design."""

from collections.abc import Callable
from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, ObjectLike, VectorLike
from polyformula.calls.function import Reach, RFunction
from polyformula.calls.registry import find_function
from polyformula.functions.numbers.arithmetic import applied
from polyformula.functions.numbers.logic import branch_of, chosen_by
from polyformula.values.kinds import Floats, Powers, Value, computed, numbers

_HIGHEST_PENDING_POWER = 40
_VARIANTS: dict[str, RFunction] = {}


def formula_function(name: str) -> RFunction | None:
    """The function that a formula calls by this name."""
    return _VARIANTS.get(name) or find_function(name)


def _variant(name: str, **traits: Any) -> Callable[[Callable[..., Any]], None]:
    def define(body: Callable[..., Any]) -> None:
        _VARIANTS[name] = RFunction(name, body, Reach.ROW, **traits)

    return define


@_variant("ifelse")
def _ifelse(test: ArrayLike, yes: VectorLike, no: VectorLike) -> Value:
    """Both branches decide the kind, even one that is not taken, so new rows get the same."""
    return chosen_by(test, branch_of(yes), branch_of(no))


@_variant("*", takes_pending=True)
def _times(e1: ObjectLike, e2: ObjectLike) -> Value:
    if not (_is_plain(e1) and _is_plain(e2) and len(e1) == len(e2) > 1):
        return applied(np.multiply, computed(e1), computed(e2))
    left = _as_powers(e1)
    right = left if e2 is e1 else _as_powers(e2)
    inputs: dict[int, Floats] = {}
    exponents: dict[int, int] = {}
    for x, exponent in zip(left.inputs + right.inputs, left.exponents[0] + right.exponents[0]):
        inputs[id(x)] = x
        exponents[id(x)] = exponents.get(id(x), 0) + exponent
    return _pending(tuple(inputs.values()), tuple(exponents.values()))


@_variant("^", takes_pending=True)
def _power(e1: ObjectLike, e2: ObjectLike) -> Value:
    e2 = computed(e2)
    if _is_plain(e1) and isinstance(e2, np.ndarray) and len(e2) == 1:
        exponent = e2.item()
        if 2 <= exponent <= _HIGHEST_PENDING_POWER and exponent % 1 == 0:
            base = _as_powers(e1)
            return _pending(base.inputs, tuple(int(exponent) * e for e in base.exponents[0]))
    return applied(np.power, computed(e1), e2)


def _is_plain(value: Value) -> bool:
    return isinstance(value, np.ndarray) or (isinstance(value, Powers) and not value.names)


def _as_powers(value: Value) -> Powers:
    return value if isinstance(value, Powers) else Powers((numbers(value),), ((1,),))


def _pending(inputs: tuple[Floats, ...], exponents: tuple[int, ...]) -> Value:
    """The product left unmultiplied, so that the design can keep its digits."""
    product = Powers(inputs, (exponents,))
    return product if max(exponents) <= _HIGHEST_PENDING_POWER else computed(product)
