"""The heads of loops and branches."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from polyformula import r
from polyformula.porter.rewrites.conditions import is_array, is_count, is_truth
from polyformula.porter.rewrites.patterns import always, rewrite
from polyformula.values.integers import Integer


def _as_ints(items: Iterable[object]) -> list[object]:
    return [int(x) if type(x) is Integer else x for x in items]


def _has_no_text(x: Any) -> bool:
    """An NA among text would come as None, which stands for NULL."""
    return not is_array(x) or x.dtype != object


_counting = partial(rewrite, compared=_as_ints)
# R counts down from 1 to 0, where a range is empty.
for careful in ("r.items(seq(A, B))", "r.items(r.seq(A, B))", "r.items(r.colon(A, B))"):
    _counting(careful, "range(A, B + 1)", when=lambda *x: all(map(is_count, x)))
    _counting(careful, "range(A, int(B) + 1)", when=lambda a, _: is_count(a))
_counting("r.items(r.seq_len(N))", "range(1, N + 1)", sturdy=always)
_counting("r.items(r.seq_along(X))", "range(1, len(X) + 1)", when=is_array, sturdy=always)
_counting("r.items(r.seq_along(X))", "range(1, r.length(X) + 1)", sturdy=always)
rewrite(
    "r.items(X)",
    "X",
    when=lambda x: isinstance(x, list) or is_array(x),
    sturdy=_has_no_text,
    compared=list,
)
_counting("r.items(X)", "X.tolist()", when=is_array, sturdy=_has_no_text)

# A missing truth value is pandas' NA, on which `if` raises.
rewrite("r.item(X)", "X", when=is_truth, sturdy=always)
rewrite("r.item(X, na=False)", "X", when=is_truth, sturdy=always)
rewrite("r.case_of(X, NAMES)", "X", when=lambda x, _: isinstance(x, str), sturdy=always)
rewrite("r.case_of(X)", "X", when=is_count, sturdy=always)

# A script's own method, such as `predict.foo`, is chosen by a class, which no other value changes.
for branch in "AB":
    rewrite(
        "A if r.item(r.inherits(X, CLASS)) else B",
        branch,
        when=lambda a, x, name, b, is_first=branch == "A": r.inherits(x, name) == is_first,
        sturdy=always,
        is_proved=True,
    )
