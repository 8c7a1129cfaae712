"""The parameters of a nonlinear model: their names, starting values and bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, suggestion
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Floats, numbers


@dataclass(frozen=True, eq=False)
class Parameters:
    places: dict[str, range]  # by the name in the formula, which may stand for a vector
    start: Floats
    lower: Floats
    upper: Floats
    linear: tuple[str, ...] = ()  # the names of the coefficients of "plinear", which come last

    @property
    def names(self) -> list[str]:
        names = [
            name if len(places) == 1 else f"{name}{k + 1}"
            for name, places in self.places.items()
            for k in range(len(places))
        ]
        return names[: len(names) - len(self.linear)] + list(self.linear)


def read_parameters(settings: Mapping[str, Any]) -> Parameters:
    given = _by_name(settings.get("start"))
    if not given:
        raise PolyformulaError(
            'nls() needs a first guess at each parameter by name, as in start={"a": 1, "b": 0.1}.'
        )
    places, start = {}, np.empty(0)
    for name, value in given.items():
        values = _numbers(value, "start")
        if not (len(values) and np.isfinite(values).all()):
            raise PolyformulaError(f"`start` needs a finite number for {name}.")
        places[name] = range(len(start), len(start) + len(values))
        start = np.append(start, values)
    lower = _bounds(settings.get("lower"), "lower", places, np.full(len(start), -np.inf))
    upper = _bounds(settings.get("upper"), "upper", places, np.full(len(start), np.inf))
    parameters = Parameters(places, start, lower, upper)
    is_within = (lower <= start) & (start <= upper) & (lower < upper)
    if not is_within.all():
        raise PolyformulaError(
            f"{parameters.names[is_within.argmin()]} must start between its bounds, with `lower` "
            "below `upper`."
        )
    return parameters


def _bounds(given: Any, argument: str, places: dict[str, range], bounds: Floats) -> Floats:
    """Bounds by name, or else in the order of `start`."""
    if given is None:
        return bounds
    named = _by_name(given)
    for name in named.keys() - places.keys():
        raise PolyformulaError(
            f"`{argument}` names '{name}', which is not in `start`.{suggestion(name, places)}"
        )
    pairs = [(places[name], value) for name, value in named.items()]
    for where, value in pairs or [(range(len(bounds)), given)]:
        values = _numbers(value, argument)
        if len(values) not in (1, len(where)):
            raise PolyformulaError(f"`{argument}` needs one number, or one for each parameter.")
        bounds[where] = values
    return bounds


def _by_name(given: Any) -> dict[str, Any]:
    is_named = isinstance(given, Mapping | pd.Series)
    return {str(name): value for name, value in given.items()} if is_named else {}


def _numbers(given: object, argument: str) -> Floats:
    try:
        return numbers(value_of(given, argument)).ravel()
    except PolyformulaError:
        raise PolyformulaError(f"`{argument}` takes numbers, not {given!r}.") from None
