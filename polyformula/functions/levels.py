"""Making factors and changing their levels, for formulas and for Python alike."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from polyformula.calls.arguments import check_size, count, flag, number, text
from polyformula.errors import PolyformulaError, suggestion
from polyformula.values.coercion import (
    MAX_LEVELS,
    as_factor,
    labelled,
    missing,
    recoded,
    strings_of,
    used_levels,
    with_levels,
    without_unused,
)
from polyformula.values.kinds import Factor, Integers, Value, kind_of


def level_codes(levels: Sequence[str], known: Sequence[str]) -> list[int]:
    """The place of each level among the known ones, or -1.

    An integer is written 100000 and a float 1e+05, and Python's users mix the two freely.
    """
    places = {level: place for place, level in enumerate(known)}
    return [places[x] if x in places else places.get(_respelt(x), -1) for x in levels]


def _respelt(level: str) -> str:
    try:
        value = float(level)
    except ValueError:
        return level
    if not value.is_integer() or abs(value) < 1e5:
        return level
    scientific = np.format_float_scientific(value, trim="-")
    return {scientific: f"{value:.0f}", f"{value:.0f}": scientific}.get(level, level)


def relabelling(
    source: Factor, levels: Value | None, labels: Value | None, exclude: Value | None
) -> tuple[list[str], list[str]]:
    """The values that factor() keeps, and the label of each."""
    given = [source.levels[code] for code in used_levels(source)] if levels is None else None
    excluded = {None, *(() if exclude is None else strings_of(exclude))}
    kept = [str(x) for x in (strings_of(levels) if given is None else given) if x not in excluded]
    if len(set(kept)) < len(kept):
        repeated = next(level for level in kept if kept.count(level) > 1)
        raise PolyformulaError(f"The level '{repeated}' is given twice in 'levels'.")
    if labels is None:
        return kept, kept
    names = ["NA" if label is None else label for label in strings_of(labels)]
    if len(names) == len(kept):
        return kept, names
    if len(names) == 1:
        return kept, [f"{names[0]}{place + 1}" for place in range(len(kept))]
    raise PolyformulaError(
        f"There are {len(names)} labels for {len(kept)} levels. Give one label for each level."
    )


def relabelled(source: Factor, kept: Sequence[str], labels: Sequence[str], ordered: bool) -> Factor:
    """The factor with each kept value under its label, and NA for other values."""
    same = source.levels == tuple(kept)
    codes = source.codes if same else recoded(source.codes, level_codes(source.levels, kept))
    return labelled(codes, labels, ordered)


def with_first_level(x: Value, ref: Value) -> Factor:
    """R's relevel(). `ref` is a level, or its position from 1."""
    if not isinstance(x, Factor):
        raise PolyformulaError(f"relevel() needs a factor, not {kind_of(x)}. Use factor() first.")
    if x.ordered:
        raise PolyformulaError(
            "relevel() is only for unordered factors. Use factor(x, ordered = FALSE) first."
        )
    factor = as_factor(x)
    if isinstance(ref, Factor):
        first = text(ref, "ref")
        if first not in factor.levels:
            raise PolyformulaError(
                f"'{first}' is not an existing level.{suggestion(first, factor.levels)}"
            )
    elif 1 <= (place := number(ref, "ref")) < len(factor.levels) + 1:
        first = factor.levels[int(place) - 1]
    else:
        raise PolyformulaError(
            f"ref = {place:g} is a position, and there are {len(factor.levels)} levels. "
            f'For the level of that name, write ref = "{place:g}".'
        )
    return with_levels(factor, [first, *(level for level in factor.levels if level != first)])


def combinations(factors: Sequence[Factor], separator: str) -> tuple[Integers, list[str]]:
    """The combinations that occur, with the last factor varying fastest, and each row's code."""
    codes, labels = factors[0].codes, list(factors[0].levels)
    for factor in factors[1:]:
        width = len(factor.levels)
        pairs = codes.astype(np.int64) * width + factor.codes
        places, distinct = pd.factorize(np.where((codes < 0) | missing(factor), -1, pairs))
        present = sorted(pair for pair in distinct.tolist() if pair >= 0)
        labels = [labels[p // width] + separator + factor.levels[p % width] for p in present]
        new_codes = np.where(distinct < 0, -1, np.searchsorted(present, distinct))
        codes = recoded(places, new_codes.tolist())
    return codes, labels


def crossed(factors: Sequence[Factor], drop: object, sep: object, lex_order: object) -> Factor:
    """R's interaction(): a level for each combination, the first factor varying fastest."""
    if not factors:
        raise PolyformulaError("interaction() needs at least one factor.")
    lengths = {len(factor) for factor in factors}
    if len(lengths - {1}) > 1:
        raise PolyformulaError(f"The factors have different lengths: {sorted(lengths)}.")
    size = math.prod(len(factor.levels) for factor in factors)
    check_size(size, "This interaction", MAX_LEVELS, "levels")
    step, separator = 1 if flag(lex_order, "lex.order") else -1, text(sep, "sep")
    codes, absent = np.zeros(1, dtype=np.int32), np.zeros(1, dtype=bool)
    for factor in factors[::step]:
        codes, absent = codes * len(factor.levels) + factor.codes, absent | missing(factor)
    codes[absent] = -1
    parts = product(*(factor.levels for factor in factors[::step]))
    result = labelled(codes, [separator.join(names[::step]) for names in parts])
    return without_unused(result) if flag(drop, "drop") else result


def generated_levels(
    n: object,
    k: object,
    length: object = None,
    labels: Value | None = None,
    ordered: object = False,
) -> Factor:
    """R's gl(): `n` levels, each `k` times in turn."""
    levels, run = count(n, "n", least=1), count(k, "k", least=1)
    size = levels * run if length is None else count(length, "length")
    check_size(levels, "gl()", MAX_LEVELS, "levels")
    check_size(size, "gl()")
    names = range(1, levels + 1) if labels is None else strings_of(labels)
    if len(names) < levels:
        raise PolyformulaError(f"gl() has {len(names)} labels for {levels} levels.")
    codes = np.arange(size, dtype=np.int32) // min(run, size or 1) % levels
    return labelled(codes, list(map(str, names)), flag(ordered, "ordered"))
