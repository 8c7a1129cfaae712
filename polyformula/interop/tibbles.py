"""Fits as the tidyverse shows them: the tibbles of broom and moderndive, and modelr's columns."""

import re
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, Numbers
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.correlation import cor
from polyformula.functions.tidyverse.computing import summarise
from polyformula.functions.tidyverse.making import as_tibble_
from polyformula.interop.augment import as_pandas, augment
from polyformula.interop.tidy import glance, tidy
from polyformula.models.panel.design_based import RobustModel
from polyformula.models.protocols.factorised import LeastSquares
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.summary import ModelSummary
from polyformula.reports.report import Report
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name
from polyformula.values.coercion import as_doubles, whole_if_complete
from polyformula.values.kinds import Value
from polyformula.values.labels import rows_from_one

Result = TypeVar("Result", bound=Report)

# The tables and tests whose degrees of freedom are integers in R.
_COUNTED = re.compile(
    r"^Analysis of \w+ Table\n+(Response|Model): |Pearson's|Kruskal|^1-sample|Godfrey|two variances"
)


def _as_in_broom(x: Result, *classes: str) -> Result:
    """Ours take any model. For other kinds than these, broom and broom.mixed have other columns."""
    fit = x.fit if isinstance(x, ModelSummary) else x
    known = {"lm", "aovlist", "nls", *classes}
    if isinstance(fit, Model) and (known.isdisjoint(fit.R_CLASS) or "rlm" in fit.R_CLASS):
        raise PolyformulaError(f"broom's columns for {fit.R_CLASS[0]} are not ported. Use ours.")
    return x


@r_function("broom::tidy", package="broom")
def broom_tidy(x: Report, *arguments: Any, **named: Any) -> pd.DataFrame:
    """`tidy`, as a tibble."""
    x = _as_in_broom(x, "ivreg", "plm", "fixest", "lm_robust")
    if isinstance(x, RobustModel):  # estimatr's own methods give plain frames
        return tidy(x, *arguments, **named)
    frame = as_tibble_(tidy(x, *arguments, **named))
    is_counted = _COUNTED.search(getattr(x, "heading", None) or str(getattr(x, "method", "")))
    ends = ["num.df", "den.df"] * bool(is_counted)
    for name in frame.columns.intersection(["df", "df.residual", "parameter", *ends]):
        values = as_doubles(frame[name].to_numpy(float))
        frame[name] = whole_if_complete(values) if is_counted else values
    return frame


@r_function("broom::glance", package="broom")
def broom_glance(x: Report) -> pd.DataFrame:
    """`glance`, as a tibble."""
    if isinstance(x, RobustModel):
        return glance(x)
    if hasattr(x, "p_value"):
        return broom_tidy(x)
    return as_tibble_(glance(x if hasattr(x, "statistics") else _as_in_broom(x)))


@r_function("broom::augment", package="broom", pairs=False)
def broom_augment(x: Fitted, *arguments: Any, **named: Any) -> pd.DataFrame:
    """`augment`, as a tibble. Row names that do more than count are its first column."""
    frame = augment(_as_in_broom(x, "loess"), *arguments, **named)
    has_names = not frame.index.equals(rows_from_one(len(frame)))
    return as_tibble_(frame, rownames=".rownames" if has_names else None)


@r_function("add_predictions", package="modelr", pairs=False)
def add_predictions(
    data: FrameLike, model: Fitted, var: str = "pred", type: str | None = None
) -> pd.DataFrame:
    """The frame with a column of a model's predictions."""
    settings: dict[str, Any] = {"type": type} if type else {}
    return data.assign(**{var: np.asarray(model.predict(data, **settings))})


@r_function("add_residuals", package="modelr", pairs=False)
def add_residuals(data: FrameLike, model: LeastSquares, var: str = "resid") -> pd.DataFrame:
    """The frame with a column of its response less a model's predictions."""
    return data.assign(**{var: augment(model, newdata=data)[".resid"].to_numpy()})


@r_function("modelr::rmse", package="modelr", pairs=False)
def rmse(model: LeastSquares, data: FrameLike) -> float:
    """The root of the mean squared residual on these rows."""
    return float((augment(model, newdata=data)[".resid"] ** 2).mean() ** 0.5)


@r_function("seq_range", package="modelr")
def seq_range(x: Numbers, n: int) -> Value:
    """`n` evenly spaced numbers from the least to the greatest."""
    return np.linspace(np.nanmin(x), np.nanmax(x), n)


def _finished(frame: pd.DataFrame, digits: int) -> pd.DataFrame:
    rounded = required_function("round").call_from_python
    floats = [name for name in frame.columns if frame[name].dtype == float]
    return as_tibble_(frame.assign(**{x: rounded(frame[x].to_numpy(), digits) for x in floats}))


@r_function("get_regression_table", package="moderndive")
def get_regression_table(
    model: LeastSquares, conf_level: float = 0.95, digits: int = 3
) -> pd.DataFrame:
    """The coefficients with their intervals, rounded. A level is named as in `Species: setosa`."""
    table = tidy(model, True, conf_level).replace({"term": {"(Intercept)": "intercept"}})
    for name in model.xlevels or ():
        table["term"] = table["term"].str.replace(f"^({re.escape(name)})", r"\1: ", regex=True)
    names = ["term", "estimate", "std_error", "statistic", "p_value", "lower_ci", "upper_ci"]
    return _finished(table.set_axis(names, axis=1), digits)


@r_function("get_regression_points", package="moderndive", pairs=False)
def get_regression_points(
    model: LeastSquares, digits: int = 3, *, newdata: FrameLike | None = None, ID: str | None = None
) -> pd.DataFrame:
    """Each row's variables, fitted value and residual, rounded, after a column that names it."""
    names, rows = list(model.model), augment(model, newdata=newdata)
    table = rows[[x for x in (*names, ".fitted", ".resid") if x in rows]]
    table = table.rename(columns={".fitted": f"{names[0]}_hat", ".resid": "residual"})
    if ID and newdata is None:
        rows = as_pandas(model.specification.scope.data, "data")
    labels = rows.loc[table.index, ID].array if ID else np.arange(1, len(table) + 1)
    table.insert(0, ID or "ID", labels)
    return _finished(table, digits)


@r_function("get_regression_summaries", package="moderndive")
def get_regression_summaries(model: LeastSquares, digits: int = 3) -> pd.DataFrame:
    """One row of statistics about a fit. Its `mse` is that of the rounded residuals."""
    names = ["r_squared", "adj_r_squared", "sigma", "statistic", "p_value", "df", "nobs"]
    row = glance(model).rename(columns=lambda x: x.replace(".", "_"))
    row = _finished(row[names].astype(float), digits)
    error = (get_regression_points(model)["residual"] ** 2).mean()
    row.insert(2, "mse", error)
    row.insert(3, "rmse", error**0.5)
    return row


@r_function("get_correlation", package="moderndive", pairs=False)
def get_correlation(
    data: FrameLike, formula: str, na_rm: bool = False, **named: Any
) -> pd.DataFrame:
    """The correlation of the two columns in `"y ~ x"`, within each of the frame's groups."""
    match parse(formula):
        case Call("~", (Name(y), Name(x))):
            named |= {"use": "complete.obs"} if na_rm else {}
            return summarise(data, cor=lambda d: cor(d[y], d[x], **named))
    raise PolyformulaError("The formula must name one column on each side.")
