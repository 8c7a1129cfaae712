"""Other packages' names for the parts of a fit."""

from typing import Any

import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.protocols.factorised import FactorisedFit, LinearFit, factorised
from polyformula.models.protocols.model import AnyFit, generic
from polyformula.models.protocols.scored import Scored
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.text.coefficients import coefficient_table
from polyformula.text.console import write
from polyformula.text.numbers import model_digits
from polyformula.values.labels import labels_of
from polyformula.values.to_python import with_attributes


@r_function("weighted.residuals", package="stats")
def weighted_residuals(obj: FactorisedFit, drop0: bool = True) -> pd.Series:
    """The deviance residuals; with `drop0`, only of the rows that have weight."""
    residuals = obj.frame.by_row(obj.residual_array("deviance"))
    return residuals[obj.frame.by_row(1.0 * obj.has_weight) != 0] if drop0 else residuals


@r_function("effects", package="stats")
def effects(object: LinearFit) -> pd.Series:
    """The response in the basis of the fit's `qr`. The first values belong to the columns."""
    return with_attributes(object.effects, {"assign": object.assign, "class": "coef"})


@r_function("getCall", package="stats")
def getCall(x: AnyFit) -> Source:
    """The call that made a fit."""
    return x.call


@r_function("sumary", package="faraway", effects=Effect.PRINTS | Effect.INVISIBLE)
@generic
def sumary(object: AnyFit) -> Report:
    """Print the coefficients and one or two lines about the fit, as Faraway's books do."""
    object = factorised(object, "object")
    found: Any = object.summary()
    table, rank, df = found.coefficients, object.rank, object.df_residual
    aliased = f"\nCoefficients: ({len(object.names) - rank} not defined because of singularities)\n"
    text = aliased * (rank < len(object.names)) + coefficient_table(
        table.index, table.columns, table, model_digits(None, 2), False
    )
    if isinstance(object, Scored):
        own, null = found.deviance, found.null_deviance
        text += "\n" + f"Dispersion parameter = {found.dispersion:.5f}\n" * bool(
            found.dispersion != 1
        )
        text += f"n = {rank + df} p = {rank}\nDeviance = {own:.5f} Null Deviance = {null:.5f} "
        text += f"(Difference = {null - own:.5f}) \n"
    else:
        text += f"\nn = {rank + df}, p = {rank}, Residual SE = {found.sigma:.5f}, "
        text += f"R-Squared = {found.r_squared:.2f}\n"
    write(text)
    return found


@r_function("model.response", package="stats")
def model_response(data: pd.DataFrame) -> pd.Series:
    """The response of a model frame, if it is one column."""
    name = data.attrs.get("response") if isinstance(data, pd.DataFrame) else None
    if name is None or name not in data:
        raise PolyformulaError("`data` must be a model frame whose response is one column.")
    return data[name].set_axis(labels_of(data.index)).rename(None)
