"""F tests between nonlinear models."""

from collections.abc import Sequence

import numpy as np

from polyformula.errors import PolyformulaError, warn
from polyformula.models.comparison import check_comparable, differences, test_columns
from polyformula.models.model import Model
from polyformula.reports.anova_table import AnovaTable
from polyformula.syntax.deparse import deparse


def compare_nonlinear(fits: Sequence[Model]) -> AnovaTable:
    """As in R, each test takes its variance from the larger model of its own pair."""
    if len(fits) == 1:
        raise PolyformulaError("A nonlinear model has no terms to test. Give anova() two or more.")
    check_comparable(fits)
    df, sums = differences(fits)
    if (df * sums < 0).any():
        warn("A model with more parameters fits worse, so it is not nested, or missed its minimum.")
    larger = [
        fits[0],
        *(min(pair, key=lambda fit: fit.df_residual) for pair in zip(fits, fits[1:])),
    ]
    scales, df_scales = np.array([(fit.dispersion, fit.df_residual) for fit in larger]).T
    tests = [test_columns("F", *row) for row in zip(df, sums, scales, df_scales)]
    columns = {
        "Res.Df": [fit.df_residual for fit in fits],
        "Res.Sum Sq": [fit.deviance for fit in fits],
        "Df": df.tolist(),
        "Sum Sq": sums.tolist(),
        "F value": [float(test["F"]) for test in tests],
        "Pr(>F)": [float(test["Pr(>F)"]) for test in tests],
    }
    width = len(str(len(fits)))
    heading = "Analysis of Variance Table\n\n" + "".join(
        f"Model {k:>{width}}: {deparse(fit.formula.node)}\n" for k, fit in enumerate(fits, 1)
    )
    return AnovaTable(heading, [str(k + 1) for k in range(len(fits))], columns)
