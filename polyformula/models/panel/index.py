"""A panel's index: who each row is and when, and the functions of a formula that go by it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, FrameLike
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError, departs_from_r, suggestion
from polyformula.models.arguments import Picked
from polyformula.models.panel.effects import crossed_factor
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call, Name, Node, Number
from polyformula.syntax.underline import error_at
from polyformula.text.console import write
from polyformula.values.coercion import strings_of
from polyformula.values.columns import Columns, required_columns
from polyformula.values.kinds import Array, Factor, computed, is_matrix, numbers, object_index, take
from polyformula.values.to_python import to_python

BY_PANEL = ("lag", "lead", "diff", "Between", "Within")


@dataclass(frozen=True, repr=False, eq=False)
class Panel(Report):
    """It prints its dimensions."""

    names: Sequence[str]
    who: Factor
    when: Factor

    def on(self, rows: Any) -> "Panel":
        return Panel(self.names, *(crossed_factor([take(x, rows)]) for x in (self.who, self.when)))

    @property
    def balanced(self) -> bool:
        return len(self.who) == len(self.who.levels) * len(self.when.levels)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(zip(self.names, map(to_python, (self.who, self.when)))))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        counts = np.bincount(self.who.codes)
        kind, span = ("Balanced", "") if self.balanced else ("Unbalanced", f"{counts.min()}-")
        return f"{kind} Panel: n = {len(counts)}, T = {span}{counts.max()}, N = {len(self.who)}\n"

    def earlier(self, steps: float) -> np.ndarray:
        """The row of the same individual so many periods before; -1 where there is none."""
        periods = pd.to_numeric(np.array(self.when.levels, object), "coerce").astype(float)
        times = self.when.codes if np.isnan(periods).any() else periods[self.when.codes]
        own, wanted = (pd.MultiIndex.from_arrays([self.who.codes, times - k]) for k in (0, steps))
        return own.get_indexer(wanted)


def read_panel(table: Columns | None, index: Any) -> Panel:
    """By one or two names, or the number of individuals of a balanced panel."""
    if table is None or len(table.names) < 2 or not table.rows:
        raise PolyformulaError("A panel needs `data`, with columns for who each row is and when.")
    levels = tuple(table.labels.names) if isinstance(table.labels, pd.MultiIndex) else None
    if index is None and levels not in (None, table.names[:2]):
        raise PolyformulaError(
            "The frame's own index is not read as the panel's. Give its .reset_index(), and name "
            "the columns in `index`."
        )
    given = (_labelling(table) or table.names[:2]) if index is None else np.ravel(index).tolist()
    if not given or not all(isinstance(x, str | int | float) and x == x for x in given):
        raise PolyformulaError("`index` must be one or two names, or a number of individuals.")
    rows = table.rows
    if len(given) == 1 and not isinstance(given[0], str):
        if given[0] < 1 or rows % given[0]:
            raise PolyformulaError(
                f"{rows} rows are no balanced panel of {given[0]:g} individuals."
            )
        names, values = ["id"], [np.arange(rows) // (rows // int(given[0])) + 1]
    else:
        for name in (name for name in given if name not in table.names or len(given) > 2):
            hint = suggestion(str(name), table.names)
            if table.labels is not None and name in table.labels.names:
                hint = " It is in the frame's index: give the frame's .reset_index()."
            raise PolyformulaError(f"`index` must name one or two columns, not {name!r}.{hint}")
        names, values = list(given), [cast(Any, table.column(name)) for name in given]
    factors = [crossed_factor([value]) for value in values]
    if len(factors) == 1:
        turns = pd.Series(factors[0].codes).groupby(factors[0].codes).cumcount().to_numpy()
        names, factors = [*names, "time"], [*factors, crossed_factor([turns + 1])]
    who, when = factors
    if min(who.codes.min(), when.codes.min()) < 0:
        raise PolyformulaError(f"The index, {' and '.join(names)}, has missing values.")
    if (repeated := pd.Index(who.codes * len(when.levels) + when.codes).duplicated()).any():
        first = [x.levels[x.codes[repeated.argmax()]] for x in factors]
        pair = " and ".join(map("{} = {}".format, names, first))
        raise PolyformulaError(f"Several rows have {pair}. `index` must tell rows apart.")
    return Panel(names, who, when)


def _labelling(table: Columns) -> Sequence[str]:
    """The two columns that the row labels of `pdata_frame` were made from, if there are such."""
    labels = table.labels
    if labels is None or not (isinstance(labels[0], str) and "-" in labels[0]):
        return ()
    factors = {x: value for x in table.names if isinstance(value := table.column(x), Factor)}
    texts = {name: strings_of(value) for name, value in factors.items()}
    for who, when in permutations(texts, 2):
        if all(f"{a}-{b}" == own for a, b, own in zip(texts[who], texts[when], labels)):
            return who, when
    return ()


@r_function("pdata.frame", package="plm", pairs=False)
def pdata_frame(x: FrameLike, index: Picked = None) -> pd.DataFrame:
    """The frame sorted by `index`, as in `plm`, whose columns become factors and row labels.

    `plm` and `by_panel` find the index again from those labels.
    """
    panel = read_panel(required_columns(x, "x"), index)
    departs_from_r("This is a plain frame, so class(), str() and a column's print are not plm's.")
    frame = x.assign(**{str(name): column.array for name, column in panel.to_frame().items()})
    labels = [f"{a}-{b}" for a, b in zip(strings_of(panel.who), strings_of(panel.when))]
    return frame.set_axis(labels).iloc[np.lexsort((panel.when.codes, panel.who.codes))]


@r_function("pdim", package="plm", pairs=False)
def pdim(x: object, index: Picked = None) -> Panel:
    """The numbers of individuals, periods and rows, of a frame or of a fit from `plm`."""
    own = getattr(x, "panel", None) if isinstance(x, Report) else None
    return own or read_panel(required_columns(x, "x"), index)


@r_function("pvar", package="plm", pairs=False, effects=Effect.PRINTS)
def pvar(x: FrameLike, index: Picked = None) -> None:
    """Print the columns that do not vary over time, and those that do not between individuals."""
    panel = read_panel(required_columns(x, "x"), index)
    if x.isna().any(axis=None):
        raise PolyformulaError("pvar() takes no missing values. Drop those rows or columns.")
    for title, factor in (
        ("time variation:      ", panel.who),
        ("individual variation:", panel.when),
    ):
        if names := " ".join(x.columns[x.groupby(factor.codes).nunique().max() < 2]):
            write(f"no {title} {names} \n")


@r_function("by_panel", package="polyformula")
def by_panel(
    data: FrameLike,
    function: Literal["lag", "lead", "diff", "Between", "Within"],
    x: ArrayLike,
    k: int = 1,
) -> pd.Series:
    """One of plm's functions of a column of a `pdata_frame`, within each individual.

    >>> firms = r.pdata_frame(dataset("Grunfeld", package="plm"))
    >>> r.by_panel(firms, "lag", firms["inv"])[["1-1954", "2-1935", "2-1936"]].tolist()
    [1304.4, nan, 209.9]
    """
    table = required_columns(data, "data")
    if not (index := _labelling(table)):
        raise PolyformulaError(f"Here {function}() needs a frame from pdata_frame().")
    return pd.Series(_by_panel(function, x, np.array([k]), read_panel(table, index)), data.index)


def within_panel(terms: Terms, scope: Scope, panel: Panel) -> Terms:
    """With a last part for the index, which is factors, and with lags and means worked out."""

    def known(name: str, value: Any) -> Name:
        scope.captured[f"({name})"] = value
        return Name(f"({name})")

    def worked_out(node: Node) -> Node:
        if isinstance(node, Name) and node.name in panel.names:
            if scope.data and node.name in scope.data.names:
                return Call("factor", (node,))
            return known(node.name, (panel.who, panel.when)[panel.names.index(node.name)])
        if not isinstance(node, Call):
            return node
        inner = replace(node, arguments=tuple(map(worked_out, node.arguments)))
        if node.function not in BY_PANEL:
            return inner
        is_plain = {*node.keywords} <= {None, "k", "lag"} and node.package in (None, "plm", "stats")
        if not (is_plain and 1 <= len(node.arguments) <= 1 + node.function.islower()):
            raise error_at(node, "In a panel, this takes a variable and any number of periods.")
        x, steps, *_ = (Evaluator(scope).vector(x).value for x in (*inner.arguments, Number(1)))
        return known(deparse(node), _by_panel(node.function, computed(x), numbers(steps), panel))

    whole = terms.with_parts(Call("+", (Name("(who)"), Name("(when)"))))
    index = [worked_out(Name(name)) for name in panel.names]
    variables = (*map(worked_out, whole.variables[:-2]), *index)
    labels = (*whole.variable_labels[:-2], *panel.names)
    return replace(whole, variables=variables, variable_labels=labels)


def _by_panel(function: str, x: Any, steps: np.ndarray, panel: Panel) -> Any:
    if len(x) != len(panel.who) or isinstance(x, Factor) or is_matrix(x):
        raise PolyformulaError(f"In a panel, {function}() takes a number for each row.")
    values = numbers(x)
    if not function.islower():
        codes = panel.who.codes
        means = (np.bincount(codes, values) / np.bincount(codes))[codes]
        return means if function == "Between" else values - means
    sign = -1 if function == "lead" else 1
    shifts = [np.append(values, np.nan)[panel.earlier(sign * k)] for k in steps]
    columns = values - shifts if function == "diff" else np.array(shifts)
    names = object_index([f"{k:g}" for k in steps])
    return columns[0] if len(steps) == 1 else Array(columns.ravel(), columns.T.shape, (None, names))
