"""R's contrasts(), C() and contr.* functions. lm's `contrasts=` takes any of their matrices."""

from dataclasses import replace

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, ObjectLike, VectorLike, as_value, count, text
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.coding import completed, contrast_name, named_contrasts
from polyformula.functions.factors.levels import learned_factor, required_factor
from polyformula.options import current
from polyformula.values.coercion import as_factor, strings_of, text_of, with_levels
from polyformula.values.from_python import owned
from polyformula.values.kinds import Array, Factor, Logical, Value, Vector, contrasts_of, matrix_of
from polyformula.values.limits import check_size

_CONTRAST = {"reach": Reach.SUMMARY, "package": "stats"}


@r_function_returning[pd.DataFrame]("contrasts", package="stats")
def contrasts(x: VectorLike, contrasts: bool = True) -> Value:
    """The columns that a model gives each level of a factor.

    >>> rprint(contrasts(dataset("warpbreaks")["tension"]))
      M H
    L 0 0
    M 1 0
    H 0 1
    """
    factor = _with_contrasts(x, "contrasts")
    chosen = contrasts_of(factor) or current().contrasts[factor.ordered]
    return _coded(chosen, text_of(factor.levels), contrasts)


def _coded(chosen: str | Array, n: Vector, contrasts: bool, base: int | None = None) -> Value:
    levels = _levels(n)
    if not contrasts:
        return matrix_of(np.eye(len(levels)), levels, levels)
    return named_contrasts(chosen, levels, base) if isinstance(chosen, str) else chosen


@r_function("C", reach=Reach.ROW, package="stats", quoted=("contr",), pairs=False)
def C(
    object: VectorLike,
    contr: ObjectLike = None,
    how_many: int | None = None,
    *,
    base: int | None = None,
    scores: Numbers | None = None,
) -> Learned:
    """The factor with these contrasts, which stay with it: a name, a function or a matrix.

    A matrix with too few columns is filled up with orthogonal ones, to `how_many`.
    """
    source = _with_contrasts(object, "C")
    chosen = as_value(contr(list(source.levels)) if callable(contr) else contr, "contr")
    if chosen is None or isinstance(chosen, Factor):
        name = current().contrasts[source.ordered] if chosen is None else text(chosen, "contr")
        name = contrast_name(name if name.startswith("contr") else f"contr.{name}")
        if base is None and scores is None and how_many is None:
            return learned_factor(object, replace(source, contrasts=name))
        chosen = named_contrasts(name, source.levels, base, scores)
    elif base is not None or scores is not None:
        raise PolyformulaError("'base' and 'scores' go with the name of a contrast, not a matrix.")
    columns = None if how_many is None else count(how_many, "how.many", least=1)
    matrix = owned(completed(chosen, len(source.levels), columns))
    return learned_factor(object, replace(source, contrasts=matrix))


@r_function("contrasts<-", package="stats", pairs=False)
def set_contrasts(x: VectorLike, how_many: int | None = None, *, value: ObjectLike) -> Value:
    """R's `contrasts(x) <- value`: the factor with these contrasts, as `C` gives it."""
    if value is None:
        return replace(_with_contrasts(x, "contrasts"), contrasts=None)
    return body_of(C)(x, value, how_many).value


def _with_contrasts(x: Vector, function: str) -> Factor:
    if isinstance(x, Logical):
        return with_levels(as_factor(x), ("FALSE", "TRUE"))
    return required_factor(x, function)


@r_function_returning[pd.DataFrame]("contr.treatment", **_CONTRAST)
def contr_treatment(n: VectorLike, base: int = 1, contrasts: bool = True) -> Value:
    """Each level against the level at position `base`. `n` is the levels, or their number.

    >>> rprint(contr_treatment(["a", "b", "c"], base=2))
      a c
    a 1 0
    b 0 0
    c 0 1
    """
    return _coded("contr.treatment", n, contrasts, base)


@r_function_returning[pd.DataFrame]("contr.SAS", **_CONTRAST)
def contr_SAS(n: VectorLike, contrasts: bool = True) -> Value:
    """Each level against the last."""
    return _coded("contr.SAS", n, contrasts)


@r_function_returning[pd.DataFrame]("contr.sum", **_CONTRAST)
def contr_sum(n: VectorLike, contrasts: bool = True) -> Value:
    """Each level but the last against the mean of all levels."""
    return _coded("contr.sum", n, contrasts)


@r_function_returning[pd.DataFrame]("contr.helmert", **_CONTRAST)
def contr_helmert(n: VectorLike, contrasts: bool = True) -> Value:
    """Each level against the mean of those before it."""
    return _coded("contr.helmert", n, contrasts)


@r_function_returning[pd.DataFrame]("contr.poly", **_CONTRAST)
def contr_poly(n: VectorLike, scores: Numbers | None = None) -> Value:
    """Linear, quadratic and higher trends over up to 95 levels, equally spaced or at `scores`."""
    return named_contrasts("contr.poly", _levels(n), scores=scores)


def _levels(n: Vector) -> tuple[str, ...]:
    if len(n) != 1 or isinstance(n, Factor):
        return tuple(map(str, strings_of(n)))
    size = count(n, "n")
    check_size(size * (size - 1), "This contrast matrix")
    return tuple(map(str, range(1, size + 1)))
