"""R's merge()."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Labelled, Strings
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.frames.making import frame_from
from polyformula.functions.frames.reshaping import as_data_frame, stacked_column
from polyformula.functions.text.strings import paste
from polyformula.functions.vectors.ordering import order
from polyformula.solver.rows import Integers
from polyformula.text.rounding import to_significant
from polyformula.values.coercion import as_text, combined, strings_of, text_of
from polyformula.values.from_python import column_of, from_python
from polyformula.values.indexing import picked, positions_within
from polyformula.values.kinds import Factor, Vector, kind_of, take
from polyformula.values.labels import labels_of
from polyformula.values.limits import check_size
from polyformula.values.to_python import new_frame


@r_function("merge", pairs=False)
def merge(
    x: Any,
    y: Any,
    by: ArrayLike = ...,
    by_x: ArrayLike = ...,
    by_y: ArrayLike = ...,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    sort: bool = True,
    suffixes: Strings = (".x", ".y"),
) -> pd.DataFrame:
    """The rows of two frames that agree in the columns `by`, by default all that they share.

    `all_x` and `all_y` keep the rows without a match, which come last.
    """
    left, right = (from_python(as_data_frame(each)) for each in (x, y))
    if by is ...:
        by = text_of([name for name in labels_of(left.columns) if name in right.columns])
    left, on_left = _keyed(left, by if by_x is ... else by_x)
    right, on_right = _keyed(right, by if by_y is ... else by_y)
    if len(on_left) != len(on_right):
        raise PolyformulaError("`by_x` and `by_y` must name the same number of columns.")
    pairs = [[column_of(left, i), column_of(right, j)] for i, j in zip(on_left, on_right)]
    keys = list(map(stacked_column, pairs))
    # A value that is no level of the factor beside it is NA in `keys`, and must not match NA.
    is_mixed = (kind_of(x) == "a factor" != kind_of(y) for x, y in pairs)
    matched = [
        combined(list(map(as_text, pair))) if mixed else key
        for pair, key, mixed in zip(pairs, keys, is_mixed)
    ]
    keep_left, keep_right = (all if kept is None else kept for kept in (all_x, all_y))
    rows_left, rows_right, lone_left, lone_right = _matching_rows(matched, len(left), len(right))
    lone_left = lone_left[: len(left) * keep_left]
    lone_right = lone_right[: len(right) * keep_right]
    sources = np.concatenate([rows_left, lone_left, lone_right + len(left)])
    from_right = np.concatenate([rows_right, np.full(len(lone_left), -1), lone_right])
    if sort and keys:
        # Unless rows without a match are added, R sorts by the keys of x as it matched them: as
        # text if they are factors or several, and then 10 comes before 2.
        ranked = keys
        if not (len(lone_left) or len(lone_right)):
            ranked = [column_of(left, k) for k in on_left]
            if len(ranked) > 1 or isinstance(ranked[0], Factor):
                ranked = [body_of(paste)(*ranked, sep="\r")]
        again = order(*[take(key, sources) for key in ranked]) - 1
        sources, from_right = sources[again], from_right[again]
    keys = keys if len(lone_right) else [column_of(left, k) for k in on_left]  # of x's own kind
    names, columns = [left.columns[k] for k in on_left], [take(key, sources) for key in keys]
    rest_left = np.setdiff1d(np.arange(left.shape[1]), on_left)
    rest_right = np.setdiff1d(np.arange(right.shape[1]), on_right)
    sides = (left, rest_left, sources), (right, rest_right, from_right)
    rivals = right.columns[rest_right], left.columns
    for (frame, own, rows), suffix, rival in zip(sides, suffixes, rivals):
        names += [f"{name}{suffix}" if name in rival else name for name in frame.columns[own]]
        columns += [picked(column_of(frame, k), rows) for k in own]
    return new_frame(names, columns)


def _keyed(frame: pd.DataFrame, by: Any) -> tuple[pd.DataFrame, Integers]:
    if strings_of(by) in (["row.names"], ["0"]):
        labels = Labelled(text_of(labels_of(frame.index)), "Row.names")
        return frame_from([labels, Labelled(frame, "")]), np.zeros(1, int)
    return frame, positions_within(by, frame.shape[1], frame.columns, "column")


def _as_matched_in_text(key: Vector) -> Vector:
    """R joins several keys as text, of 15 digits. Longer identifiers stay apart here."""
    if not isinstance(key, np.ndarray) or key.dtype != float:
        return key
    return np.where(np.abs(key) < 1e15, to_significant(key, 15), key)


def _matching_rows(keys: list[Vector], left: int, right: int) -> tuple[Integers, ...]:
    """The pairs of rows with equal keys, then each side's other rows. A key spans both sides."""
    if not keys:
        check_size(left * right, "merge()", unit="rows")
        return *np.indices((right, left)).reshape(2, -1)[::-1], *np.zeros((2, 0), int)
    keys = list(map(_as_matched_in_text, keys)) if len(keys) > 1 else keys
    codes = row_codes(keys, left + right)
    parts = codes[:left], codes[left:]
    sizes = [np.bincount(part, minlength=codes.max(initial=0) + 1) for part in parts]
    is_shared = (sizes[0] > 0) & (sizes[1] > 0)
    orders = [_shell_order(np.where(is_shared[part], part, -1)) for part in parts]
    (lone_left, in_left), (lone_right, in_right) = (
        np.split(rows, [np.count_nonzero(~is_shared[part])]) for rows, part in zip(orders, parts)
    )
    rows, places = matches(codes[in_left], sizes[1] * is_shared)
    return in_left[rows], in_right[places], lone_left, lone_right


def matches(codes: Integers, sizes: Integers, keeps_all: bool = False) -> tuple[Integers, Integers]:
    """Each row once for each partner, and the partner's place, or -1 for a row that has none.

    The partners are in order of their codes, and `sizes` counts them by code.
    """
    repeats = sizes[codes].clip(int(keeps_all))
    check_size(repeats.sum(), "This join", unit="rows")
    rows = np.arange(len(codes)).repeat(repeats)
    within = np.arange(len(rows)) - (repeats.cumsum() - repeats)[rows]
    return rows, np.where(sizes[codes[rows]], (sizes.cumsum() - sizes)[codes[rows]] + within, -1)


def _shell_order(keys: Integers) -> Integers:
    """Shell's sort with Knuth's gaps leaves ties in R's order. Past 10,000 they keep theirs."""
    rows, gaps = np.arange(len(keys)), [1]
    while gaps[-1] <= len(keys) // 9 and len(keys) <= 10_000:
        gaps.append(3 * gaps[-1] + 1)
    for gap in reversed(gaps[1:]):
        chains = np.arange(len(keys)) % gap
        rows[chains.argsort(kind="stable")] = rows[np.lexsort((keys[rows], chains))]
    smallest = np.min_scalar_type(-keys.max(initial=0) - 1)
    return rows[keys[rows].astype(smallest).argsort(kind="stable")]
