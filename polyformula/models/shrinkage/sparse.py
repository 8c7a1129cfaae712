"""Coefficients that are mostly zero, printed as R's Matrix package prints them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.reports.report import TableReport
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers


@dataclass(frozen=True, repr=False, eq=False)
class SparseMatrix(TableReport):
    """`.to_frame()` gives the numbers, and `["s0"]` a column."""

    R_CLASS = ("dgCMatrix",)

    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.table, dtype)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        height, width = self.table.shape
        columns = []
        for values in self.table.to_numpy().T:
            cells = format_numbers(values, digits)
            size = len(cells[0])
            point = cells[0].find(".") if "." in cells[0] else size
            dot = ".".rjust(point).ljust(size) if values.any() else "."
            columns.append([cell if x else dot for x, cell in zip(values, cells)])
        names = self.table.columns if width < 10 else [""] * width
        heading = f'{height} x {width} sparse Matrix of class "dgCMatrix"\n'
        return heading + grid(self.table.index, names, columns)
