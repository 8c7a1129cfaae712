"""The named families of contrasts. Each gives a label and coefficients for each of its members."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from polyformula.errors import PolyformulaError, match_choice
from polyformula.models.arguments import number_array, places_among
from polyformula.text.numbers import number_text
from polyformula.values.limits import check_size

Member = tuple[str, dict[int, float]]
_DEGREES = ("linear", "quadratic", "cubic", "quartic")
_MOST_MEANS, _MOST_PAIRED = 1000, 300


@dataclass(frozen=True)
class FamilyOptions:
    ref: Any = None
    reverse: bool = False
    exclude: Any = None
    include: Any = None
    max_degree: int = 6
    enhance_levels: bool | list[str] = True


def _mean(places: Sequence[int], total: float) -> dict[int, float]:
    return dict.fromkeys(places, total / len(places))


def _difference(names: list[str], first: int, second: int, reverse: bool) -> Member:
    first, second = (second, first) if reverse else (first, second)
    return f"{names[first]} - {names[second]}", {first: 1, second: -1}


def _pairwise(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    check_size(len(names), "This family", _MOST_PAIRED, "means to pair")
    pairs = combinations(range(len(names)), 2)
    for pair in sorted(pairs, key=max) if options.reverse else pairs:
        yield _difference(names, *pair, options.reverse)


def _against_control(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    controls, sign = options.ref or [0], -1 if options.reverse else 1
    control = ",".join(names[k] for k in controls)
    control = f"avg({control})" if len(controls) > 1 else control
    for k in (k for k in range(len(names)) if k not in controls):
        yield " - ".join([names[k], control][::sign]), {k: sign} | _mean(controls, -sign)


def _consecutive(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    return (_difference(names, k, k - 1, options.reverse) for k in range(1, len(names)))


def _changes(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    sign = -1 if options.reverse else 1
    for k in range(1, len(names)):
        weights = _mean(range(k), -sign) | _mean(range(k, len(names)), sign)
        yield f"{names[k - 1]}|{names[k]}", weights


def _helmert(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    return ((f"{names[k]} vs earlier", _mean(range(k), -k) | {k: k}) for k in range(1, len(names)))


def _effects(names: list[str], options: FamilyOptions, others: int = 0) -> Iterator[Member]:
    share = 1 / (len(names) - others)
    for k, name in enumerate(names):
        weights = dict.fromkeys(range(len(names)), -share) | {k: 1 - share * (not others)}
        yield f"{name} effect", weights


def degree_names(most: int) -> list[str]:
    return [*_DEGREES, *(f"degree {k}" for k in range(5, most + 1))][:most]


def _polynomials(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    """For evenly spaced levels, in the smallest whole numbers, as books tabulate them."""
    n = len(names)
    x = np.array([Fraction(2 * k - n + 1, 2) for k in range(n)])
    before, values = 0 * x, x**0
    for k in range(min(options.max_degree, n - 1)):
        share = Fraction(k * k * (n * n - k * k), 16 * k * k - 4)
        before, values = values, x * values - share * before
        whole = [int(each) for each in values * math.lcm(*(each.denominator for each in values))]
        divisor = math.gcd(*whole)
        yield degree_names(k + 1)[k], dict(enumerate(each / divisor for each in whole))


def _against_last(names: list[str], options: FamilyOptions) -> Iterator[Member]:
    return _against_control(names, replace(options, ref=options.ref or [len(names) - 1]))


# With the adjustment that each gets by default, and its title among several tables.
_PAIRS, _CONTROL = ("tukey", "pairwise differences"), ("dunnettx", "differences from control")
_FAMILIES: dict[str, tuple[Callable[[list[str], FamilyOptions], Iterator[Member]], str, str]] = {
    **dict.fromkeys(["pairwise", "tukey"], (_pairwise, *_PAIRS)),
    "revpairwise": (lambda x, o: _pairwise(x, replace(o, reverse=True)), *_PAIRS),
    **dict.fromkeys(["trt.vs.ctrl", "trt.vs.ctrl1", "dunnett"], (_against_control, *_CONTROL)),
    "trt.vs.ctrlk": (_against_last, *_CONTROL),
    "consec": (_consecutive, "mvt", "changes between consecutive levels"),
    "mean_chg": (_changes, "mvt", "mean after minus mean before"),
    "helmert": (_helmert, "none", "Helmert contrasts"),
    "eff": (_effects, "fdr", "differences from grand mean"),
    "del.eff": (lambda x, o: _effects(x, o, 1), "fdr", "differences from mean of others"),
    "identity": (lambda x, o: ((y, {k: 1}) for k, y in enumerate(x)), "none", "contrasts"),
    "poly": (_polynomials, "none", "polynomial contrasts"),
}


def family_title(method: object) -> str:
    return _FAMILIES.get(str(method), _FAMILIES["identity"])[2]


def contrast_matrix(
    method: object, levels: list[str], options: FamilyOptions
) -> tuple[list[str], Any, Any]:
    """The labels, a sparse matrix with a row for each, and the default adjustment."""
    if not isinstance(method, str):
        return *_given(method, len(levels)), "none"
    make, adjust, _ = _FAMILIES[match_choice(method, list(_FAMILIES), "method")]
    left_out = [] if options.exclude is None else places_among(levels, options.exclude, "level")
    used = [k for k in sorted(places_among(levels, options.include, "level")) if k not in left_out]
    controls = [] if options.ref is None else places_among(levels, options.ref, "level")
    if len(used) < max(2, len(controls) + 1) or not set(controls) <= set(used):
        raise PolyformulaError(
            "There is nothing to contrast: it takes two means, any `ref` among them."
        )
    check_size(len(used), "This family", _MOST_MEANS, "means to contrast")
    # An operator within a level would be read as the contrast's own.
    names = [f"({x})" if set(x) & set("+-*/") else x for x in (levels[k] for k in used)]
    members = list(make(names, replace(options, ref=list(map(used.index, controls)))))
    entries = [
        (x, row, used[k]) for row, (_, own) in enumerate(members) for k, x in own.items() if x
    ]
    if not entries:
        raise PolyformulaError("`max_degree` must be 1 or more.")
    values, *places = zip(*entries)
    matrix = sparse.csr_array((np.array(values, float), tuple(places)), (len(members), len(levels)))
    return [label for label, _ in members], matrix, adjust


def _given(method: Any, count: int) -> tuple[list[str], Any]:
    is_named = isinstance(method, Mapping | pd.DataFrame)
    listed = [method[x] for x in method] if is_named else method if isinstance(method, list) else []
    rows = [number_array(each, "method").ravel() for each in listed]
    if not rows or any(len(row) != count or not np.isfinite(row).all() for row in rows):
        raise PolyformulaError(
            f'`method` must be a name such as "pairwise", or a dict with {count} coefficients for '
            "each contrast: one for each mean."
        )
    spelt = (f"c({', '.join(map(number_text, row))})" for row in rows)
    names = method if is_named else getattr(method, "names", None) or spelt
    return list(map(str, names)), sparse.csr_array(np.array(rows))
