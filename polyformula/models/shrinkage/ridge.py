"""MASS's `lm.ridge`, and its `select`."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import ByName, ByRow, Data, NaAction
from polyformula.models.families.outcomes import numeric_response
from polyformula.models.shrinkage.inputs import Predictors
from polyformula.models.specification import read_call
from polyformula.reports.report import ListReport, name_list
from polyformula.solver.rows import Floats
from polyformula.text.console import write
from polyformula.text.numbers import format_number, format_numbers
from polyformula.values.kinds import matrix_of, with_names
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python


@r_function("lm.ridge", package="MASS", pairs=False, in_data=("subset",))
def lm_ridge(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    lambda_: Numbers = (0.0,),
    *,
    env: ByName = None,
) -> "Ridge":
    """Ridge regression on the scaled predictors, for each penalty in `lambda_`.

    `coef(fit)` is on the data's own scale, and `fit.coef` on that of the scaled predictors.

    >>> from polyformula import r
    >>> r.lm_ridge("mpg ~ wt + hp", dataset("mtcars"), lambda_=[0, 2]).GCV.round(3).tolist()
    [0.217, 0.216]
    """
    given = read_call(
        "lm.ridge", Caller(), formula, env, data=data, subset=subset, na_action=na_action
    )
    frame = given.frame(given.terms())
    if not frame.terms.intercept:
        raise PolyformulaError("lm.ridge() needs a formula with an intercept.")
    return Ridge(Predictors(given, frame), numeric_response(frame), np.array(lambda_))


class Ridge(ListReport):
    R_CLASS = ("ridgelm",)
    _COMPONENTS = name_list("coef scales Inter lambda_ ym xm GCV kHKB kLW")
    Inter = 1

    def __init__(self, predictors: Predictors, y: Floats, penalties: Floats):
        x, names, self.lambda_, self.ym = predictors.matrix, predictors.names, penalties, y.mean()
        (rows, columns), centres, scales = x.shape, x.mean(axis=0), x.std(axis=0)
        if not scales.all():
            raise PolyformulaError(f"{names[scales.argmin()]} is constant, so cannot be scaled.")
        left, sizes, right = np.linalg.svd((x - centres) / scales, full_matrices=False)
        effects = (y - self.ym) @ left
        rss = np.square(y - self.ym - left @ effects).sum()
        shares = sizes**2 / (sizes**2 + penalties[:, None])  # of each effect that is kept
        slopes, labels = shares * effects / sizes @ right, format_numbers(penalties)
        squares = rss + np.square((1 - shares) * effects).sum(axis=1)
        # The penalties of Hoerl, Kennard and Baldwin, and of Lawless and Wang.
        noise = (columns - 2) * rss / (rows - columns - 1)
        self.kHKB = noise / np.square(effects / sizes).sum()
        self.kLW = noise * rows / np.square(effects).sum()
        self.GCV = to_python(with_names(squares / (rows - shares.sum(axis=1)) ** 2, labels))
        self.xm, self.scales = (to_python(with_names(each, names)) for each in (centres, scales))
        table = np.column_stack([self.ym - slopes @ (centres / scales), slopes / scales])
        self.coef, self._table = to_python(matrix_of(slopes.T, labels, names)), table
        if len(penalties) == 1:
            self.coef = to_python(with_names(slopes[0], names))

    def to_frame(self) -> pd.DataFrame:
        return to_python(matrix_of(self._table, ["", *self.xm.index], self.GCV.index))

    def coef_method(self) -> Any:
        table = self.to_frame()
        return table if len(table) > 1 else to_python(with_names(self._table[0], table.columns))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.coef_method(), digits)


@r_function("MASS::select", package="MASS", effects=Effect.PRINTS | Effect.INVISIBLE)
def select(obj: Ridge) -> None:
    """Print three choices of the penalty for a fit from `lm_ridge`."""
    if not isinstance(obj, Ridge):
        raise PolyformulaError("This is MASS's select(). For dplyr's, write dplyr::select().")
    write(
        f"modified HKB estimator is {format_number(obj.kHKB)} \n"
        f"modified L-W estimator is {format_number(obj.kLW)} \n"
        f"smallest value of GCV  at {format_number(obj.lambda_[obj.GCV.argmin()])} \n"
    )
