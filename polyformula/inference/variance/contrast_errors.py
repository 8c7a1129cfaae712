"""`se.contrast`: the standard errors of contrasts among the rows of an experiment."""

from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope, outside_variables
from polyformula.errors import PolyformulaError
from polyformula.inference.variance.strata import StratifiedModel
from polyformula.models.arguments import ByName, Data
from polyformula.models.protocols.factorised import least_squares
from polyformula.models.protocols.model import AnyFit
from polyformula.syntax.parser import parse
from polyformula.values.columns import as_columns
from polyformula.values.from_python import from_python
from polyformula.values.kinds import List, Value, computed, numbers, with_names


@r_function("se.contrast", package="stats", pairs=False, in_data=("contrast_obj",))
def se_contrast(
    object: AnyFit,
    contrast_obj: Any,
    coef: Numbers = (-1, 1),
    data: Data = None,
    *,
    env: ByName = None,
) -> Value:
    """The standard error of a contrast of the responses, as an `aov` fit estimates it.

    `contrast_obj` is a matrix with a column for each contrast, or R source for one about `data`.
    Or it is a list of masks of the rows, whose means are multiplied by `coef`.
    """
    fit = least_squares(getattr(object, "pooled", object), "object")
    given, names = from_python(contrast_obj), None
    if isinstance(contrast_obj, str):
        outside = outside_variables(env, caller := Caller())
        given = from_python((caller.variables if env is None else env).get(contrast_obj))
        if given is None:
            evaluator = Evaluator(Scope(as_columns(data), outside))
            given = computed(evaluator.evaluate(parse(contrast_obj)).value)
    if isinstance(given, List):
        masks = np.array([numbers(as_value(x, "contrast_obj")) for x in given])
        if len(masks) != len(coef) or not np.isin(masks, (0, 1)).all():
            raise PolyformulaError("Give a number in `coef` for each mask in `contrast_obj`.")
        rows = np.atleast_2d(coef @ (masks / masks.sum(axis=1, keepdims=True)))
    else:
        rows = np.atleast_2d(numbers(given).T)
        names = getattr(given, "names", None) or [f"Contrast {k + 1}" for k in range(len(rows))]
    if (
        rows.shape[1] != fit.frame.count
        or not np.allclose(rows.sum(axis=1), 0)
        or fit.weights is not None
    ):
        raise PolyformulaError(
            "A contrast needs numbers that add up to 0, one a row, and no weights."
        )
    is_stratified = isinstance(object, StratifiedModel)
    errors = object.estimates_by_stratum()[1] if is_stratified else fit.uncertainty  # type: ignore[attr-defined]
    return with_names(errors.errors_of(rows @ fit.design.matrix()), names)
