"""caret's `confusionMatrix`: how well a logistic model's classes agree with the true ones."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Labelled
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.tables import table
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers, format_pvalues, model_digits, round_decimals
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.coercion import with_levels
from polyformula.values.kinds import (
    is_matrix,
    kind_of,
    numbers,
    with_names,
    without_names,
)
from polyformula.values.labels import labels_of
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python

_OVERALL = "Accuracy Kappa AccuracyLower AccuracyUpper AccuracyNull AccuracyPValue McnemarPValue"


@r_function("confusionMatrix", package="caret")
def confusionMatrix(
    data: ArrayLike, reference: ArrayLike = None, positive: str | None = None
) -> "Confusion":
    """The counts and rates of two predicted classes against the true ones, or of their table.

    As in caret, the `positive` class is the first unless it is given.
    """
    if reference is not None:
        data, reference = without_names(data), without_names(reference)
        are_factors = kind_of(data) == kind_of(reference) == "a factor"
        if not (are_factors and set(data.levels) <= set(reference.levels)):
            raise PolyformulaError("`data` and `reference` must be factors with the same levels.")
        predicted = Labelled(with_levels(data, reference.levels), "Prediction")
        data = body_of(table)(predicted, Labelled(reference, "Reference"))
    sides: Any = data.labels if is_matrix(data) and data.is_table else [pd.Index([])] * 2
    if len(classes := labels_of(sides[0])) != 2 or classes != labels_of(sides[1]):
        raise PolyformulaError("confusionMatrix() needs the same two classes on each side.")
    if positive not in (None, *classes):
        raise PolyformulaError(f"`positive` must be {classes[0]!r} or {classes[1]!r}.")
    return Confusion(data, classes, positive or classes[0])


class Confusion(ListReport):
    R_CLASS = ("confusionMatrix",)
    _COMPONENTS = name_list("positive table overall byClass")

    def __init__(self, counts: Any, classes: list[str], positive: str):
        from scipy import stats

        self.positive, self.table, cells = positive, to_python(counts), numbers(counts)
        hits, false_alarms, misses, rest = cells.ravel()[:: 1 if positive == classes[0] else -1]
        total, wrong = cells.sum(), false_alarms + misses
        chance, commonest = cells.sum(0) @ cells.sum(1) / total**2, cells.sum(0).max() / total
        test = stats.binomtest(int(hits + rest), int(total))
        mcnemar = stats.chi2.sf(max(abs(false_alarms - misses) - 1, 0) ** 2 / wrong, 1)
        overall = [test.statistic, (test.statistic - chance) / (1 - chance), *test.proportion_ci()]
        overall += [commonest, stats.binom.sf(test.k - 1, test.n, commonest), mcnemar]
        sensitivity, specificity = hits / (hits + misses), rest / (rest + false_alarms)
        precision = hits / (hits + false_alarms)
        rates = {
            "Sensitivity": sensitivity,
            "Specificity": specificity,
            "Pos Pred Value": precision,
            "Neg Pred Value": rest / (rest + misses),
            "Precision": precision,
            "Recall": sensitivity,
            "F1": 2 * precision * sensitivity / (precision + sensitivity),
            "Prevalence": (hits + misses) / total,
            "Detection Rate": hits / total,
            "Detection Prevalence": (hits + false_alarms) / total,
            "Balanced Accuracy": (sensitivity + specificity) / 2,
        }
        if not cells.sum(0).all():
            raise PolyformulaError("confusionMatrix() needs true cases of both classes.")
        self.overall = to_python(with_names(np.array(overall), _OVERALL.split()))
        self.byClass = to_python(with_names(undefined_as_nan(np.array([*rates.values()])), rates))

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, rates = model_digits(digits), self.byClass.drop(["Precision", "Recall", "F1"])
        accuracy, kappa, low, high, null = (
            f"{x:.15g}" for x in round_decimals(self.overall.iloc[:5], digits)
        )
        beats_null, mcnemar = format_pvalues(self.overall.iloc[5:], digits)
        blocks = [
            {"Accuracy": accuracy, "95% CI": f"({low}, {high})", "No Information Rate": null}
            | {"P-Value [Acc > NIR]": beats_null},
            {"Kappa": kappa},
            {"Mcnemar's Test P-Value": mcnemar},
            dict(zip(rates.index, format_numbers(rates, digits))),
            {"'Positive' Class": self.positive},
        ]
        rows = [pair for block in blocks for pair in (*block.items(), ("", ""))]
        names = [f"{name} :" * bool(name) for name, _ in rows]
        columns = [[x.rjust(max(map(len, names))) for x in names], [cell for _, cell in rows]]
        lines = grid([""] * len(rows), ["", ""], columns, right=False)
        return f"Confusion Matrix and Statistics\n\n{printed(self.table)}{lines}"
