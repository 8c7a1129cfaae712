"""R's plotting symbols and line types, as matplotlib draws them."""

import re
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, match_choice
from polyformula.plots import mpl

_LINE_TYPES = {
    "blank": "None",
    "solid": "-",
    "dashed": "44",
    "dotted": "13",
    "dotdash": "1343",
    "longdash": "73",
    "twodash": "2262",
}
# By `pch`: the shapes of each symbol, as matplotlib names them, and then their widths in circles.
_SYMBOLS = "s o ^ + x D v sx +x D+ o+ ^v s+ ox s^ s o ^ D o o o s D ^ v"
_WIDTHS = {"^": 1.35, "v": 1.35, "+": 1.4}
_SHRUNK = {18: 0.75, 20: 2 / 3, 22: 0.89, 23: 0.89}


class Symbol(NamedTuple):
    marker: "mpl.Path"
    width: float  # in points, at cex = 1
    inside: str | None  # the parameter that fills it
    has_outline: bool


@lru_cache(maxsize=256)
def symbol(given: Any) -> Symbol:
    """R's symbol for a `pch`: a number, or a character."""
    is_number = isinstance(given, Real | np.bool_) and 0 <= float(given) < 256
    code = int(float(given)) if is_number else -1
    letter = chr(code) if code > 25 else given[:1] if isinstance(given, str) else None
    if pd.isna(given) or (letter is not None and not (letter.strip() and letter.isprintable())):
        return Symbol(mpl.Path.unit_circle(), 0, None, False)
    if letter == ".":
        return Symbol(mpl.Path.unit_circle(), 1, "col", False)
    if letter:
        glyph = mpl.TextPath((0, 0), letter, size=11)
        path = mpl.Path(glyph.vertices - glyph.get_extents().get_points().mean(0), glyph.codes)
        return Symbol(path, 2 * np.abs(path.vertices).max(), "col", False)
    if not is_number:
        raise PolyformulaError(f"`pch` must be 0 to 25 or a character, not {given!r}.")
    shapes = [(mpl.MarkerStyle(x), 5.4 * _WIDTHS.get(x, 1)) for x in _SYMBOLS.split()[code]]
    path = mpl.Path.make_compound_path(
        *(x.get_path().transformed(x.get_transform() + mpl.Affine2D().scale(k)) for x, k in shapes)
    )
    inside = None if code < 15 else "col" if code <= 20 else "bg"
    width = 2 * np.abs(path.vertices).max() * _SHRUNK.get(code, 1)
    return Symbol(path, width, inside, not 15 <= code <= 18)


def line_type(given: Any) -> str | tuple[int, tuple[int, ...]]:
    """From a number, a name, or R's lengths of dashes and gaps in hexadecimal."""
    if pd.isna(given) or given in ("-", "--", ":", "-."):
        return "None" if pd.isna(given) else given
    if isinstance(given, Real | np.bool_) and 0 <= float(given) < np.inf:
        place = int(float(given))
        given = list(_LINE_TYPES)[place and (place - 1) % 6 + 1]
    if not (isinstance(given, str) and re.fullmatch(r"([1-9A-Fa-f]{2}){1,4}", given)):
        given = _LINE_TYPES[match_choice(given, tuple(_LINE_TYPES), "lty")]
    return given if given in ("-", "None") else (0, tuple(int(digit, 16) for digit in given))
