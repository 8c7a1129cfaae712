"""A model's design matrix and model frame, for those who want to see them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import Reach, r_function
from polyformula.design.frame import row_labels
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError
from polyformula.models.model import DesignModel, Model
from polyformula.models.specification import specify
from polyformula.values.columns import required_columns


@r_function("model.matrix", reach=Reach.SUMMARY, package="stats")
def model_matrix(
    object: DesignModel | str,
    data: Any = None,
    contrasts_arg: Mapping[str, Any] | None = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The design matrix of a formula or of a fit; of a fit on new `data`, as `predict` builds it.

    Its `attrs["assign"]` gives each column's term.

    >>> rprint(head(model_matrix("~ wool", data=dataset("warpbreaks")), 2))
      (Intercept) woolB
    1           1     0
    2           1     0
    """
    missing = None
    if not isinstance(object, DesignModel):
        frame = specify("model.matrix", Caller(), object, {"data": (data, 1)}, env).frame()
        blueprint, design = learn(frame, contrasts_arg, drop_unused=False)
        labels = frame.labels
    elif contrasts_arg is not None:
        raise PolyformulaError("A fit keeps its contrasts. Give its formula to use others.")
    elif data is None:
        blueprint, design, labels = object.blueprint, object.design, object.frame.labels
    else:
        blueprint, table = object.blueprint, required_columns(data, "data")
        design, _, missing = blueprint.new_rows(table)
        labels = row_labels(table.labels, design.count)
    values = blueprint.as_written().design(design.inputs).matrix()
    if missing is not None:
        values[missing] = float("nan")
    matrix = pd.DataFrame(values, labels.view(), blueprint.names, copy=False)
    matrix.attrs["assign"] = blueprint.layout.assign.tolist()
    return matrix


@r_function("model.frame")
def model_frame(
    formula: Model | str,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The variables of a formula or of a fit, as evaluated, on the rows that are used.

    >>> rprint(head(model_frame("log(dist) ~ speed", data=dataset("cars")), 2))
      log(dist) speed
    1 0.6931472     4
    2 2.3025851     4
    """
    arguments = {"data": (data, 1), "subset": (subset, 2), "na_action": (na_action, 3)}
    if not isinstance(formula, Model):
        return specify("model.frame", Caller(), formula, arguments, env).frame().to_frame()
    given = {name: pair for name, pair in arguments.items() if pair[0] is not None}
    if not given:
        return formula.model
    return formula.specification.amended(Caller(), None, given, env).frame(formula.terms).to_frame()
