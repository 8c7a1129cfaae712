"""`$` and `[[` as a key or an attribute."""

from functools import partial
from typing import Any

from polyformula.porter.rewrites.conditions import (
    is_array,
    is_count,
    is_frame,
    is_position,
    is_series,
)
from polyformula.porter.rewrites.patterns import Test, always, rewrite
from polyformula.reports.report import Report
from polyformula.values.kinds import List


def _has_keys(x: Any, name: Any) -> bool:
    return isinstance(name, str) and (type(x) is dict or is_frame(x) or is_series(x))


def _has_column(x: Any, name: Any) -> bool:
    return isinstance(name, str) and (is_frame(x) or hasattr(x, "as_value"))


for careful in ("r.member(X, NAME)", "r.element(X, NAME)"):
    rewrite(careful, "X[NAME]", when=_has_keys, sturdy=always)
    rewrite(careful, "X.NAME", when=lambda x, _: isinstance(x, Report), sturdy=always)
    rewrite(careful, "X[NAME]", when=lambda x, _: isinstance(x, Report), sturdy=always)
    rewrite(careful, "X[NAME].values", when=_has_column, sturdy=always)


def _has_place(suits: Test, x: Any, i: Any) -> bool:
    return suits(x) and is_count(i) and is_position(i)


for plain, suits in (
    ("X[I - 1]", lambda x: isinstance(x, List) or is_array(x)),
    ("X.iloc[I - 1]", is_series),
    ("X.iloc[:, I - 1]", is_frame),
):
    rewrite("r.element(X, I)", plain, when=partial(_has_place, suits), sturdy=always, steady="I")

for names, axis in (("names", "columns"), ("colnames", "columns"), ("rownames", "index")):
    careful = f"r.set_{names}(X, value=r.put(r.{names}(X), {{}}, value=NEW))"
    named = careful.format(f"r.each(r.{names}(X)) == OLD")
    rewrite(named, f"X.rename({axis}={{OLD: NEW}})", sturdy=always)
    rewrite(
        careful.format("I"), f"X.rename({axis}={{X.{axis}[I - 1]: NEW}})", sturdy=always, steady="I"
    )
