"""broom's columns for anova tables and tests."""

import re
from typing import Any

import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.inference.assumptions.heteroscedasticity import ScoreTest
from polyformula.inference.htest import HypothesisTest
from polyformula.inference.samples.groups import PairwiseTests
from polyformula.inference.variance.aov import VarianceModel
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.reports.anova_table import AnovaTable

_BROOM_NAMES = {
    **dict.fromkeys(["F", "F value", "Chisq", "LR Chisq"], "statistic"),
    **dict.fromkeys(["Sum Sq", "Sum of Sq"], "sumsq"),
    **dict.fromkeys(["Res.Df", "Resid. Df"], "df.residual"),
    "Df": "df",
    "#Df": "X.Df",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Res.Sum Sq": "Res.Sum.Sq",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
}
_MODEL_LINE = re.compile(r"^Model +\d+: (.*(?:\n    .*)*)", re.MULTILINE)


def tidy_test(x: Any) -> dict[str, Any] | None:
    """The columns; None if `x` is no such table or test."""
    if isinstance(x, AnovaTable):
        return _anova_columns(x)
    if isinstance(x, VarianceModel):
        return _anova_columns(x.summary())
    if isinstance(x, TukeyComparisons):
        return _tukey_columns(x.to_frame())
    if isinstance(x, PairwiseTests):
        rows = x.to_frame().iterrows()
        pairs = [(one, other, p) for one, row in rows for other, p in row.dropna().items()]
        return dict(zip(("group1", "group2", "p.value"), zip(*pairs)))
    if isinstance(x, HypothesisTest | ScoreTest):
        return {name: [value] for name, value in glance_test(x).items()}
    return None


def glance_test(x: Any) -> dict[str, Any]:
    if isinstance(x, HypothesisTest | ScoreTest):
        return {str(name): column.item() for name, column in x.to_frame().items()}
    if isinstance(x, AnovaTable):
        columns = _anova_columns(x)
        if "rss" in columns and "df.residual" in columns:
            return {"deviance": min(columns["rss"]), "df.residual": min(columns["df.residual"])}
    raise PolyformulaError(
        f"glance() needs a fit, a test or a comparison of linear models, not {type(x).__name__}."
    )


def _tukey_columns(table: pd.DataFrame) -> dict[str, Any]:
    names = {"diff": "estimate", "lwr": "conf.low", "upr": "conf.high", "p adj": "adj.p.value"}
    labels = {"term": table["term"].tolist(), "contrast": table.index.tolist(), "null.value": 0.0}
    return labels | {new: table[old].to_numpy() for old, new in names.items()}


def _anova_columns(table: AnovaTable) -> dict[str, Any]:
    formulas = [re.sub(r" *\n +", " ", text) for text in _MODEL_LINE.findall(table.heading)]
    columns: dict[str, Any] = {"term": formulas or list(table.row_names)}
    for name, values in table.columns.items():
        columns["p.value" if name.startswith("Pr(") else _BROOM_NAMES.get(name, name)] = values
    if table.heading.startswith("Levene"):
        test = {name: columns[name][:1] for name in ("statistic", "p.value", "df")}
        return test | {"df.residual": columns["df"][1:]}
    return columns
