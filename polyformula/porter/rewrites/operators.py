"""`r.each(a) + b` as `a + b`."""

from functools import partial
from typing import Any

import numpy as np

from polyformula.functions.vectors.single_cells import has_only_column_names
from polyformula.porter.rewrites.conditions import (
    element,
    is_array,
    is_count,
    is_mask,
    is_number,
    is_series,
    is_truth,
    pair_alike,
)
from polyformula.porter.rewrites.patterns import Test, always, never, rewrite
from polyformula.values.integers import Integer


def _compute(a: Any, b: Any) -> bool:
    """NumPy's TRUE + TRUE is TRUE, so one of the two is a number."""
    kinds = element(a) + element(b)
    return kinds != "bb" and not (kinds.strip("fib") or is_truth(a) or is_truth(b))


def _are_numbers(a: Any, b: Any) -> bool:
    return is_number(a) and is_number(b) and pair_alike(a, b)


def _are_floats(a: Any, b: Any) -> bool:
    """Integers wrap round, and NumPy divides one by 0 to give 0."""
    return _are_numbers(a, b) and "f" in element(a) + element(b)


def _is_real_power(a: Any, b: Any) -> bool:
    """Python's own root of a negative number is complex."""
    is_small = is_count(b) and b == 2 and is_number(a)
    return is_small or _are_floats(a, b) and (is_count(b) or type(a) not in (int, Integer, float))


def _is_quick_power(a: Any, b: Any) -> bool:
    return _compute(a, b) and not (isinstance(a, int) and isinstance(b, int) and b > 64)


# How to make a column of a vector: for which vectors, and when that suits any values.
_COLUMNS: list[tuple[str, Test, Test]] = [
    ("{}[:, None]", is_array, lambda a, b: element(a) == element(b) == "f"),
    ("r.as_matrix({})", is_series, never),
]


def _is_beside_column(suits: Test, a: Any, b: Any) -> bool:
    return suits(a) and _compute(a, b) and np.shape(b) == (len(a), 1)


def _is_after_column(suits: Test, a: Any, b: Any) -> bool:
    return _is_beside_column(suits, b, a)


def _is_before_one_label(a: Any, b: Any) -> bool:
    """As in an error for one prediction, where a number is far quicker than a Series."""
    return type(a) is np.float64 and is_series(b) and len(b) == 1 and _compute(a, b)


def _is_one_cell(x: Any) -> bool:
    return type(x) is np.ndarray and x.size == 1


for sign in ("+", "-", "*", "/", "**", "%", "//"):
    when = _is_quick_power if sign == "**" else _compute
    sturdy = {"**": _is_real_power, "%": _are_floats, "//": _are_floats}.get(sign, _are_numbers)
    careful = f"r.each(A) {sign} B"
    rewrite(careful, f"A {sign} B.item()", when=_is_before_one_label, sturdy=sturdy)
    rewrite(careful, f"A {sign} B", when=when, sturdy=sturdy, rounds=sign == "**")
    # R's literals are doubles.
    rewrite(
        careful,
        f"A {sign} float(B)",
        when=lambda a, b: is_count(b) and _compute(a, b),
        sturdy=lambda a, b: is_number(a) and not is_count(a),
    )
    rewrite(
        careful,
        f"float(A) {sign} B",
        when=lambda a, b: is_count(a) and _compute(a, b),
        sturdy=lambda a, b: is_number(b) and not is_count(b),
    )
    # A product of matrices leaves a matrix of one column, or of one cell.
    for column, suits, sturdy in _COLUMNS:
        left, right = f"{column.format('A')} {sign} B", f"A {sign} {column.format('B')}"
        rewrite(careful, left, when=partial(_is_beside_column, suits), sturdy=sturdy)
        rewrite(careful, right, when=partial(_is_after_column, suits), sturdy=sturdy)
    rewrite(careful, f"A.item() {sign} B", when=lambda a, b: _is_one_cell(a) and _compute(a, b))
    rewrite(careful, f"A {sign} B.item()", when=lambda a, b: _is_one_cell(b) and _compute(a, b))
rewrite("-r.each(A)", "-A", when=is_number, sturdy=always)


def _cannot_be_missing(a: Any, b: Any) -> bool:
    """A comparison with NA is NA in R, and False in NumPy."""
    return is_count(a) and is_count(b)


for sign in ("<", "<=", ">", ">="):
    rewrite(f"r.each(A) {sign} B", f"A {sign} B", when=_compute, sturdy=_cannot_be_missing)
for sign in ("==", "!="):
    rewrite(f"r.each(A) {sign} B", f"A {sign} B", sturdy=_cannot_be_missing)

for sign, word in (("&", "and"), ("|", "or")):
    careful = f"r.each(A) {sign} B"
    rewrite(careful, f"A {sign} B", when=lambda *x: all(map(is_mask, x)), sturdy=pair_alike)
    rewrite(careful, f"A {sign} B", when=lambda *x: all(map(is_truth, x)), sturdy=always)
    rewrite(
        f"r.{word}_{'then' if word == 'and' else 'else'}(A, lambda: B)",
        f"A {word} B",
        when=lambda a, b: is_truth(a) and (b is None or is_truth(b)),
    )
rewrite("~r.each(A)", "~A", when=is_mask, sturdy=always)
rewrite("~r.each(A)", "not A", when=is_truth, sturdy=always)


def _multiply(a: Any, b: Any) -> bool:
    """A product of pandas' matrices is a plain frame."""
    return all(np.asarray(x).dtype.kind in "fi" for x in (a, b))


def _is_by_pandas(a: Any, b: Any) -> bool:
    return has_only_column_names(a) and np.ndim(b) == 1


rewrite("r.t(X)", "X.T", when=lambda x: np.ndim(x) > 0, sturdy=always, is_view=True)
# R's product is a matrix.
for plain in ("A @ B", "A @ B[:, None]", "A @ r.as_matrix(B)", "r.as_matrix(A @ B)"):
    rewrite(
        "r.each(A) @ B", plain, when=_multiply, sturdy=always, rounds=True, is_slow=_is_by_pandas
    )
