"""Predictions of any model, their standard errors and their intervals."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.frame import ModelFrame, row_labels
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.arguments import ByRow
from polyformula.models.specification import Specification
from polyformula.models.tails import critical_value
from polyformula.reports.report import ListReport, name_list
from polyformula.solver.rows import Floats
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.columns import Columns, required_columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import numbers, object_index
from polyformula.values.labels import checked_labels
from polyformula.values.storage import series_around
from polyformula.values.to_python import matrix_frame


class Estimates(NamedTuple):
    """Of some rows, on the scale of the link. The arrays are the receiver's to change."""

    values: Floats
    variances: Floats | None = None  # in units of the fit's `error_scale`
    undetermined: Any = None  # a mask of the rows that depend on which aliased columns were dropped


class Predicting(Protocol):
    """What predictions ask of a model. `Fitted` has it all."""

    frame: ModelFrame
    specification: Specification

    @property
    def dispersion(self) -> float: ...
    @property
    def error_scale(self) -> float: ...
    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates: ...
    def df_at(self, table: Columns | None) -> float | Floats: ...
    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series: ...


@dataclass(repr=False, eq=False)
class Prediction(ListReport):
    """What `predict` returns with `se_fit=True`."""

    _COMPONENTS = name_list("fit se_fit df? residual_scale")

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: float | Floats | None
    residual_scale: float
    names_errors: bool = True  # R does not for an unweighted lm's own rows

    def __getitem__(self, name: str) -> Any:
        return super().component(name)

    def component(self, name: str) -> Any:
        is_bare = name == "se.fit" and not (self.names_errors and self.se_fit.shape != (1,))
        return np.asarray(self.se_fit) if is_bare else self[name]

    def to_frame(self) -> pd.DataFrame:
        fit = self.fit if isinstance(self.fit, pd.DataFrame) else self.fit.to_frame("fit")
        return pd.concat([fit, pd.DataFrame(self.se_fit)], axis=1).set_axis(
            [*fit, *(f"se.{name}" for name in getattr(self.se_fit, "columns", ["fit"]))], axis=1
        )


class NewData:
    """The rows to predict: new ones, or else the fit's own."""

    def __init__(self, fit: Predicting, newdata: Any, rankdeficient: str | None = None):
        self.fit, self.rankdeficient = fit, rankdeficient
        self.table = None if newdata is None else required_columns(newdata, "newdata")
        if newdata is not None:
            fit.specification.note_stale(reads_data=False)

    def estimates(self, with_variances: bool) -> Estimates:
        """The model's, with a word about any that it does not determine."""
        values, variances, undetermined = found = self.fit.estimate(self.table, with_variances)
        if undetermined is not None and undetermined.any():
            way, count = self.rankdeficient or "NAwarn", undetermined.sum()
            if way.startswith("NA"):
                values[undetermined] = np.nan
            if way == "NAwarn":
                warn(
                    f"The fit is rank-deficient and cannot estimate {count} of the predictions, so "
                    'they are NaN. rankdeficient="warnif" gives R\'s numbers, which depend on the '
                    "order of the terms and levels."
                )
            elif way != "NA":
                warn(
                    f"The fit is rank-deficient, and {count} predictions depend on which aliased "
                    "columns it dropped."
                )
            if self.rankdeficient is None:
                departs_from_r("What the fit cannot estimate is NA, where R gives a number.")
        if variances is not None:
            variances[np.isnan(values)] = np.nan
        return found

    def labelled(self, values: Floats, columns: Any = None) -> Any:
        """A Series, or R's matrix. For new rows, it takes the array over."""
        if self.table is None:
            own = self.fit.frame.by_row(values, None if columns is None else object_index(columns))
            if columns is not None:
                own.attrs["class"] = "matrix"
            return own
        labels = row_labels(self.table.labels, len(values))
        if columns is None:
            return series_around(values, labels)
        return matrix_frame(values.T, labels, object_index(columns))

    def predicted(
        self, se_fit: bool, interval: str, level: float, pred_var: ByRow, weights: ByRow
    ) -> Any:
        """The values, with t intervals or standard errors if those are wanted."""
        fit = self.fit
        values, variances, _ = self.estimates(se_fit or interval != "none")
        if variances is None:
            return fit.as_named_in_r(self.labelled(values), self.table is None)
        variances *= fit.error_scale
        df = fit.df_at(self.table)
        if interval == "none":
            result = self.labelled(values)
        else:
            total = variances
            if interval == "prediction":
                total = total + self._future_variance(len(values), pred_var, weights)
            half = np.sqrt(total)
            half *= critical_value(level, df)
            bounds = np.tile(values, (3, 1))
            bounds[1] -= half
            bounds[2] += half
            if not np.any(df):
                bounds[1:] = NOT_A_NUMBER
            result = self.labelled(bounds.T, ("fit", "lwr", "upr"))
        if not se_fit:
            return result
        errors = self.labelled(np.sqrt(variances))
        is_named = self.table is not None or fit.frame.weights is not None
        return Prediction(result, errors, df, math.sqrt(fit.dispersion), is_named)

    def _future_variance(self, count: int, pred_var: ByRow, weights: ByRow) -> float | Floats:
        """Of a future response about its mean."""
        own = self.fit.frame.weights
        if self.table is None:
            warn("Prediction intervals on the fitted rows are for future responses at those rows.")
        if pred_var is not None:
            return self._numbers(pred_var, "pred_var", count)
        if weights is not None:
            weights = self._numbers(weights, "weights", count)
        elif own is not None and self.table is None:
            weights = own
            warn("These intervals take the variance to be inversely proportional to the weights.")
        elif own is not None:
            warn("The fit is weighted, and these intervals are for weight 1. Give `weights=`.")
        return self.fit.dispersion / (1.0 if weights is None else weights)

    def _numbers(self, given: object, name: str, count: int) -> Floats:
        if isinstance(given, str):
            node = parse(given)
            if isinstance(node, Call) and node.function == "~":
                node = node.arguments[-1]
            table = self.table or self.fit.specification.scope.data
            given = Evaluator(Scope(table, Caller())).vector(node).value
        checked_labels(given, name, (self.table or self.fit.frame).labels)
        values = numbers(value_of(given, name)).ravel()
        if len(values) not in (1, count) or (values < 0).any():
            raise PolyformulaError(f"`{name}` needs one number or {count}, and none below zero.")
        return values
