"""Other packages' names for the parts of a fit."""

from typing import Any

import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.inference.diagnostics.influence import rstandard, rstudent
from polyformula.models.protocols.factorised import FactorisedFit, LinearFit
from polyformula.models.protocols.model import AnyFit
from polyformula.models.protocols.scored import Scored
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.text.coefficients import coefficient_table
from polyformula.text.console import write
from polyformula.text.numbers import model_digits


@r_function("stdres", package="MASS")
def stdres(object: LinearFit) -> pd.Series:
    """The standardised residuals, as from `rstandard`."""
    return rstandard(object)


@r_function("studres", package="MASS")
def studres(object: LinearFit) -> pd.Series:
    """The studentised residuals, as from `rstudent`."""
    return rstudent(object)


@r_function("weighted.residuals", package="stats")
def weighted_residuals(obj: FactorisedFit, drop0: bool = True) -> pd.Series:
    """The deviance residuals; with `drop0`, only of the rows that have weight."""
    residuals = obj.frame.by_row(obj.residual_array("deviance"))
    return residuals[obj.frame.by_row(1.0 * obj.has_weight) != 0] if drop0 else residuals


@r_function("getCall", package="stats")
def getCall(x: AnyFit) -> Source:
    """The call that made a fit."""
    return x.call


@r_function("sumary", package="faraway", effects=Effect.PRINTS | Effect.INVISIBLE)
def sumary(object: FactorisedFit) -> Report:
    """Print the coefficients and one or two lines about the fit, as Faraway's books do."""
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
