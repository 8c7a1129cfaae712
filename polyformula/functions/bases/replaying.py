"""A basis in Python: a matrix that remembers what it learned, so that `predict` can replay it.

It has the index of the Series or frame that it was made from. Other rows are labelled from 1.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import data_frame
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Value, computed, numbers, with_names
from polyformula.values.labels import rows_from_one
from polyformula.values.to_python import attributes_of, to_python, with_attributes

_REPLAY = "polyformula.replay"


class _Replay:
    """What a basis learned. pandas copies and compares `attrs` freely, so this hides the arrays."""

    def __init__(self, rule: Callable[..., Value], names: list[Any], columns: list[Any] | None):
        self.rule = rule
        self.names = names  # of the basis
        self.columns = columns  # of the frame that it was made from

    def __deepcopy__(self, memo: object) -> "_Replay":
        return self


def replay_basis(basis: pd.DataFrame, newdata: object = None, *more: Any) -> pd.DataFrame:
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
    if (more and not hasattr(replay.rule, "exponents")) or len(set(map(len, values))) > 1:
        raise PolyformulaError("Give one vector of new points for each variable, of equal length.")
    with np.errstate(all="ignore"):
        result = _labelled(replay.rule(*values), newdata, replay.names)
    result.attrs = basis.attrs
    kept = attributes_of(basis) or {}
    # As in R, new points of an orthogonal polynomial are a bare matrix.
    return with_attributes(result, {} if "coefs" in kept else kept)


def basis_frame(learned: Learned, x: object) -> pd.DataFrame:
    matrix = computed(learned.value)
    named = getattr(matrix, "names", None)
    own_name = [x.name] if isinstance(x, pd.Series) and x.name is not None else None
    names = list(named or own_name or map(str, range(1, matrix.shape[1] + 1)))
    result = _labelled(matrix, x, names)
    columns = list(x.columns) if isinstance(x, pd.DataFrame) else None
    rule = getattr(learned.value, "rule", learned.replay)
    attributes = getattr(rule, "attributes", {})
    result.attrs = {
        **attributes,
        "class": "matrix",
        "unnamed": (0,) * (matrix.labels[0] is None) + (1,) * (not named),
        _REPLAY: _Replay(learned.replay, names, columns),
    }
    return with_attributes(result, _as_in_r(attributes, named))


def _as_in_r(attributes: dict[str, Any], columns: Any) -> dict[str, Any]:
    """What `scale` keeps is named after the columns, and no knots are an empty vector."""
    return {
        name: to_python(with_names(np.array(x), columns))
        if name.startswith("scaled:")
        else np.array(x)
        if x == []
        else x
        for name, x in attributes.items()
    }


def _labelled(value: Value, source: Any, names: list[Any]) -> pd.DataFrame:
    values = numbers(value)
    is_labelled = isinstance(source, pd.Series | pd.DataFrame) and len(source) == len(values)
    index = source.index if is_labelled else rows_from_one(len(values))
    return pd.DataFrame(values, index=index, columns=names, copy=False)
