"""R's graphical arguments and kinds of value, in matplotlib's terms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import flag, number
from polyformula.errors import PolyformulaError, match_choice, suggestion
from polyformula.values.coercion import sort_keys
from polyformula.values.from_python import value_of
from polyformula.values.kinds import SECONDS_A_DAY, Factor, Floats, Integers, Times, Value, numbers

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, INK, GREY = "#CC79A7", "#56B4E9", "#333333", "#808080"
SERIES = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK, GREY)
_NUMBERED = (INK, RED, GREEN, BLUE, SKY, PURPLE, ORANGE, GREY)  # in the order of R's palette
_SHADES = {"1": 1.0, "2": 0.93, "3": 0.8, "4": 0.55}  # the brightness of "red1" to "red4"

_LINE_TYPES = {
    "blank": "None",
    "solid": "-",
    "dashed": "--",
    "dotted": ":",
    "dotdash": "-.",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
_SYMBOLS = "so^+xDvX*dPhpHsso^Do.osD^v"  # by `pch`; from 15 on they are filled

STROKES = ("+", "x", "|", "_")  # markers with no inside

FRAME = ("main", "sub", "xlab", "ylab", "xlim", "ylim", "las", "bty", "frame", "frame_plot")
POINT = ("col", "pch", "cex")
LINE = ("col", "lty", "lwd")


@dataclass(frozen=True)
class Style:
    """None stands for the plot's own default. `col` and `pch` may have a value a point."""

    main: Any = None
    sub: Any = None
    xlab: Any = None
    ylab: Any = None
    xlim: Any = None
    ylim: Any = None
    las: Any = None
    bty: Any = None
    frame: Any = None
    frame_plot: Any = None
    log: Any = None
    type: Any = None
    col: Any = None
    pch: Any = None
    cex: Any = None
    lty: Any = None
    lwd: Any = None

    def defaults(self, **values: Any) -> "Style":
        return replace(self, **{k: v for k, v in values.items() if getattr(self, k) is None})

    def line(self, place: int = 0) -> dict[str, Any]:
        """The properties of one line among several, which take the values given in turn."""
        return {
            "color": colour(nth(self.col, place, INK)),
            "linestyle": _line_type(nth(self.lty, place, 1)),
            "linewidth": 1.5 * number(nth(self.lwd, place, 1), "lwd"),
        }

    def series(self, place: int) -> "Style":
        """The style of one series among several, which take the values given in turn."""
        return replace(self, **{k: nth(getattr(self, k), place, None) for k in (*LINE, "pch")})

    def on_rows(self, count: int, rows: Any) -> "Style":
        """With each point's `col` and `pch`, for some of `count` points."""
        changes = {}
        for name in ("col", "pch"):
            if np.ndim(getattr(self, name)) == 1:
                codes, values = recycled(getattr(self, name), count)
                changes[name] = ByRow(codes[rows], values)
        return replace(self, **changes)


@dataclass(frozen=True)
class ByRow:
    codes: Integers
    values: list[Any]


def read_style(given: Mapping[str, Any], function: str, *groups: tuple[str, ...]) -> Style:
    known = [f.name for f in fields(Style) if any(f.name in group for group in groups)]
    for name in given.keys() - known:
        hint = suggestion(name, known) or f" Its graphical arguments are: {', '.join(known)}."
        raise PolyformulaError(f"{function}() has no argument `{name}` here.{hint}")
    limits = {name: _limits(given[name], name) for name in given.keys() & {"xlim", "ylim"}}
    style = Style(**{**given, **limits})
    if np.ndim(style.cex):
        raise PolyformulaError("`cex` must be one number.")
    if style.log not in (None, "", "x", "y", "xy", "yx"):
        raise PolyformulaError(f'`log` must be "x", "y" or "xy", not {style.log!r}.')
    if style.type is not None:
        match_choice(style.type, ("p", "l", "b", "o", "h", "s", "n"), "type")
    if np.ndim(style.las) or style.las not in (None, 0, 1, 2, 3):
        raise PolyformulaError(f"`las` must be 0, 1, 2 or 3, not {style.las!r}.")
    if style.bty is not None:
        match_choice(str(style.bty).lower(), tuple("ol7cu[]n"), "bty")
    for name in ("frame", "frame_plot"):
        if given.get(name) is not None:
            style = style.defaults(bty="o") if flag(given[name], name) else replace(style, bty="n")
    return style


def _limits(given: Any, name: str) -> tuple[float, ...] | None:
    """Dates become days, as on an axis."""
    if given is None:
        return None
    value = value_of(given, name)
    ends = () if isinstance(value, Factor) else positions(value)
    if np.shape(ends) != (2,) or not np.isfinite(ends).all():
        raise PolyformulaError(f"`{name}` must be two numbers, such as (0, 10), or two dates.")
    return tuple(ends)


def positions(value: Value, axis: Any = None) -> Floats:
    """Where values stand on an axis, which is told if they are dates. Levels count from 1."""
    if isinstance(value, Factor):
        return sort_keys(value) + 1.0
    if not isinstance(value, Times):
        return numbers(value)
    if axis is not None:
        from matplotlib.dates import ConciseDateFormatter

        axis.axis_date()
        axis.set_major_formatter(ConciseDateFormatter(axis.get_major_locator()))
    return value.values / SECONDS_A_DAY


def recycled(given: Any, count: int) -> tuple[Integers, list[Any]]:
    """A code for each of `count` rows, and the codes' values. A factor counts from 1, as in R."""
    if isinstance(given, ByRow):
        return given.codes, given.values
    if np.ndim(given) == 0:
        return np.zeros(count, np.intp), [given]
    if np.ndim(given) > 1 or np.all(pd.isna(given)):
        raise PolyformulaError("A graphical argument must be one value, or a vector of values.")
    if levels := factor_levels(given):
        codes, values = value_of(given, "col").codes, list(range(1, len(levels) + 1))  # type: ignore[union-attr]
    else:
        codes, distinct = pd.factorize(pd.Series(given))
        values = list(distinct)
    return np.resize(codes, count), values


def factor_levels(given: Any) -> tuple[str, ...]:
    value = value_of(given, "col") if str(getattr(given, "dtype", "")) == "category" else None
    return value.levels if isinstance(value, Factor) else ()


def nth(given: Any, place: int, default: Any) -> Any:
    if given is None:
        return default
    codes, values = recycled(given, place + 1)
    return values[codes[place]]


def colour(given: Any) -> Any:
    """A number in the palette, one of R's names, or anything that matplotlib reads."""
    from matplotlib.colors import CSS4_COLORS, is_color_like, to_rgb

    if isinstance(given, Real) and (given == 0 or 1 <= float(given) < np.inf):
        return _NUMBERED[(int(float(given)) - 1) % len(_NUMBERED)] if float(given) >= 1 else "none"
    name = str(given).replace(" ", "").lower()
    stem, digits = re.fullmatch(r"(.*?)(\d*)", name).groups()  # type: ignore[union-attr]
    if digits and not stem:
        return colour(int(digits))
    if stem in ("gray", "grey") and int(digits or 75) <= 100:
        return (int(digits or 75) / 100,) * 3
    if stem in CSS4_COLORS and digits in _SHADES:
        parts = np.array(to_rgb(stem))
        return tuple(parts / (parts.max() or 1) * _SHADES[digits])
    for spelling in (given, {"transparent": "none", "navyblue": "navy"}.get(name, name)):
        if not isinstance(given, Real) and is_color_like(spelling):
            return spelling
    hint = suggestion(name, CSS4_COLORS) or " To colour by group, give factor(group)."
    raise PolyformulaError(f"`col` has {given!r}, which is not a colour.{hint}")


def symbol(given: Any) -> tuple[Any, bool]:
    """The marker for a `pch`, and whether it is filled."""
    if isinstance(given, Real) and given in range(len(_SYMBOLS)):
        return _SYMBOLS[int(float(given))], float(given) >= 15
    if given in (".", "*", "o", "-", *STROKES):
        return given.replace("-", "_"), given != "o"
    if isinstance(given, str) and re.fullmatch(r"\S", given) and given.isprintable():
        from matplotlib.textpath import TextPath
        from matplotlib.transforms import Affine2D

        glyph = TextPath((0, 0), given)
        middle = glyph.get_extents().get_points().mean(axis=0)
        return glyph.transformed(Affine2D().translate(*-middle)), True
    raise PolyformulaError(f"`pch` must be 0 to 25 or one visible character, not {given!r}.")


def _line_type(given: Any) -> Any:
    if given in _LINE_TYPES.values():
        return given
    if isinstance(given, Real) and 0 <= float(given) < np.inf:
        place = int(float(given))
        return list(_LINE_TYPES.values())[place and (place - 1) % 6 + 1]
    return _LINE_TYPES[match_choice(given, tuple(_LINE_TYPES), "lty")]
