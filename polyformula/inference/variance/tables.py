"""What `aov` and `manova` print for a fit or a stratum: its sums of squares, and its summary."""

import itertools
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import RFunction
from polyformula.errors import PolyformulaError, suggestion
from polyformula.models.arguments import ByName, number_array
from polyformula.models.decomposition import Decomposition, numbered
from polyformula.models.linear.anova import f_columns
from polyformula.models.multivariate.joint_tests import Statistic, eigenvalues, sequential_tests
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.list_of import ListOf
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, model_digits, zapsmall
from polyformula.text.strings import padded
from polyformula.values.kinds import Integers, List, matrix_of
from polyformula.values.to_python import to_python


def sums_text(parts: Decomposition, digits: int | None) -> str:
    """The print of a fit, below its call."""
    lines, df, errors = parts.lines(), parts.df_residual, parts.unexplained.diagonal()
    sums = [np.square(parts.effects[rows]).sum(axis=0) for rows in lines.values()]
    labels, counts = list(lines), list(map(len, lines.values()))
    if df:
        labels, counts, sums = [*labels, "Residuals"], [*counts, df], [*sums, errors]
    rows = numbered(parts.responses, "resp ") or ["Sum of Squares"]
    flat = zapsmall(np.ravel(sums), digits or current().digits) if lines else np.ravel(sums)
    cells = [format_numbers(row, digits) for row in np.reshape(flat, (-1, len(rows))).T]
    columns = zip(*cells, format_numbers(counts))
    text = "\nTerms:\n" + grid([*rows, "Deg. of Freedom"], labels, columns) + "\n"
    if df:
        sigmas = (format_number(x, digits) for x in np.sqrt(errors / df))
        text += f"Residual standard error{'s' * (len(rows) > 1)}: {' '.join(sigmas)}\n"
    if lines:
        if aliased := len(parts.columns) - parts.qr.rank:
            text += f"{aliased} out of {len(parts.columns)} effects not estimable\n"
        triangle = np.abs(parts.qr.written[:, parts.qr.kept])
        is_orthogonal = np.triu(triangle, 1).sum() <= sys.float_info.epsilon**0.5 * triangle.trace()
        text += f"Estimated effects {'are balanced' if is_orthogonal else 'may be unbalanced'}\n"
    return text


@dataclass(frozen=True, repr=False, eq=False)
class AovSummary(AnovaTable):
    R_CLASS = ("summary.aov", "listof")

    has_intercept: bool
    footnote: str = ""

    def as_value(self) -> List:
        """In R it is a list of one table, whose row names leave room for the intercept's."""
        names = padded([*self.row_names, "(Intercept)" * self.has_intercept], right=False)[:-1]
        return List([AnovaTable(self.heading, names, self.columns)])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.as_value()[0].render(model_digits(digits), signif_stars) + self.footnote


def aov_summary(
    parts: Decomposition, intercept: bool = False, split: ByName = None, expand_split: bool = True
) -> Any:
    """A table of F tests; one for each response, if there are several."""
    lines = dict(_split_lines(parts, intercept, _read_split(parts, split), expand_split))
    df = np.array(list(map(len, lines.values())), int)
    tables = []
    for effects, error in zip(parts.effects.T, parts.unexplained.diagonal()):
        sums = np.array([effects[rows] @ effects[rows] for rows in lines.values()])
        labels, columns = [*lines, "Residuals"], f_columns(df, sums, parts.df_residual, error)
        if not parts.df_residual:  # then there is no line for the residuals, and no test
            labels, columns = labels[:-1], {name: columns[name][:-1] for name in list(columns)[:3]}
        has_intercept = "(Intercept)" in parts.lines(True)
        tables.append(AovSummary("", labels, columns, has_intercept))
    if not parts.responses:
        return tables[0]
    named = {name: x.as_value()[0] for name, x in zip(numbered(parts.responses), tables)}
    return ListOf(named, "response", " Response ", R_CLASS=AovSummary.R_CLASS)


def _read_split(parts: Decomposition, split: ByName) -> dict[str, dict[str, Integers]]:
    """By term, the named groups of its columns, from 0."""
    labels, assign = parts.blueprint.terms.labels, parts.blueprint.layout.assign
    if not isinstance(split, Mapping | None):
        raise PolyformulaError('`split` must be a dict, such as {"dose": {"linear": 1}}.')
    found: dict[str, dict[str, Integers]] = {}
    for term, groups in (split or {}).items():
        if term not in labels:
            hint = suggestion(str(term), labels)
            raise PolyformulaError(f"`split` names '{term}', which is no term.{hint}")
        if not isinstance(groups, Mapping):
            listed = groups if pd.api.types.is_list_like(groups) else [groups]
            groups = {f"C{k}": each for k, each in enumerate(listed, 1)}
        width = np.count_nonzero(assign == labels.index(term) + 1)
        places = {name: number_array(x, "split").ravel() - 1 for name, x in groups.items()}
        if not all(len(x) and np.isin(x, range(width)).all() for x in places.values()):
            raise PolyformulaError(f"`split` must number the contrasts of {term}, 1 to {width}.")
        found[term] = places
    return found


def _split_lines(
    parts: Decomposition, intercept: bool, split: dict[str, dict[str, Integers]], expand: bool
) -> Iterator[tuple[str, Integers]]:
    """Each term's line, and then those of its groups of contrasts."""
    terms = parts.blueprint.terms
    layouts = dict(zip(terms.labels, parts.blueprint.layout.terms[terms.intercept :]))
    for label, rows in parts.lines(intercept).items():
        yield label, rows
        if not split or label not in layouts:
            continue
        own = layouts[label]
        places = parts.kept[rows] - own.start
        ways = [(split[label], places)] if label in split else []
        if expand and not ways:  # an interaction is split by the contrasts of its factors
            indexes = np.unravel_index(places, own.widths, order="F")
            ways = [
                (split[name], index)
                for part, index in zip(own.parts, indexes)
                if (name := terms.variable_labels[part.variable]) in split and not part.full
            ]
        masks = [[(str(name), np.isin(at, x)) for name, x in way.items()] for way, at in ways]
        for chosen in itertools.product(*masks[::-1]) if masks else ():
            names, picks = zip(*chosen[::-1])
            if (picked := np.all(picks, axis=0)).any():
                yield f"  {label}: {'.'.join(names)}", rows[picked]


class ManovaSummary(ListReport):
    """`stats` has the table, and `SS` each term's sums of squares and products."""

    R_CLASS = ("summary.manova",)
    _COMPONENTS = name_list("row_names SS Eigenvalues stats")

    def __init__(self, parts: Decomposition, test: Statistic = "Pillai", intercept: bool = False):
        self.table = sequential_tests(parts, test, intercept)
        self.row_names = list(self.table.row_names)
        effects = [parts.effects[rows] for rows in parts.lines(intercept).values()]
        products = [*(x.T @ x for x in effects), parts.unexplained.copy()]
        names = parts.responses if any(parts.responses) else None
        matrices = (to_python(matrix_of(x, names, names)) for x in products)
        self.SS = dict(zip(self.row_names, matrices))
        roots = np.array([eigenvalues(x, products[-1]) for x in products[:-1]])
        roots = roots.reshape(-1, len(parts.responses))
        self.Eigenvalues = to_python(matrix_of(roots, None, self.row_names[:-1]))
        frame = self.to_frame()
        self.stats = to_python(matrix_of(frame.to_numpy(float), frame.columns, frame.index))

    def to_frame(self) -> pd.DataFrame:
        return self.table.to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.table.render(digits, signif_stars)


_SUMMARIES = [RFunction("summary", body).call_from_python for body in (aov_summary, ManovaSummary)]


def summarised(is_joint: bool, parts: Decomposition, *arguments: Any, **options: Any) -> Any:
    """The summary of `manova` or of `aov`, given the user's arguments for it."""
    return _SUMMARIES[is_joint](parts, *arguments, **options)
