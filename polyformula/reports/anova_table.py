"""R's "anova" table: what anova, Anova, drop1, add1 and step print."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, suggestion
from polyformula.options import current
from polyformula.reports.report import Report
from polyformula.text.coefficients import coefficient_table


@dataclass(frozen=True, repr=False, eq=False)
class AnovaTable(Report):
    """A table of tests under a heading. `table["Pr(>F)"]` gives a column as a Series."""

    heading: str
    row_names: Sequence[str]
    columns: dict[str, Sequence[float]]

    def __getitem__(self, name: str) -> pd.Series:
        if name not in self.columns:
            raise PolyformulaError(
                f"The table has no column {name!r}.{suggestion(str(name), self.columns)} "
                f"Its columns are {', '.join(map(repr, self.columns))}."
            )
        return pd.Series(np.array(self.columns[name]), index=list(self.row_names), name=name)

    def components(self) -> Iterable[str]:
        return self.columns

    def component(self, name: str) -> Any:
        return np.array(self.columns[name])

    def as_value(self) -> pd.DataFrame:
        return self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        """The table's numbers, with NaN where the print is blank."""
        columns = {name: np.array(values) for name, values in self.columns.items()}
        return pd.DataFrame(columns, index=list(self.row_names))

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
            max(3, current().digits - 2) if digits is None else digits,
            signif_stars,
            estimate_columns=(),
            statistic_columns=statistics,
            zap_columns=sums,
            has_p=has_p,
            missing="",
        )


def _is_statistic(name: str) -> bool:
    return name in ("F", "Cp", "Chisq") or name[1:7] == " value"
