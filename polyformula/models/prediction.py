"""Predictions, their standard errors and their intervals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import flag
from polyformula.calls.caller import Caller
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.extrapolation import warn_if_far
from polyformula.design.frame import row_labels
from polyformula.errors import PolyformulaError, match_choice, refuse_unknown, warn
from polyformula.models.components import Components
from polyformula.models.distributions import critical_value
from polyformula.models.model import DesignModel, Model, places_among
from polyformula.solver.rows import multiply, squared_lengths
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.columns import required_columns
from polyformula.values.from_python import optional_value
from polyformula.values.kinds import Floats, numbers
from polyformula.values.labels import checked_labels
from polyformula.values.printing import printed

_BOUNDS = pd.Index(["fit", "lwr", "upr"], dtype=object)


@dataclass(repr=False, eq=False)
class Prediction(Components):
    """What `predict` returns with `se_fit=True`."""

    _COMPONENTS = ("fit", "se_fit", "df", "residual_scale")

    fit: Any
    se_fit: Any
    df: float | None
    residual_scale: float

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name.replace(".", "_"))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        parts = {name.replace("_", "."): getattr(self, name) for name in self._COMPONENTS}
        return printed({name: x for name, x in parts.items() if x is not None}, digits)

    def to_frame(self) -> pd.DataFrame:
        fit = self.fit if isinstance(self.fit, pd.DataFrame) else self.fit.to_frame("fit")
        return fit.assign(**{"se.fit": np.asarray(self.se_fit)})


class Target:
    """The rows to predict: new data, or else the fit's own."""

    def __init__(self, fit: Model, newdata: Any):
        self.fit = fit
        self.data = None if newdata is None else required_columns(newdata, "newdata")

    def labelled(self, values: Floats, columns: Any = None) -> Any:
        if self.data is None:
            return self.fit.frame.by_row(values, columns)
        labels = row_labels(self.data.labels, len(values))
        if values.ndim == 1:
            return pd.Series(values, labels, copy=False)
        return pd.DataFrame(values, labels, columns, copy=False)


class LinearTarget(Target):
    """Those rows in the fit's design."""

    fit: DesignModel

    def __init__(self, fit: DesignModel, newdata: Any, rankdeficient: str = "warnif"):
        super().__init__(fit, newdata)
        self.design, self.offset, self.missing = fit.design, fit.frame.offset, None
        rankdeficient = match_choice(
            rankdeficient, ("warnif", "simple", "NA", "NAwarn"), "rankdeficient"
        )
        if self.data is None:
            return
        self.design, self.offset, self.missing = fit.blueprint.new_rows(self.data)
        warn_if_far(fit.frame, fit.blueprint, self.data)
        doubtful = self._not_estimable() if fit.rank < self.design.width else None
        if doubtful is not None and doubtful.any():
            if rankdeficient != "NA":
                warn(
                    f"The fit is rank-deficient, and {doubtful.sum()} predictions depend on "
                    'which aliased columns it dropped. rankdeficient="NA" blanks them.'
                )
            if rankdeficient.startswith("NA"):
                self.missing = doubtful if self.missing is None else doubtful | self.missing

    def values(self) -> Floats:
        """The linear predictor."""
        values = multiply(self.design, self.fit.solution.working)
        return self._blanked(values if self.offset is None else values + self.offset)

    def variances(self) -> Floats:
        """Of `values`, if the dispersion were 1."""
        return self._blanked(squared_lengths(self.design, self.fit.solution.factors.whitener))

    def by_term(self, terms: Any, scale: float | None) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """Each term's share, centred on the fit's rows; with a `scale`, its standard error too."""
        fit, labels = self.fit, self.fit.terms.labels
        chosen = places_among(labels, terms, "term")
        design = fit.blueprint.as_written().design(self.design.inputs)
        means = np.zeros(design.width)
        if fit.terms.intercept:
            means = sum(b.dense.sum(axis=1) for b in fit.written_design().blocks(dense=True))  # type: ignore[assignment]
            means /= fit.frame.count
        shares, errors = np.empty((2, design.count, len(chosen)))
        for block in design.blocks(dense=True):
            centred = block.dense - means[:, None]
            for place, term in enumerate(chosen):
                own = fit.blueprint.layout.assign == term + 1
                shares[block.rows, place] = fit.solution.coefficients[own] @ centred[own]
                if scale is not None:
                    spread = fit.solution.factors.root[own].T @ centred[own]
                    errors[block.rows, place] = scale * np.linalg.norm(spread, axis=0)
        names = [labels[term] for term in chosen]
        table = self.labelled(self._blanked(shares), names)
        table.attrs["constant"] = float(means @ fit.solution.coefficients)
        return table, None if scale is None else self.labelled(self._blanked(errors), names)

    def _blanked(self, values: Floats) -> Floats:
        if self.missing is not None:
            values[self.missing] = np.nan
        return values

    def _not_estimable(self) -> Any:
        """The rows that break a dependency which all the fit's rows obey."""
        factors = self.fit.solution.factors
        sizes = np.abs(factors.null.T)
        typical = (sizes @ factors.norms / math.sqrt(self.fit.frame.count))[:, None]
        doubtful = np.empty(self.design.count, bool)
        for block in self.design.blocks(dense=True):
            allowed = 1e-6 * (sizes @ np.abs(block.dense) + typical)
            doubtful[block.rows] = (np.abs(factors.null.T @ block.dense) > allowed).any(axis=0)
        return doubtful


def predict_least_squares(
    fit: DesignModel,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: Any = None,
    pred_var: Any = None,
    weights: Any = None,
    rankdeficient: str = "warnif",
    **unknown: Any,
) -> Any:
    """Predict from a linear model; see `predict`."""
    refuse_unknown(unknown, predict_least_squares, "predict")
    se_fit = flag(se_fit, "se_fit")
    interval = match_choice(interval, ("none", "confidence", "prediction"), "interval")
    with np.errstate(all="ignore"):  # infinite new values give Inf or NaN, as in R
        target = LinearTarget(fit, newdata, rankdeficient)
        if match_choice(type, ("response", "terms"), "type") == "terms":
            if interval != "none":
                raise PolyformulaError('type="terms" has no intervals. Ask for se_fit=True.')
            scale = math.sqrt(fit.dispersion)
            shares, errors = target.by_term(terms, scale if se_fit else None)
            return Prediction(shares, errors, fit.df_residual, scale) if se_fit else shares
        if terms is not None:
            raise PolyformulaError('`terms` needs type="terms".')
        values = fit.fitted_array if newdata is None else target.values()
        if interval == "none" and not se_fit:
            return target.labelled(values)
        return with_uncertainty(
            target, values, target.variances(), se_fit, interval, level, pred_var, weights
        )


def with_uncertainty(
    target: Target,
    values: Floats,
    variances: Floats,
    se_fit: bool,
    interval: str,
    level: float,
    pred_var: Any = None,
    weights: Any = None,
) -> Any:
    """Predictions with t intervals or standard errors, from `variances` at dispersion 1."""
    fit = target.fit
    variances *= fit.dispersion
    if interval == "none":
        result = target.labelled(values)
    else:
        total = variances
        if interval == "prediction":
            total = total + _new_variance(target, len(values), pred_var, weights)
        half = np.sqrt(total) * critical_value(level, fit.df_residual)
        bounds = np.empty((3, len(values)))
        bounds[0] = values
        np.subtract(values, half, out=bounds[1])
        np.add(values, half, out=bounds[2])
        if not fit.df_residual:
            bounds[1:] = NOT_A_NUMBER
        result = target.labelled(bounds.T, _BOUNDS.view())
    if not se_fit:
        return result
    errors = target.labelled(np.sqrt(variances))
    return Prediction(result, errors, fit.df_residual, math.sqrt(fit.dispersion))


def _new_variance(target: Target, count: int, pred_var: Any, weights: Any) -> Any:
    """The variance of a future response about its mean."""
    fit = target.fit
    if target.data is None:
        warn("Prediction intervals on the fitted rows are for future responses at those rows.")
    if pred_var is not None:
        return _by_row(pred_var, "pred_var", target, count)
    if weights is not None:
        weights = _by_row(weights, "weights", target, count)
    elif fit.frame.weights is not None and target.data is None:
        weights = fit.frame.weights
        warn("These intervals take the variance to be inversely proportional to the weights.")
    elif fit.frame.weights is not None:
        warn("The fit is weighted, and these intervals are for weight 1. Give `weights=`.")
    with np.errstate(divide="ignore"):
        return fit.dispersion / (1.0 if weights is None else weights)


def _by_row(given: Any, name: str, target: Target, count: int) -> Floats:
    if isinstance(given, str):
        node = parse(given)
        if isinstance(node, Call) and node.function == "~":
            node = node.arguments[-1]
        table = target.data or target.fit.specification.scope.data
        given = Evaluator(Scope(table, Caller())).vector(node).value
    checked_labels(given, name, (target.data or target.fit.frame).labels)
    values = numbers(optional_value(given, name)).ravel()  # type: ignore[arg-type]
    if len(values) not in (1, count) or (values < 0).any():
        raise PolyformulaError(f"`{name}` needs one number or {count}, and none below zero.")
    return values
