"""poly, polym, bs, ns and scale, in Python. `predict(basis, x)` gives their columns at new points.

A basis has the index of the Series or frame it was made from. Other rows are labelled from 1.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError
from polyformula.functions import scaling, splines
from polyformula.functions.frames import data_frame, rows_from_one
from polyformula.functions.polynomials import Polynomial, polynomial
from polyformula.values.convert import from_python, value_of
from polyformula.values.kinds import Value, computed, numbers

__all__ = ["bs", "ns", "poly", "polym", "scale"]

_REPLAY = "polyformula.replay"


class _Replay:
    """What a basis learned. pandas copies and compares `attrs` freely, so this hides the arrays."""

    def __init__(self, rule: Callable[..., Value], names: list[Any], columns: list[Any] | None):
        self.rule = rule
        self.names = names  # of the basis
        self.columns = columns  # of the frame that it was made from

    def __deepcopy__(self, memo: object) -> "_Replay":
        return self


def poly(x: Any, *more: Any, degree: int | None = None, raw: bool = False) -> pd.DataFrame:
    """Orthogonal polynomials of `x` up to `degree`, or its plain powers if `raw`.

    With several variables, or a frame, there is a column for each product up to that degree.

    >>> basis = poly([1, 2, 3, 4], 2)
    >>> predict(basis, [2.5, 5]).round(4)
           1      2
    1  0.000 -0.625
    2  1.118  2.500
    """
    others = [value_of(each, "poly()'s argument") for each in more]
    return _frame(polynomial, x, *others, degree=from_python(degree, "degree"), raw=raw)


def polym(*variables: Any, degree: int = 1, raw: bool = False) -> pd.DataFrame:
    """Polynomials in several variables. A column's name gives the power of each.

    >>> list(polym([1, 2, 3], [2, 7, 5], degree=2, raw=True))
    ['1.0', '2.0', '0.1', '1.1', '0.2']
    """
    if not variables:
        raise PolyformulaError("polym() needs at least one variable.")
    return poly(*variables, degree=degree, raw=raw)


def bs(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: Any = None,
    warn_outside: bool = True,
) -> pd.DataFrame:
    """B-splines with the given interior `knots`, or with `df` columns and knots at quantiles.

    `attrs["knots"]` and `attrs["Boundary.knots"]` hold the knots used.

    >>> bs(dataset("cars")["speed"], df=5).attrs["knots"]
    [13.0, 18.0]
    """
    inner, outer = from_python(knots, "knots"), from_python(Boundary_knots, "Boundary_knots")
    return _frame(splines.bs, x, df, inner, degree, intercept, outer, warn_outside)


def ns(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    intercept: bool = False,
    Boundary_knots: Any = None,
) -> pd.DataFrame:
    """Natural cubic splines, which are straight lines beyond the boundary knots. See `bs`.

    >>> ns(dataset("women")["height"], df=2).head(2).round(4)
            1       2
    1  0.0000  0.0000
    2  0.1085 -0.0718
    """
    inner, outer = from_python(knots, "knots"), from_python(Boundary_knots, "Boundary_knots")
    return _frame(splines.ns, x, df, inner, intercept, outer)


def scale(x: Any, center: Any = True, scale: Any = True) -> pd.DataFrame:
    """Each column less its mean, over its standard deviation; or by the numbers given.

    `attrs["scaled:center"]` and `attrs["scaled:scale"]` hold the numbers used.

    >>> scale(data_frame(x=[1, 2, 3]))
         x
    1 -1.0
    2  0.0
    3  1.0
    """
    return _frame(scaling.scale, x, value_of(center, "center"), value_of(scale, "scale"))


def replay_basis(basis: pd.DataFrame, newdata: Any = None, *more: Any) -> pd.DataFrame:
    """The columns of a basis at new points. A frame's columns are matched by name."""
    replay = basis.attrs.get(_REPLAY)
    if replay is None:
        raise PolyformulaError(
            "predict() takes a fitted model, or a result of poly(), bs(), ns() or scale()."
        )
    if newdata is None:
        return basis.copy()
    if isinstance(newdata, Mapping):
        newdata = data_frame(newdata)
    if isinstance(newdata, pd.DataFrame) and replay.columns is not None:
        for name in (name for name in replay.columns if name not in newdata.columns):
            raise PolyformulaError(f"The new data has no column '{name}'.")
        newdata = newdata[replay.columns]
    values = [value_of(each, "newdata") for each in (newdata, *more)]
    if (more and not isinstance(replay.rule, Polynomial)) or len(set(map(len, values))) > 1:
        raise PolyformulaError("Give one vector of new points for each variable, of equal length.")
    with np.errstate(all="ignore"):
        result = _labelled(replay.rule(*values), newdata, replay.names)
    result.attrs = basis.attrs
    return result


def _frame(function: Callable[..., Learned], x: Any, *arguments: Any, **named: Any) -> pd.DataFrame:
    with np.errstate(all="ignore"):
        learned = function(value_of(x, "x"), *arguments, **named)
        matrix = computed(learned.value)
    width = np.atleast_2d(numbers(matrix).T).shape[0]
    own_name = [x.name] if isinstance(x, pd.Series) and x.name is not None else None
    names = list(getattr(matrix, "names", None) or own_name or map(str, range(1, width + 1)))
    result = _labelled(matrix, x, names)
    columns = list(x.columns) if isinstance(x, pd.DataFrame) else None
    result.attrs = {_REPLAY: _Replay(learned.replay, names, columns), **_attributes(learned)}
    return result


def _labelled(value: Value, source: Any, names: list[Any]) -> pd.DataFrame:
    values = numbers(value)
    is_labelled = isinstance(source, pd.Series | pd.DataFrame) and len(source) == len(values)
    index = source.index if is_labelled else rows_from_one(len(values))
    return pd.DataFrame(values, index=index, columns=names, copy=False)


def _attributes(learned: Learned) -> dict[str, Any]:
    """What R keeps as attributes of the matrix."""
    rule = getattr(learned.value, "rule", learned.replay)
    if isinstance(rule, splines.Spline):
        return {"knots": rule.knots.tolist(), "Boundary.knots": rule.boundary.tolist()}
    if isinstance(rule, scaling.Scaling):
        return {"scaled:center": rule.center.tolist(), "scaled:scale": rule.scale.tolist()}
    return {}
