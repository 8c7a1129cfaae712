"""faraway's variance inflation factors, which are for columns where car's are for terms."""

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.linear.fit import LinearModel
from polyformula.models.matrices import model_matrix
from polyformula.values.kinds import Value, is_matrix, numbers, with_names


@r_function("faraway::vif", package="faraway")
def faraway_vif(object: LinearModel | pd.DataFrame) -> Value:
    """1 / (1 - R squared) of each column on the others, for a linear model's design or a table."""
    if isinstance(object, LinearModel) and (
        object.weights is not None or not object.terms.intercept or object.is_aliased.any()
    ):
        raise PolyformulaError("This vif() needs an intercept, no weights and no aliased column.")
    table = model_matrix(object).iloc[:, 1:] if isinstance(object, LinearModel) else object
    columns = as_value(table, "object")
    if not is_matrix(columns):
        raise PolyformulaError("`object` must be a linear model, a matrix or a data frame.")
    correlations = np.atleast_2d(np.corrcoef(numbers(columns), rowvar=False))
    return with_names(np.diag(np.linalg.inv(correlations)).copy(), columns.names)
