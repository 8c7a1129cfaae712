"""broom's `augment`: the data, with what a fit says about each row."""

import math
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.design.evaluation.recipe import Read
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, match_choice
from polyformula.inference.diagnostics.influence import influence_of
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel, Model, required_model
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Floats, numbers
from polyformula.values.labels import checked_labels

_BROOM_NAMES = {"fit": ".fitted", "lwr": ".lower", "upr": ".upper", "se.fit": ".se.fit"}


@r_function("augment")
def augment(
    x: Model,
    data: Any = None,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    *,
    type_predict: str | None = None,
    type_residuals: str | None = None,
) -> pd.DataFrame:
    """The model frame, `data` or `newdata` as a pandas frame, with broom's columns added.

    The fitted rows get `.fitted` and `.resid` and, from `lm`, `aov` and `glm`, `.hat`, `.sigma`,
    `.cooksd` and `.std.resid`. `data` is what the model was fitted to: rows that the fit left out
    are dropped, or padded under `na_exclude`. `newdata` gets `.fitted`, and from `lm` `.resid` if
    it holds the response. `se_fit` adds `.se.fit`; `interval`, "confidence" or "prediction", adds
    `.lower` and `.upper`. For `glm`, `type_predict` is "link" or "response", and `type_residuals`
    "deviance" or "pearson". Row labels stay in the index, where broom makes a `.rownames` column.

    >>> rprint(head(augment(lm("dist ~ speed", data=dataset("cars"))), 2), digits=3)
      dist speed .fitted .resid  .hat .sigma .cooksd .std.resid
    1    2     4   -1.85   3.85 0.115   15.5 0.00459      0.266
    2   10     4   -1.85  11.85 0.115   15.4 0.04351      0.819
    """
    fit = required_model(x, "augment")
    is_glm = isinstance(fit, GeneralizedModel)
    interval = match_choice(interval, ("none", "confidence", "prediction"), "interval")
    settings: dict[str, Any] = {"se_fit": True} if se_fit else {}
    if interval != "none":
        settings |= {"interval": interval, "level": conf_level}
    if is_glm:
        settings["type"] = match_choice(
            type_predict or "link", ("link", "response"), "type_predict"
        )
        kinds = ("deviance", "pearson")
        type_residuals = match_choice(type_residuals or kinds[0], kinds, "type_residuals")
    elif type_predict or type_residuals:
        raise PolyformulaError("`type_predict` and `type_residuals` are for a model from glm().")

    if newdata is None:
        added = _predicted(fit, None, settings) | _diagnostics(fit, type_residuals)
        return _joined(_fitted_rows(fit, data), added)
    rows = as_pandas(newdata, "newdata")
    added = _predicted(fit, rows, settings)
    if isinstance(fit, LinearModel):
        response = new_response(fit, required_columns(rows, "newdata"))
        if response is not None:
            added[".resid"] = response - added[".fitted"]
    return _joined(rows, added)


def _joined(rows: pd.DataFrame, added: dict[str, Floats]) -> pd.DataFrame:
    """As `assign`, which takes longer for each column than a small fit does."""
    if replaced := [name for name in added if name in rows.columns]:
        rows = rows.drop(columns=replaced)
    new = pd.DataFrame(np.array(list(added.values())).T, rows.index, list(added), copy=False)
    joined = pd.concat([rows, new], axis=1)
    joined.index = joined.index.view()  # or naming it would name the data's own
    return joined


def as_pandas(data: Any, argument: str) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    return required_columns(data, argument).frame()


def new_response(fit: LinearModel, table: Columns) -> Floats | None:
    """The formula's left side on other rows; None if they lack what it is made of."""
    recipe, slot = fit.frame.recipe, fit.frame.slots[0]
    if slot is None:
        return None
    steps = [recipe.steps[k] for k in recipe.needed([slot])]
    if any(isinstance(step, Read) and step.name not in table.names for step in steps):
        return None
    return numbers(recipe.replay([slot], table)[0][0]).ravel()


def _predicted(fit: Model, newdata: Any, settings: dict[str, Any]) -> dict[str, Floats]:
    result = fit.predict(newdata, **settings)
    if isinstance(result, pd.Series):
        return {".fitted": result.to_numpy()}
    table = result if isinstance(result, pd.DataFrame) else result.to_frame()
    return {_BROOM_NAMES[str(name)]: column.to_numpy() for name, column in table.items()}


def _diagnostics(fit: Model, residual_type: str | None) -> dict[str, Floats]:
    frame = fit.frame
    columns = {".resid": _padded(frame, fit.residual_array(residual_type or "response"))}
    if not isinstance(fit, DesignModel):
        return columns
    influence = influence_of(fit)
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


def _fitted_rows(fit: Model, data: Any) -> pd.DataFrame:
    """The rows of `data`, or of the model frame, that the fit's results stand for."""
    frame = fit.frame
    places = frame.chosen if frame.pads else frame.positions
    rows = fit.model if data is None else as_pandas(data, "data")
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
