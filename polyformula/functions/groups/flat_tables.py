"""R's ftable: a table of any number of dimensions, laid out flat."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Labelled, ObjectLike, as_object
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import lettered
from polyformula.functions.groups.tables import marginSums, table
from polyformula.reports.report import Report
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import variable_names
from polyformula.text.strings import padded
from polyformula.values.cells import cells_of
from polyformula.values.coercion import text_of
from polyformula.values.indexing import positions_within, subscript
from polyformula.values.kinds import Array, Vector, cells, kind_of
from polyformula.values.labels import labels_of


@dataclass(frozen=True, repr=False, eq=False)
class FlatTable(Report):
    counts: Vector  # row by row, with the last variable of each side changing fastest
    rows: list[pd.Index]
    columns: list[pd.Index]
    R_CLASS = ("ftable",)

    def to_frame(self) -> pd.DataFrame:
        rows, columns = map(pd.MultiIndex.from_product, (self.rows, self.columns))
        return pd.DataFrame(cells(self.counts).reshape(len(rows), -1), rows, columns)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        stubs, heads = _nested_labels(self.rows), _nested_labels(self.columns)
        body, width = padded(list(map(str, cells_of(self.counts, digits)))), len(heads[0])
        above = [""] * len(heads)
        left = [[*above, str(x.name or ""), *stub] for x, stub in zip(self.rows, stubs)]
        left.append([*(str(x.name or "") for x in self.columns), *[""] * (len(stubs[0]) + 1)])
        right = [[*(head[k] for head in heads), "", *body[k::width]] for k in range(width)]
        columns = [padded(x, right=False) for x in left] + list(map(padded, right))
        return "".join(" ".join(line) + "\n" for line in zip(*columns))


def _nested_labels(variables: list[pd.Index]) -> list[list[str]]:
    """For each variable, its label where that changes, and blanks between."""
    sizes, result = list(map(len, variables)), []
    for k, variable in enumerate(variables):
        blanks = [""] * (math.prod(sizes[k + 1 :]) - 1)
        run = [[label.replace("<NA>", "NA"), *blanks] for label in labels_of(variable)]
        result.append([*itertools.chain(*run)] * math.prod(sizes[:k]))
    return result


@r_function("ftable", package="stats", labelled=True)
def ftable(
    *x: Any, data: ObjectLike = None, row_vars: ArrayLike = None, col_vars: ArrayLike = None
) -> FlatTable:
    """A table, or the counts of some factors, with several variables down the side or across.

    By default only the last variable goes across. A formula, as in `ftable("am ~ cyl + vs", d)`,
    has those that go across on its left.
    """
    first = x[0].value if x else None
    if isinstance(first, str) and "~" in first:
        data = as_object(x[1].value, "data") if len(x) == 2 else data
        return _by_formula(first, data)
    if data is not None:
        raise PolyformulaError("ftable() takes `data` only with a formula.")
    parts = [part._replace(value=as_object(part.value, "x")) for part in x]
    is_counted = len(parts) == 1 and len(getattr(parts[0].value, "labels", ())) > 1
    return _flattened(parts[0].value if is_counted else body_of(table)(*parts), row_vars, col_vars)


def _by_formula(formula: str, data: object) -> FlatTable:
    sides: Any = parse(formula)
    if len(sides.arguments) != 2 or any(mark in formula for mark in "(-*:"):
        raise PolyformulaError("The formula of ftable() needs names, joined by +, on both sides.")
    across, down = ([name for name in variable_names(x) if name != "."] for x in sides.arguments)
    if isinstance(data, pd.DataFrame):
        used = subscript(data, text_of(down + across)) if down and across else data
        data = body_of(table)(Labelled(used, ""))
    if not isinstance(data, Array):
        raise PolyformulaError(f"ftable() needs a frame or a table as data, not {kind_of(data)}.")
    return _flattened(data, text_of(down) if down else None, text_of(across) if across else None)


def _flattened(counts: Array, row_vars: Any, col_vars: Any) -> FlatTable:
    labels, everything = lettered(counts), range(len(counts.shape))
    names = [str(x.name or "") for x in labels]
    down, across = (
        None if x is None else positions_within(x, len(names), names, "variable").tolist()
        for x in (row_vars, col_vars)
    )
    if across is None:
        across = [everything[-1]] if down is None else [k for k in everything if k not in down]
    down = [k for k in everything if k not in across] if down is None else down
    if not (down and across and len(counts.data)):
        raise PolyformulaError("ftable() needs a variable for the rows and one for the columns.")
    sums = body_of(marginSums)(counts, np.array(down + across)[::-1] + 1.0)
    return FlatTable(sums.data, [labels[k] for k in down], [labels[k] for k in across])
