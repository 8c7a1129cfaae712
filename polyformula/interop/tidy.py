"""broom's `tidy` and `glance`: results as plain frames, under broom's column names."""

import math
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.assumptions.heteroscedasticity import ScoreTest
from polyformula.inference.assumptions.serial_correlation import LagTests
from polyformula.inference.coefficients.coeftest import CoefficientTests
from polyformula.inference.htest import HypothesisTest
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.table import MeansTable
from polyformula.inference.resampling.bootstrap import Bootstrap
from polyformula.inference.resampling.intervals import BootstrapIntervals, boot_ci
from polyformula.inference.samples.groups import PairwiseTests
from polyformula.inference.variance.model_tables import ModelTables
from polyformula.inference.variance.strata import StratifiedModel, Stratum
from polyformula.inference.variance.tables import ManovaSummary
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.arguments import USUAL_LEVEL, Covariance, Level
from polyformula.models.generalized.negative_binomial import RatioTests
from polyformula.models.likelihood import AIC, BIC
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.fitted import Fitted, Likelihood
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.scored import Scored
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.tails import f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.list_of import ListOf, stacked
from polyformula.reports.report import Report
from polyformula.values.labels import rows_from_one

_COEFFICIENT_COLUMNS = ("estimate", "std.error", "df", "statistic", "p.value")
_AOV_STATISTICS = ("logLik", "AIC", "BIC", "deviance", "nobs", "r.squared")
_ANOVA_NAMES = {
    **dict.fromkeys(["F", "F value", "F-value", "Chisq", "LR Chisq", "approx F"], "statistic"),
    **dict.fromkeys(["Sum Sq", "Sum of Sq"], "sumsq"),
    **dict.fromkeys(["Res.Df", "Resid. Df"], "df.residual"),
    **{name: name.lower() for name in ("Df", "Pillai", "Wilks", "Roy")},
    "Hotelling-Lawley": "hl",
    "num Df": "num.df",
    "den Df": "den.df",
    "#Df": "X.Df",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Res.Sum Sq": "Res.Sum.Sq",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
}
_MEANS_NAMES = {
    **dict.fromkeys(["emmean", "lsmean", "prediction"], "estimate"),
    **dict.fromkeys(["lower.CL", "asymp.LCL"], "conf.low"),
    **dict.fromkeys(["upper.CL", "asymp.UCL"], "conf.high"),
    **dict.fromkeys(["t.ratio", "z.ratio"], "statistic"),
    "SE": "std.error",
}
_MODEL_LINE = re.compile(r"^Model +\d+: (.*(?:\n    .*)*)", re.MULTILINE)


@r_function("tidy", package="broom")
def tidy(
    x: Report,
    conf_int: bool = False,
    conf_level: Level = USUAL_LEVEL,
    exponentiate: bool = False,
    *,
    vcov: Covariance = None,
) -> pd.DataFrame:
    """A fit, a summary, a table or a test, as a frame with broom's columns.

    Parameters
    ----------
    conf_int, conf_level
        For coefficients, add `confint`'s interval.
    exponentiate
        Applies to the estimate and the interval, not to the standard error.
    vcov
        For a fit, other standard errors, such as `"HC3"`: as `summary` takes them.
    """
    if vcov is not None and not isinstance(x, Model):
        raise PolyformulaError("`vcov` is for a fit. Give it to the function that made this.")
    x = x.with_errors(vcov) if isinstance(x, Model) else x
    if isinstance(x, SeveralResponses | StratifiedModel | Stratum):
        x = x.summary()
    if isinstance(x, ListOf) and not isinstance(x, TukeyComparisons):
        parts = {name: tidy(y, conf_int, conf_level, exponentiate) for name, y in x.parts.items()}
        return _frame(_columns_of(stacked(parts, x.kind).reset_index(drop=True)))
    if isinstance(x, MarginalMeans) and not exponentiate:
        return tidy(x.summary(infer=(conf_int, True), level=conf_level))
    if isinstance(x, Bootstrap) and not exponentiate:
        return _frame(_bootstrap_columns(x, conf_level if conf_int else None))
    if (columns := _test_columns(x)) is not None:
        if conf_int or exponentiate or conf_level != 0.95:
            raise PolyformulaError(
                "`conf_int`, `conf_level` and `exponentiate` are for coefficients. A test takes "
                "its level when it is made."
            )
        return _frame(columns)
    if not isinstance(x, Parametric | ModelSummary | CoefficientTests):
        raise PolyformulaError(
            f"tidy() needs a fit with coefficients, a table or a test, not {type(x).__name__}."
        )
    columns = coefficient_columns(x)
    if conf_int:
        fit = x.fit if isinstance(x, ModelSummary) else x
        # A mixed model's own `confint` has its variances too.
        confint = partial(Parametric.confint, fit) if isinstance(fit, Parametric) else fit.confint
        bounds = np.asarray(confint(None, conf_level)).reshape(-1, 2)
        columns |= {"conf.low": bounds[:, 0], "conf.high": bounds[:, 1]}
    if exponentiate:
        for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
            columns[name] = np.exp(columns[name])
    return _frame(columns)


@r_function("glance", package="broom")
def glance(x: Report) -> pd.DataFrame:
    """One row of statistics about a fit, a comparison of fits or a test, with broom's columns."""
    if isinstance(x, HypothesisTest | ScoreTest):
        return x.to_frame()
    if isinstance(x, LinearSummary):
        row = _least_squares(x) | {"df.residual": x.fit.df_residual, "nobs": x.fit.observations}
    elif isinstance(x, Fitted):
        row = fit_statistics(x)
        row = {key: row[key] for key in _AOV_STATISTICS} if _is_aov(x) else row
    elif isinstance(x, AnovaTable) and x.columns.keys() >= {"RSS", "Res.Df"}:
        row = {"deviance": min(x.columns["RSS"]), "df.residual": min(x.columns["Res.Df"])}
    else:
        raise PolyformulaError(
            f"glance() needs a fit, a test or a comparison of lm fits, not {type(x).__name__}."
        )
    return _frame({name: [value] for name, value in row.items()})


def coefficient_columns(x: Parametric | ModelSummary | CoefficientTests) -> dict[str, Any]:
    if hasattr(x, "tidy_columns"):
        return x.tidy_columns()
    tests = ModelSummary(x) if isinstance(x, Parametric) else x
    table = tests.to_frame()
    names = [x for x in _COEFFICIENT_COLUMNS if x != "df" or len(table.columns) == 5]
    if names[2] == "df" and table.columns[2].lower() != "df":
        raise PolyformulaError("tidy() does not know this summary's columns. Give it the fit.")
    return {"term": table.index.tolist(), **dict(zip(names, table.to_numpy().T))}


def fit_statistics(fit: Any) -> dict[str, Any]:
    if hasattr(fit, "statistics"):
        return fit.statistics()
    if isinstance(fit, Scored):
        own = {"null.deviance": fit.null_deviance, "df.null": fit.df_null}
    elif isinstance(fit, Factorised):
        own = _least_squares(LinearSummary(fit))
    else:
        own = {"sigma": math.sqrt(fit.dispersion)}
    if isinstance(fit, Likelihood):
        own |= {"logLik": fit.log_likelihood()[0], "AIC": AIC(fit), "BIC": BIC(fit)}
    last = {"deviance": fit.deviance, "df.residual": fit.df_residual, "nobs": fit.observations}
    return own | last


def _is_aov(x: Any) -> bool:
    """broom goes by R's class, and shows such a fit as its analysis of variance."""
    return "aov" in getattr(x, "R_CLASS", ())


def _test_columns(x: Any) -> dict[str, Any] | None:
    """None if `x` is no table of tests, and no test."""
    if isinstance(x, AnovaTable) or _is_aov(x):
        return _anova_columns(x.summary() if _is_aov(x) else x)
    if isinstance(x, ManovaSummary):
        return _anova_columns(x.table)
    if isinstance(x, MeansTable):
        return _means_columns(x)
    if isinstance(x, ModelTables | RatioTests | BootstrapIntervals):
        return {name: column.to_numpy() for name, column in _columns_of(x.to_frame()).items()}
    if isinstance(x, LagTests):
        tests = {"statistic": x.dw, "p.value": x.p, "autocorrelation": x.r}
        return tests | {"method": "Durbin-Watson Test", "alternative": x.alternative}
    if isinstance(x, TukeyComparisons):
        return _tukey_columns(x.to_frame())
    if isinstance(x, PairwiseTests):
        rows = x.to_frame().iterrows()
        pairs = [(one, other, p) for one, row in rows for other, p in row.dropna().items()]
        return dict(zip(("group1", "group2", "p.value"), zip(*pairs)))
    return _columns_of(x.to_frame()) if isinstance(x, HypothesisTest | ScoreTest) else None


def _columns_of(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(name): column for name, column in table.items()}


def _bootstrap_columns(x: Bootstrap, level: float | None) -> dict[str, Any]:
    columns: dict[str, Any] = {} if x.labels is None else {"term": list(x.labels)}
    columns |= dict(zip(("statistic", "bias", "std.error"), x.to_frame().to_numpy().T))
    if level:
        found = (boot_ci(x, level, "perc", k + 1) for k in range(len(x.originals)))
        columns |= dict(zip(("conf.low", "conf.high"), zip(*(y.percent[0, -2:] for y in found))))
    return columns


def _means_columns(x: MeansTable) -> dict[str, Any]:
    table, names = x.to_frame(), dict(_MEANS_NAMES)
    if any(note.startswith("P value adj") for note in x.notes):
        names["p.value"] = "adj.p.value"
    columns = {names.get(name, name): table[name].to_numpy() for name in table.columns}
    if not x.contrasted:
        return columns
    first = {name: columns[name] for name in x.by} | {"term": x.contrasted}
    return first | {name: columns[name] for name in x.labels} | {"null.value": 0.0} | columns


def _tukey_columns(table: pd.DataFrame) -> dict[str, Any]:
    names = {"diff": "estimate", "lwr": "conf.low", "upr": "conf.high", "p adj": "adj.p.value"}
    labels = {"term": table["term"].tolist(), "contrast": table.index.tolist(), "null.value": 0.0}
    return labels | {new: table[old].to_numpy() for old, new in names.items()}


def _anova_columns(table: AnovaTable) -> dict[str, Any]:
    formulas = [re.sub(r" *\n +", " ", text) for text in _MODEL_LINE.findall(table.heading)]
    columns: dict[str, Any] = {"term": formulas or list(table.row_names)}
    for name, values in table.columns.items():
        columns["p.value" if name.startswith("Pr(") else _ANOVA_NAMES.get(name, name)] = values
    if table.heading.startswith("Levene"):
        test = {name: columns[name][:1] for name in ("statistic", "p.value", "df")}
        return test | {"df.residual": columns["df"][1:]}
    return columns


def _least_squares(summary: LinearSummary) -> dict[str, Any]:
    test = summary.fstatistic
    statistic, df, df_residual = [math.nan] * 3 if test is None else test.tolist()
    return {
        "r.squared": summary.r_squared,
        "adj.r.squared": summary.adj_r_squared,
        "sigma": summary.sigma,
        "statistic": statistic,
        "p.value": float(f_p(statistic, df, df_residual)),
        "df": df,
    }


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(columns)
    return frame.set_axis(rows_from_one(len(frame)))
