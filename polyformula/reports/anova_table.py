"""R's "anova" table: what anova, Anova, drop1, add1 and step print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.reports.report import TableReport
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import model_digits
from polyformula.values.kinds import object_index
from polyformula.values.labels import labels_of
from polyformula.values.to_python import new_frame


@dataclass(frozen=True, repr=False, eq=False)
class AnovaTable(TableReport):
    """A table of tests under a heading."""

    R_CLASS = ("anova", "data.frame")

    heading: str
    row_names: Sequence[str]
    columns: dict[str, Any]

    def to_frame(self) -> pd.DataFrame:
        """The table's numbers, with NaN where the print is blank."""
        columns = map(np.array, self.columns.values())
        return new_frame(self.columns, columns, object_index(self.row_names))

    def components(self) -> list[str]:
        return list(self.columns)

    def component(self, name: str) -> Any:
        return np.array(self.columns[name])

    def with_values(self, table: pd.DataFrame) -> "AnovaTable":
        columns = {str(name): table[name].to_numpy() for name in table}
        return replace(self, row_names=labels_of(table.index), columns=columns)

    @staticmethod
    def of(heading: str, table: pd.DataFrame) -> "AnovaTable":
        return AnovaTable(heading, labels_of(table.index), {str(x): table[x] for x in table})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        # R tells the kinds of column apart by their names.
        names = list(self.columns)
        has_p = names[-1].startswith(("Pr(", "P("))
        statistics = [place for place, name in enumerate(names) if _is_statistic(name)]
        sums = [
            place
            for place, name in enumerate(names[:-1] if has_p else names)
            if place not in statistics and not name.endswith("Df")
        ]
        return self.heading + coefficient_table(
            self.row_names,
            names,
            np.array(list(self.columns.values()), dtype=float).T,
            model_digits(digits, 2),
            signif_stars,
            estimate_columns=(),
            statistic_columns=statistics,
            zap_columns=sums,
            has_p=has_p,
            missing="",
        )


def _is_statistic(name: str) -> bool:
    return name in ("F", "Cp", "Chisq", "Test stat") or name[1:7] == " value"
