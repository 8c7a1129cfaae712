"""R's colours, shapes, line types and labels as plotnine takes them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.colours import colour
from polyformula.plots.plotmath import Expression, Math, texts_of
from polyformula.plots.symbols import line_type
from polyformula.syntax.parser import parse
from polyformula.values.coercion import as_vector
from polyformula.values.kinds import names_of
from polyformula.values.labels import labels_of
from polyformula.values.to_python import to_python

MATHEMATICS: set[str] = set()  # the labels that came from R's expressions. All others stay text.
# By R's number. plotnine fills its own markers, so the hollow ones are characters.
_SHAPES = "□ ○ △ + x ◇ ▽ ⊠ ✳ ⟐ ⊕ ✡ ⊞ ⊗ ⊡ s o ^ D o o o s D ^ v".split()  # noqa: SIM905
_SHAPE_NAMES = {"square": 0, "circle": 1, "triangle": 2, "plus": 3, "cross": 4, "diamond": 5}


def _colour(given: object) -> str:
    """A name stays if matplotlib means the same colour by it."""
    ours = colour(given)
    if isinstance(given, str) and mpl.is_color_like(given) and mpl.same_color(given, ours):
        return given
    return ours if isinstance(ours, str) else mpl.to_hex(ours)


def _shape(given: Any) -> str:
    if given is None or given == ".":
        return given or ""
    if isinstance(given, str):
        first, _, rest = given.partition(" ")
        if first not in _SHAPE_NAMES:
            return f"$\\mathrm{{{given}}}$" if len(given) == 1 and given.isalnum() else "o"
        given = _SHAPE_NAMES[first]
        given = given if rest == "open" or given in (3, 4) else min(given + 15, 18)
    if not 0 <= given < len(_SHAPES):
        raise PolyformulaError(f"A shape must be from 0 to 25, not {given:g}.")
    return marker if (marker := _SHAPES[int(given)]).isascii() else f"${marker}$"


def _line(given: object) -> Any:
    names = {line_type(name): name for name in ("solid", "dashed", "dotted")} | {"None": "none"}
    return names.get(own := line_type(given), own)


def _side(sides: tuple[str, str, str], share: Any) -> str:
    """The nearest of the three to R's share from 0 to 1."""
    if isinstance(share, str):
        return share if share in sides else sides[1]
    return sides[(share > 0.25) + (share > 0.75)]


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "color": _colour,
    "shape": _shape,
    "linetype": _line,
    "weight": lambda face: "bold" if face in ("bold", "bold.italic", 2, 4) else "normal",
    "style": lambda face: "italic" if face in ("italic", "bold.italic", 3, 4) else "normal",
    "ha": partial(_side, ("left", "center", "right")),
    "va": partial(_side, ("bottom", "center", "top")),
    "points": lambda millimetres: round(millimetres * 72.27 / 25.4, 1),
}


@r_function("for_plotnine", pairs=False, package="polyformula")
def for_plotnine(x: object, kind: str | None = None, several: bool = False) -> Any:
    """One value or a list of them; with `several`, always a list, or a dict if they have names.

    `kind` is "color", "shape", "linetype" or "label", or "parsed" for R's mathematics as text.

    >>> from polyformula import r
    >>> r.for_plotnine(["grey40", "red"], "color"), r.for_plotnine(2, "linetype")
    (['#666666', 'red'], 'dashed')
    """
    if kind in ("label", "parsed"):
        items: list[Any] = texts_of(x, "label")
        if kind == "parsed":
            items = texts_of(Expression(tuple(map(parse, items))), "label")
        MATHEMATICS.update(text for text in items if isinstance(text, Math))
    else:
        given = pd.Series(to_python(as_vector(as_value(x, "x")))).astype(object)
        items = [None if pd.isna(item) else item for item in given]
        items = [int(x) if isinstance(x, float | np.floating) and x % 1 == 0 else x for x in items]
        items = list(map(CONVERSIONS[kind], items)) if kind and kind in CONVERSIONS else items
    names = None if isinstance(x, Expression) or not several else names_of(as_value(x, "x"))
    if names is not None:
        return dict(zip(labels_of(names), items))
    return items if several or len(items) != 1 else items[0]
