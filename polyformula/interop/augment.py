"""broom's `augment`: the data, with what a fit says about each row."""

import math
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.design.evaluation.recipe import Read
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError
from polyformula.inference.diagnostics.influence import Influence
from polyformula.models.arguments import Covariance, Data, Interval, Level
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.fitted import Fitted, FitWithValues
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.scored import Scored
from polyformula.values.coercion import is_integer
from polyformula.values.columns import Columns, required_columns
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import Floats, numbers
from polyformula.values.labels import checked_labels

_BROOM_NAMES = {"fit": ".fitted", "lwr": ".lower", "upr": ".upper", "se.fit": ".se.fit"}


@r_function("augment", package="broom", pairs=False)
def augment(
    x: FitWithValues,
    data: Data = None,
    newdata: Data = None,
    se_fit: bool = False,
    interval: Interval = "none",
    conf_level: Level = 0.95,
    *,
    type_predict: Literal["link", "response"] | None = None,
    type_residuals: Literal["deviance", "pearson"] | None = None,
    vcov: Covariance = None,
) -> pd.DataFrame:
    """The model frame, `data` or `newdata` as a pandas frame, with broom's columns added.

    The fitted rows get `.fitted` and `.resid` and, from `lm`, `aov` and `glm`, `.hat`, `.sigma`,
    `.cooksd` and `.std.resid`. Row labels stay in the index.

    Parameters
    ----------
    data
        What was fitted. Rows that the fit left out are dropped, or padded under `na_exclude`.
    newdata
        Other rows. They get `.fitted`, and from `lm` `.resid` if they hold the response.
    se_fit, interval
        Add `.se.fit`, and `.lower` and `.upper`.
    type_predict, type_residuals
        For a `glm`.
    vcov
        Other standard errors for `se_fit` and `interval`, as `predict` takes them.
    """
    fit = x.with_errors(vcov)
    settings: dict[str, Any] = {"se_fit": True} if se_fit else {}
    if interval != "none":
        settings["interval"] = interval
        settings |= {} if isinstance(fit, Scored) else {"level": conf_level}
    if isinstance(fit, Scored):
        settings["type"], type_residuals = type_predict or "link", type_residuals or "deviance"
    elif type_predict or type_residuals:
        raise PolyformulaError("`type_predict` and `type_residuals` are for a model from glm().")

    if newdata is None:
        added = _predicted(fit, None, settings) | _diagnostics(fit, type_residuals)
        return _joined(_fitted_rows(fit, data), added)
    rows = as_pandas(newdata, "newdata")
    added = _predicted(fit, rows, settings)
    if isinstance(fit, LinearPredictor) and not isinstance(fit, Scored):
        response = new_response(fit, required_columns(rows, "newdata"))
        if response is not None:
            added[".resid"] = response - added[".fitted"]
    return _joined(rows, added)


def _joined(rows: pd.DataFrame, added: dict[str, Floats]) -> pd.DataFrame:
    joined = rows.assign(**added)
    joined.index = joined.index.view()  # or naming it would name the data's own
    return joined


def as_pandas(data: object, argument: str) -> pd.DataFrame:
    return data if isinstance(data, pd.DataFrame) else required_columns(data, argument).frame()


def new_response(fit: Model, table: Columns) -> Floats | None:
    """The formula's left side on other rows; None if they lack what it is made of."""
    recipe, slot = fit.frame.recipe, fit.frame.slots[0]
    if slot is None:
        return None
    steps = recipe.needed([slot]).values()
    if any(isinstance(step, Read) and step.name not in table.names for step in steps):
        return None
    return numbers(recipe.replay([slot], table)[0][0]).ravel()


def _predicted(fit: Fitted, newdata: Any, settings: dict[str, Any]) -> dict[str, Floats]:
    result = fit.predict(*[newdata] * (newdata is not None), **settings)
    if not (settings or isinstance(result, pd.Series)):  # R's own shape, as pcr's array
        return {".fitted": NewData(fit, newdata).estimates(False).values}
    if isinstance(result, pd.Series):
        return {".fitted": result.to_numpy()}
    table = result if isinstance(result, pd.DataFrame) else result.to_frame()
    return {_BROOM_NAMES[str(name)]: column.to_numpy() for name, column in table.items()}


def _diagnostics(fit: Fitted, residual_type: str | None) -> dict[str, Floats]:
    frame = fit.frame
    columns = {".resid": _padded(frame, fit.residual_array(residual_type or "response"))}
    if not isinstance(fit, Factorised):
        return columns
    influence = Influence(fit)
    # Leaving out a row that has no weight, or that was excluded, changes nothing.
    idle = np.isnan(influence.hat)
    sigma = math.sqrt(fit.deviance / fit.df_residual) if fit.df_residual else math.nan
    is_pearson = residual_type == "pearson"
    standardized = influence.standardized_pearson if is_pearson else influence.standardized
    return columns | {
        ".hat": _padded(frame, np.where(idle, 0.0, influence.hat), 0.0),
        ".sigma": _padded(frame, np.where(idle, sigma, influence.sigma), sigma),
        ".cooksd": _padded(frame, np.where(idle, 0.0, influence.cooks)),
        ".std.resid": _padded(frame, np.where(idle, np.nan, standardized)),
    }


def _padded(frame: ModelFrame, values: Floats, filler: float = math.nan) -> Floats:
    if not frame.pads:
        return values
    padded = np.full(len(frame.complete), filler)
    padded[frame.complete] = values
    return padded


def _model_frame(fit: Model) -> pd.DataFrame:
    """A fit holds integers as floats, and a tibble shows which were which."""
    rows, source = fit.model, fit.data
    if source is None:
        return rows
    shared = source[[x for x in rows.columns if x in source and rows[x].dtype == float]]
    return rows.astype({k: int for k, x in zip(shared, columns_of(shared)) if is_integer(x)})


def _fitted_rows(fit: Model, data: Any) -> pd.DataFrame:
    """The rows of `data`, or of the model frame, that the fit's results stand for."""
    frame = fit.frame
    places = frame.chosen if frame.pads else frame.positions
    rows = _model_frame(fit) if data is None else as_pandas(data, "data")
    if data is not None and len(rows) == frame.source_count:
        fit.specification.check_rows(rows)
    if data is None or (len(rows) == frame.count and rows.index.equals(frame.labels)):
        if not frame.pads:
            return rows
        spread = rows.set_axis(np.flatnonzero(frame.complete)).reindex(range(len(frame.complete)))
        return spread.set_axis(frame.labels_at(places))
    if len(rows) != frame.source_count:
        raise PolyformulaError(
            f"`data` has {len(rows)} rows, but the model was given {frame.source_count}. For other "
            "rows, use `newdata`."
        )
    checked_labels(rows, "data", frame.source_labels)
    return rows if places is None else rows.take(places)
