"""`poly` and `polym`: orthogonal or raw polynomials in one or several variables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, ObjectLike, number
from polyformula.calls.function import Learned, Reach
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.bases.replaying import basis_frame
from polyformula.solver.orthogonal import Recurrence, exact_recurrence
from polyformula.values.from_python import value_of
from polyformula.values.kinds import (
    Basis,
    Factor,
    Floats,
    List,
    Powers,
    Value,
    kind_of,
    numbers,
    without_names,
)
from polyformula.values.limits import check_columns

MAX_DEGREE = 100


@dataclass(slots=True, eq=False)
class Polynomial:
    """The rule of a polynomial basis; raw if it has no recurrences."""

    exponents: tuple[tuple[int, ...], ...]
    names: tuple[str, ...]
    recurrences: tuple[Recurrence, ...]  # one a variable
    unit: float  # turns mean square 1 into R's sum of squares 1

    @property
    def is_curved(self) -> bool:
        return max(self.exponents[-1]) > 1

    @property
    def attributes(self) -> dict[str, Any]:
        """R's: the centres of the recurrence, and the squared norms of its monic polynomials."""
        own: dict[str, Any] = {"degree": list(map(sum, self.exponents))}
        if coefs := list(map(self._coefs, self.recurrences)):
            own = {"coefs": coefs[0]} | own if len(coefs) == 1 else own | {"coefs": coefs}
        return own | {"class": ["poly", "matrix"]}

    def _coefs(self, rule: Recurrence) -> dict[str, list[float]]:
        norms = np.cumprod([round(self.unit**-2, 6), *np.square(rule.scales)]).tolist()
        return {"alpha": [rule.centre + shift for shift in rule.shifts], "norm2": [1.0, *norms]}

    def __call__(self, *values: Value) -> Basis | Powers:
        return self.at(_inputs(values))

    def at(self, inputs: tuple[Floats, ...]) -> Basis | Powers:
        if len(inputs) != len(self.exponents[0]):
            raise PolyformulaError(f"This polynomial is in {len(self.exponents[0])} variable(s).")
        if self.recurrences:
            return Basis(inputs, self)
        return Powers(inputs, self.exponents, self.names)

    def columns(self, *inputs: Floats) -> Floats:
        if len(inputs) == 1:
            return self.recurrences[0].values(inputs[0], self.unit)
        tables = [rule.values(x, self.unit) for rule, x in zip(self.recurrences, inputs)]
        return np.array(
            [
                math.prod(table[power - 1] for table, power in zip(tables, powers) if power)
                for powers in self.exponents
            ]
        )


@r_function_returning[pd.DataFrame](
    "poly",
    "polym",
    reach=Reach.ROW,
    spreads_frames=True,
    package="stats",
    takes_pending=True,
    present=basis_frame,
)
def poly(
    x: ArrayLike,
    *more: ArrayLike,
    degree: float | None = None,
    coefs: ObjectLike = None,
    raw: bool = False,
    **abbreviated: ArrayLike,
) -> Learned:
    """Orthogonal polynomials of `x` up to `degree`, or its plain powers if `raw`.

    With several variables, or a frame, there is a column for each product up to that degree, and
    its name gives the power of each. `coefs`, from a basis's `attrs`, gives that basis again.

    >>> basis = poly([1, 2, 3, 4], 2)
    >>> predict(basis, [2.5, 5]).round(4)
           1      2
    1  0.000 -0.625
    2  1.118  2.500
    """
    # R takes one scalar after x for the degree, whatever its name: that is why `deg = 2` works.
    if len(abbreviated) == 1 and "degree".startswith("".join(abbreviated)):
        more = (*more, *abbreviated.values())
    elif abbreviated:
        wrong = ", ".join(abbreviated)
        raise PolyformulaError(f"poly() takes `degree` and `raw`, spelt in full, but not: {wrong}.")
    if type(None) in map(type, (x, *more)):
        raise PolyformulaError("poly() needs numbers, but this is NULL.")
    if len(more) == 1 and len(more[0]) == 1 and degree is None:
        degree, more = number(more[0], "degree"), ()
    if more and set(map(len, more)) != {len(x)}:
        raise PolyformulaError(
            "The variables of poly() must have the same length. Name the other arguments, as in "
            "poly(x, 2, raw = TRUE) or poly(x, z, degree = 2)."
        )
    highest = 1.0 if degree is None else degree
    if not 1 <= highest <= MAX_DEGREE:
        raise PolyformulaError(f"The degree must be from 1 to {MAX_DEGREE}, not {highest:g}.")

    values = (x, *more)
    inputs = _inputs(values)
    check_columns(math.comb(len(inputs) + int(highest), len(inputs)) - 1)
    exponents, names = _exponents(len(inputs), int(highest))
    if coefs is not None and not raw:
        stored, unit = _stored(coefs, int(highest), len(inputs))
        rule = Polynomial(exponents, names, (stored,), unit)
        return Learned(rule.at(inputs), values, rule)
    learned = () if raw else tuple([_learn(each, int(highest)) for each in inputs])
    rule = Polynomial(exponents, names, learned, 1 / math.sqrt(len(x) or 1))
    return Learned(rule.at(inputs), values, rule)


polym = poly


def _inputs(values: tuple[Value, ...]) -> tuple[Floats, ...]:
    inputs: list[Floats] = []
    for value in values:
        if isinstance(without_names(value), Factor):
            raise PolyformulaError(
                f"poly() needs numbers, but this is {kind_of(value)}. For trends over the levels "
                "of a factor, use ordered(), or as.numeric() for its codes."
            )
        array = numbers(value)
        inputs.extend([array] if array.ndim == 1 else np.ascontiguousarray(array.T))
    return tuple(inputs)


@lru_cache(maxsize=128)
def _exponents(count: int, degree: int) -> tuple[tuple[tuple[int, ...], ...], tuple[str, ...]]:
    """The powers in each column, the first variable's varying fastest, and R's names for them."""

    def following(powers: list[int]) -> Iterator[tuple[int, ...]]:
        place = 0
        while place < count:
            powers[place] += 1
            if sum(powers) <= degree:
                yield tuple(powers)
                place = 0
            else:
                powers[place] = 0
                place += 1

    exponents = tuple(following([0] * count))
    return exponents, tuple(".".join(map(str, powers)) for powers in exponents)


def _learn(x: Floats, degree: int) -> Recurrence:
    recurrence = exact_recurrence(x, degree) if degree < len(x) else None
    if recurrence and recurrence.supported == degree and _is_stable(recurrence, x):
        return recurrence
    if np.isnan(x).any():
        raise PolyformulaError(
            "An orthogonal poly() cannot be built on missing values. Drop those rows from the "
            "data first, or use raw = TRUE."
        )
    if np.isinf(x).any():
        raise PolyformulaError("poly() cannot be built on infinite values.")
    distinct = len(np.unique(x))
    if degree >= distinct:
        raise RError(
            f"The degree ({degree}) must be less than the number of unique points ({distinct}).",
            "'degree' must be less than number of unique points",
        )
    raise PolyformulaError(
        f"Degree {degree} is too high for these points: too few of them are distinct at the "
        "precision that it needs. Lower the degree, or transform the variable, as with log()."
    )


def _stored(coefs: object, degree: int, count: int) -> tuple[Recurrence, float]:
    parts = dict(zip(getattr(coefs, "names", None) or (), coefs)) if isinstance(coefs, List) else {}
    centres, norms = (numbers(value_of(parts.get(x, ()), "coefs")) for x in ("alpha", "norm2"))
    if count > 1 or len(centres) < degree or len(norms) < degree + 2 or not (norms > 0).all():
        raise PolyformulaError(
            f"`coefs` must be those of a poly() of one variable, of degree {degree} or more."
        )
    scales = np.sqrt(norms[2:] / norms[1:-1])[:degree]
    return Recurrence(0.0, tuple(centres[:degree]), tuple(scales), degree), norms[1] ** -0.5


def _is_stable(recurrence: Recurrence, x: Floats) -> bool:
    """Whether the basis is still orthogonal: far outliers and very high degrees make it drift."""
    scales = recurrence.scales
    if len(scales) < 3 or (len(scales) < 8 and min(scales) > scales[0] / 10):
        return True
    last = recurrence.values(x)[-1]
    return bool(abs(last.mean()) < 1e-6)
