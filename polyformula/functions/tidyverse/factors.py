"""forcats' functions, and ggplot2's `cut_number`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers, Strings, VectorLike, number
from polyformula.calls.function import Reach, body_of, defined, r_function
from polyformula.calls.registry import FunctionLike, required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.intervals import cut
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.values.coercion import as_factor, labelled, present, used_levels, with_levels
from polyformula.values.kinds import Factor, Logical, Value, take
from polyformula.values.to_python import to_python


@r_function("fct_relevel", package="forcats", reach=Reach.POSITION, pairs=False)
def fct_relevel(f: VectorLike, *levels: Strings, after: float = 0) -> Value:
    """The factor with these levels first, or after that many of the others."""
    factor = as_factor(f)
    moved = [x for given in levels for x in dict.fromkeys(given) if x in factor.levels]
    others = [x for x in factor.levels if x not in moved]
    place = int(min(after, len(others)))
    return with_levels(factor, [*others[:place], *moved, *others[place:]])


@r_function("fct_recode", "fct_collapse", package="forcats", labelled=True, pairs=False)
def fct_recode(_f: VectorLike, /, *levels: Strings) -> Value:
    """The factor with new names for some levels, each given as `new="old"`. NULL drops one."""
    factor, new = as_factor(_f), {old: each.name for each in levels for old in each.value}
    if not all(new.values()) or "other_level" in new.values():
        raise PolyformulaError('Give each level as new="old".')
    factor = with_levels(factor, [x for x in factor.levels if new.get(x) != "NULL"])
    return labelled(factor.codes, [new.get(x, x) for x in factor.levels], factor.ordered)


def _reordering(name: str, order: Callable[[Factor], Any], what: str) -> Callable[..., Any]:
    def body(f: VectorLike) -> Value:
        factor = as_factor(f)
        return with_levels(factor, [factor.levels[k] for k in order(factor) if k >= 0])

    return defined(body, name, f"The factor with {what}.", package="forcats", reach=Reach.POSITION)


def _counts(f: Factor) -> np.ndarray:
    return np.bincount(f.codes[f.codes >= 0], minlength=len(f.levels))


def _as_they_come(f: Factor) -> Any:
    return dict.fromkeys([*f.codes.tolist(), *range(len(f.levels))])


fct_rev = _reordering("fct_rev", lambda f: range(len(f.levels))[::-1], "its levels reversed")
fct_drop = _reordering("fct_drop", used_levels, "only the levels that occur")
fct_inorder = _reordering("fct_inorder", _as_they_come, "its levels as they first appear")
fct_infreq = _reordering(
    "fct_infreq", lambda f: (-_counts(f)).argsort(kind="stable"), "its commonest levels first"
)


@r_function("forcats::as_factor", package="forcats", reach=Reach.POSITION)
def forcats_factor(x: VectorLike) -> Value:
    """As `as.factor`, but text has its levels as they first appear."""
    if isinstance(x, Logical):
        return with_levels(as_factor(x), ["FALSE", "TRUE"])
    return body_of(fct_inorder)(x) if getattr(x, "is_text", False) else as_factor(x)


@r_function("fct_reorder", package="forcats", pairs=False)
def fct_reorder(
    _f: VectorLike, _x: VectorLike, _fun: FunctionLike = None, *, _desc: bool = False, **named: Any
) -> Value:
    """The factor with its levels in the order of the median, or another function, of `_x`."""
    factor, summary = as_factor(_f), _fun or required_function("median").call_from_python
    parts = [present(take(_x, factor.codes == k), True) for k in range(len(factor.levels))]
    scores = [number(summary(to_python(x), **named), ".fun") if len(x) else np.inf for x in parts]
    order = (np.array(scores) * (-1 if _desc else 1)).argsort(kind="stable")
    return with_levels(factor, [factor.levels[k] for k in order])


@r_function("fct_lump_n", "fct_lump", package="forcats")
def fct_lump_n(f: VectorLike, n: int, *, other_level: str = "Other") -> Value:
    """The factor with all but its `n` commonest levels, and their ties, made one."""
    counts = _counts(factor := as_factor(f)) * np.sign(n)
    is_common = np.sort(-counts).searchsorted(-counts) < abs(n)
    names = np.where(is_common, factor.levels, other_level).tolist()
    lumped = labelled(factor.codes, names, factor.ordered)
    return body_of(fct_relevel)(lumped, [other_level], after=np.inf)


@r_function("cut_number", package="ggplot2", pairs=False)
def cut_number(x: Numbers, n: int, **named: Any) -> Value:
    """A factor of `n` intervals that hold about as many values each."""
    return cut(x, quantiles(x[x == x], np.linspace(0, 1, n + 1)), include_lowest=True, **named)
