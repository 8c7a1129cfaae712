"""Combinations of factors."""

import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ObjectLike, as_value
from polyformula.calls.function import Learned, Reach
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.levels import Recoding, recoding_to
from polyformula.solver.rows import Integers
from polyformula.values.coercion import (
    as_factor,
    labelled,
    missing,
    sort_keys,
    whole_if_complete,
    without_unused,
)
from polyformula.values.indexing import as_list
from polyformula.values.kinds import Factor, List, Value, Vector, cells
from polyformula.values.labels import check_labels_agree
from polyformula.values.limits import MAX_LEVELS, check_size


@r_function_returning[pd.Categorical]("interaction", reach=Reach.ROW)
def interaction(
    *factors: ObjectLike, drop: bool = False, sep: str = ".", lex_order: bool = False
) -> Learned:
    """One factor with a level for each combination of the given factors, or of a frame's columns.

    >>> rprint(interaction(["a", "b"], ["x", "y"]))
    [1] a.x b.y
    Levels: a.x b.x a.y b.y
    """
    parts = grouping_factors(factors[0] if len(factors) == 1 else List(factors))
    result = crossed(parts, sep, lex_order)
    result = without_unused(result) if drop else result
    replay = partial(_recrossed, list(map(recoding_to, parts)), recoding_to(result), sep)
    return Learned(result, factors, replay)


def _recrossed(parts: list[Recoding], whole: Recoding, sep: str, *values: Value) -> Factor:
    return whole(crossed([part(x) for part, x in zip(parts, values)], sep))


def grouping_factors(groups: object) -> list[Factor]:
    """One vector, or those of a list or a frame, as factors."""
    items = as_list(groups) if isinstance(groups, List | pd.DataFrame) else [groups]
    check_labels_agree(items, itertools.repeat("a group"))
    return [as_factor(as_value(item, "a group")) for item in items]


def crossed(factors: Sequence[Factor], sep: str = ".", lex_order: bool = False) -> Factor:
    """A level for each combination. The first factor varies fastest, unless in `lex_order`."""
    if not factors:
        raise PolyformulaError("At least one factor is needed.")
    lengths = {len(factor) for factor in factors}
    if len(lengths - {1}) > 1:
        raise PolyformulaError(f"The factors have different lengths: {sorted(lengths)}.")
    step = 1 if lex_order else -1
    codes = cell_codes(factors[::-step])
    parts = itertools.product(*(factor.levels for factor in factors[::step]))
    return labelled(codes, [sep.join(names[::step]) for names in parts])


def cell_codes(factors: Sequence[Factor]) -> Integers:
    """Each row's cell in the table of the factors, the first varying fastest; -1 if any is NA."""
    check_size(math.prod(len(x.levels) for x in factors), "These factors", MAX_LEVELS, "levels")
    codes = factors[-1].codes.astype(np.int32)
    for factor in reversed(factors[:-1]):
        codes = codes * len(factor.levels) + factor.codes
    for factor in (x for x in factors if x.codes.min(initial=0) < 0):
        codes = np.where(factor.codes < 0, -1, codes)
    return codes


def row_codes(keys: Sequence[Vector], size: int, sort: bool = False) -> Integers:
    """A number from 0 for each distinct row of the keys, where NA is one more value, the last."""
    codes = np.zeros(size, np.intp)
    for place, key in enumerate(keys):
        held = sort_keys(key) if sort else cells(key)
        own, distinct = pd.factorize(held, sort=sort, use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own, sort=sort)[0] if place else own
    return codes


def identifiers(value: Value) -> Value:
    """A variable that names groups. As doubles, two of 16 digits would get the same label."""
    if type(value) is not np.ndarray or value.dtype != float:
        return value
    largest = np.fmax.reduce(np.abs(value), initial=0)
    if largest >= 2**53:
        raise PolyformulaError(
            f"Groups with numbers as long as {largest:.0f} cannot be told apart as numbers. Give "
            "them as text, or write factor() around a column of integers."
        )
    return whole_if_complete(value) if largest >= 1e15 else value


def combinations(factors: Sequence[Factor], separator: str) -> tuple[Integers, list[str]]:
    """The combinations that occur, with the last factor varying fastest, and each row's code."""
    codes, labels = factors[0].codes, list(factors[0].levels)
    for factor in factors[1:]:
        width = len(factor.levels)
        pairs = np.where(
            (codes < 0) | missing(factor), -1, codes.astype(np.int64) * width + factor.codes
        )
        codes, distinct = pd.factorize(pairs, sort=True)
        codes -= len(distinct) and distinct[0] < 0
        present = distinct[distinct >= 0].tolist()
        labels = [labels[p // width] + separator + factor.levels[p % width] for p in present]
    return codes, labels
