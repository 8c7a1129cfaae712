"""A table of marginal means or of contrasts, as emmeans prints it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.models.grid import Grid, Points, rows_of
from polyformula.options import current
from polyformula.reports.report import TableReport
from polyformula.text.layout import grid
from polyformula.text.numbers import fixed_rounded, format_numbers, round_decimals, signif, zapsmall
from polyformula.text.strings import padded
from polyformula.values.cells import cells_of
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import Array, Factor, Floats
from polyformula.values.printing import printed
from polyformula.values.to_python import new_frame


@dataclass(frozen=True, repr=False, eq=False)
class MeansTable(TableReport):
    """`table["emmean"]` is a column. What cannot be estimated is NaN, and prints as nonEst."""

    R_CLASS = ("summary_emm", "data.frame")

    grid: Grid
    by: list[str]
    columns: dict[str, Floats]  # the estimates come first
    notes: list[str]
    contrasted: str = ""  # the variables, if the rows are contrasts
    texts: Points = field(default_factory=dict)  # last columns that are not numbers

    @property
    def labels(self) -> dict[str, Any]:
        return {name: x for name, x in self.grid.points.items() if not isinstance(x, Array)}

    def to_frame(self) -> pd.DataFrame:
        names = [name + "_" * (name in self.columns) for name in self.labels]
        values = [*self.labels.values(), *map(np.copy, self.columns.values())]
        return new_frame([*names, *self.columns, *self.texts], [*values, *self.texts.values()])

    def as_data_frame(self, keeps_digits: bool = True) -> pd.DataFrame:
        frame = _MeansFrame(self.to_frame())
        frame.source, frame.keeps_digits = self, keeps_digits
        return frame

    def frame_of_rows(self, places: Any) -> pd.DataFrame:
        """As in R, they still print as this table does, but in one group."""
        columns = {name: column[places] for name, column in self.columns.items()}
        parts: Any = {"grid": self.grid.rows(places), "texts": rows_of(self.texts, places)}
        return replace(self, by=[], columns=columns, **parts).as_data_frame(keeps_digits=False)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        numbers, first = dict(self.columns), next(iter(self.columns))
        if "SE" in numbers and digits is None:
            numbers["SE"] = np.array(signif(numbers["SE"], 3))
            digits = _needed_digits(numbers[first], numbers["SE"])
        cells = {name: _cells(name, x, digits or 7) for name, x in numbers.items()}
        cells[first] = ["nonEst" if x != x else y for x, y in zip(numbers[first], cells[first])]
        columns = [padded([name, *texts]) for name, texts in cells.items()]
        columns += [padded([x, *strings_of(y)], right=False) for x, y in self.texts.items()]
        labels = {name: list(map(str, cells_of(x, digits))) for name, x in self.labels.items()}
        for name, value in reversed(self.labels.items()):
            labels[name] = labels[name] if isinstance(value, Factor) else padded(labels[name])
            if name not in self.by:
                columns.insert(0, padded([name, *labels[name]], isinstance(value, np.ndarray)))
        text, groups = "", self.grid.groups(self.by)
        for group in range(groups.max(initial=0) + 1):
            rows = np.flatnonzero(groups == group)
            if self.by:
                heading = ", ".join(f"{name} = {labels[name][rows[0]]}" for name in self.by)
                text += "\n" * (group > 0) + f"{heading}:\n"
            body = ([column[k + 1] for k in rows] for column in columns)
            text += grid([""] * len(rows), [column[0] for column in columns], body)
        return text + "\n" + "".join(f"{note} \n" for note in self.notes)


class _MeansFrame(pd.DataFrame):
    """R prints the frame as the table. What is made from it is plain."""

    _metadata = ["source", "keeps_digits"]
    source: MeansTable
    keeps_digits: bool

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not (plain := pd.DataFrame(self)).equals(self.source.to_frame()):
            return printed(plain, digits)
        return self.source.render(digits or (current().digits if self.keeps_digits else None))


def _needed_digits(estimates: Floats, errors: Floats) -> int:
    """Enough to tell the ends of every interval apart, and at least three."""
    with np.errstate(all="ignore"):
        ratios = (np.abs(estimates) + 2 * errors) / (4 * errors)
    return int(np.round(1.51 + np.log10(ratios[ratios < 2e8])).max(initial=3))


def _cells(name: str, values: Floats, digits: int) -> list[str]:
    if name == "p.value":
        return ["NA" if p != p else "<0.0001" if p < 1e-4 else f"{p:.4f}" for p in values]
    if name in ("t.ratio", "z.ratio", "F.ratio"):
        return fixed_rounded(values, 3)
    finite = np.isfinite(values)
    values = np.array(round_decimals(values, 2) if name in ("df", "df2") else values, float)
    values[finite] = zapsmall(values[finite], 7)
    return format_numbers(values, digits)
