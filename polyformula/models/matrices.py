"""A model's design matrix and model frame, for those who want to see them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.caller import Caller
from polyformula.calls.function import Reach, r_function
from polyformula.design.frame import row_labels
from polyformula.design.matrix.blueprint import learn
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import ByName, ByRow, Data, NaAction
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.model import Model
from polyformula.models.specification import specify
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.syntax.tree import Call, Name, Node
from polyformula.values.columns import required_columns
from polyformula.values.kinds import Floats, numbers


@r_function("model.matrix", reach=Reach.SUMMARY, package="stats")
def model_matrix(
    object: LinearPredictor | str,
    data: Data = None,
    contrasts_arg: ByName = None,
    *,
    env: ByName = None,
) -> pd.DataFrame:
    """The design matrix of a formula or of a fit; of a fit on new `data`, as `predict` builds it.

    Its `attrs["assign"]` gives each column's term, and `attrs["contrasts"]` each factor's coding.
    """
    missing = None
    if isinstance(object, SeveralResponses):
        object = object.fits[0]
    if not isinstance(object, LinearPredictor):
        specification = specify("model.matrix", Caller(), object, {"data": (data, 1)}, env)
        terms = specification.terms()
        frame = specification.frame(_already_evaluated(terms, data))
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
    return blueprint.labelled(values, labels)


@r_function("hat", package="stats")
def hat(x: ArrayLike, intercept: bool = True) -> Floats:
    """The leverages of a design matrix, to which a column of ones is added if `intercept`."""
    columns = numbers(x).reshape(len(x), -1).T
    if not np.isfinite(columns).all():
        raise PolyformulaError("hat() needs a matrix with no missing or infinite values.")
    columns = np.vstack([np.ones((int(intercept), len(x))), columns])
    whitener = factorise_columns(columns, np.zeros(len(x)), TOLERANCE).whitener
    return np.square(whitener.T @ columns).sum(0)


def _already_evaluated(terms: Terms, data: Data) -> Terms:
    """In a model frame, a variable such as `log(x)` is already a column, and a basis several."""
    columns = list(map(str, data.columns.tolist())) if isinstance(data, pd.DataFrame) else []

    def column_for(node: Node, label: str) -> Node:
        if isinstance(node, Name):
            return node
        parts = [x for x in columns if x.startswith(f"{label}.") and "(" in label]
        ends = tuple(x[len(label) + 1 :] for x in parts)
        matrix = Call("cbind", tuple(map(Name, parts)), ends)
        return Name(label) if label in columns else matrix if parts else node

    variables = tuple(map(column_for, terms.variables, terms.variable_labels))
    return replace(terms, variables=variables) if variables != terms.variables else terms


@r_function("model.frame", package="stats")
def model_frame(
    formula: Model | str,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    *,
    weights: ByRow = None,
    env: ByName = None,
) -> pd.DataFrame:
    """The variables of a formula or of a fit, as evaluated, on the rows that are used."""
    arguments = {
        "data": (data, 1),
        "subset": (subset, 2),
        "na_action": (na_action, 3),
        "weights": (weights, None),
    }
    if not isinstance(formula, Model):
        return specify("model.frame", Caller(), formula, arguments, env).frame().to_frame()
    given = {name: pair for name, pair in arguments.items() if pair[0] is not None}
    if not given:
        return formula.model
    specification = formula.specification.amended(Caller(), formula.terms.formula, given, env)
    return specification.frame(formula.terms).to_frame()
