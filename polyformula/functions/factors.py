"""R's functions that make factors. Each learns its levels, so that new rows are coded alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from polyformula.calls.arguments import count, flag, text
from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError, suggestion
from polyformula.functions.contrasts import completed, contrast_name, levels_for, named_contrasts
from polyformula.functions.intervals import intervals_for
from polyformula.functions.levels import (
    crossed,
    level_codes,
    relabelled,
    relabelling,
    with_first_level,
)
from polyformula.options import current
from polyformula.values.coercion import as_factor, missing, used_levels, without_unused
from polyformula.values.kinds import Factor, Matrix, Value, kind_of

_NOT_GIVEN: Any = np.empty(0)


@dataclass(frozen=True, eq=False)
class Recoding:
    """Which values a factor was made from, and the label that each got."""

    kept: Sequence[str]
    labels: Sequence[str]
    ordered: bool
    dropped: Sequence[str] | None = ()  # the values that become NA; None for all others
    contrasts: str | Matrix | None = None

    def __call__(self, x: Value) -> Factor:
        source = as_factor(x)
        if self.dropped is not None:
            codes = level_codes(source.levels, [*self.kept, *self.dropped])
            for level in (source.levels[used] for used in used_levels(source) if codes[used] < 0):
                raise PolyformulaError(
                    f"The new level '{level}' was not in the data that the model was fitted to."
                    + suggestion(level, self.kept)
                )
        result = relabelled(source, self.kept, self.labels, self.ordered)
        return replace(result, contrasts=self.contrasts)


def recoding_to(result: Factor) -> Recoding:
    """The recoding that keeps each value as its own label."""
    return Recoding(result.levels, result.levels, result.ordered, contrasts=result.contrasts)


def _learned(x: Value, result: Factor) -> Learned:
    return Learned(result, (x,), recoding_to(result))


def factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = _NOT_GIVEN,
    ordered: object = None,
) -> Learned:
    if exclude is None:
        if levels is not None or labels is not None:
            raise PolyformulaError("With levels or labels, write addNA(factor(...)) to keep NA.")
        return add_na(x, ifany=True)
    source = as_factor(x)
    if source is not x and levels is labels is ordered is None and exclude is _NOT_GIVEN:
        return _learned(x, source)
    is_ordered = source.ordered if ordered is None else flag(ordered, "ordered")
    excluded = None if exclude is _NOT_GIVEN else exclude
    kept, names = relabelling(source, levels, labels, excluded)
    dropped = [] if excluded is None else list(as_factor(excluded).levels)
    recoding = Recoding(kept, names, is_ordered, dropped if levels is None else None)
    return Learned(relabelled(source, kept, names, is_ordered), (x,), recoding)


def ordered(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = _NOT_GIVEN,
) -> Learned:
    return factor(x, levels, labels, exclude, ordered=True)


def to_factor(x: Value) -> Learned:
    return _learned(x, as_factor(x))


def to_ordered(x: Value) -> Learned:
    return _learned(x, x) if isinstance(x, Factor) and x.ordered else ordered(x)


def relevel(x: Value, ref: Value) -> Learned:
    return _learned(x, with_first_level(x, ref))


def droplevels(x: Value) -> Learned:
    return _learned(x, without_unused(_a_factor(x, "droplevels")))


def _a_factor(x: Value, function: str) -> Factor:
    if not isinstance(x, Factor):
        raise PolyformulaError(
            f"{function}() needs a factor, not {kind_of(x)}. Use factor() first."
        )
    return as_factor(x)


def add_na(x: Value, ifany: object = False) -> Learned:
    source = as_factor(x)
    if flag(ifany, "ifany") and not missing(source).any():
        return _learned(x, source)
    with_gaps = partial(_with_missing_level, recoding_to(source))
    return Learned(with_gaps(source), (x,), with_gaps)


def _with_missing_level(recoding: Recoding, x: Value) -> Factor:
    source = recoding(x)
    codes = np.where(missing(source), len(source.levels), source.codes.astype(np.int32))
    if "NA" in source.levels:
        raise PolyformulaError("This factor already has a level called NA. Rename that level.")
    return Factor(codes, (*source.levels, "NA"), source.ordered)


def interaction(
    *values: Value, drop: object = False, sep: object = ".", lex_order: object = False
) -> Learned:
    factors = list(map(as_factor, values))
    result = crossed(factors, drop, sep, lex_order)
    parts = list(map(recoding_to, factors))
    return Learned(
        result, values, partial(_recrossed, parts, recoding_to(result), text(sep, "sep"))
    )


def _recrossed(parts: list[Recoding], whole: Recoding, sep: str, *values: Value) -> Factor:
    return whole(crossed([part(x) for part, x in zip(parts, values)], False, sep, False))


def cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: object = False,
    right: object = True,
    dig_lab: object = 3,
    ordered_result: object = False,
) -> Learned:
    intervals = intervals_for(x, breaks, labels, include_lowest, right, dig_lab, ordered_result)
    return Learned(intervals(x), (x,), intervals)


def with_contrasts(
    object: Value,
    contr: Value | None = None,
    how_many: Value | None = None,
    *,
    base: Value | None = None,
    scores: Value | None = None,
) -> Learned:
    """R's C()."""
    source = as_factor(object) if kind_of(object) == "logical" else _a_factor(object, "C")
    chosen: Any = contr
    if contr is None or isinstance(contr, Factor):
        name = current().contrasts[source.ordered] if contr is None else text(contr, "contr")
        chosen = contrast_name(name if name.startswith("contr") else f"contr.{name}")
        if base is not None or scores is not None or how_many is not None:
            chosen = named_contrasts(chosen, source.levels, base, scores)
    elif base is not None or scores is not None:
        raise PolyformulaError("'base' and 'scores' go with the name of a contrast, not a matrix.")
    if not isinstance(chosen, str):
        columns = None if how_many is None else count(how_many, "how.many", least=1)
        chosen = completed(chosen, len(source.levels), columns)
    return _learned(object, replace(source, contrasts=chosen))


def contrast_matrix(name: str, n: Value) -> Matrix:
    return named_contrasts(name, levels_for(n))


def treatment_matrix(n: Value, base: object = 1) -> Matrix:
    return named_contrasts("contr.treatment", levels_for(n), base=base)


def polynomial_matrix(n: Value, scores: Value | None = None) -> Matrix:
    return named_contrasts("contr.poly", levels_for(n), scores=scores)
