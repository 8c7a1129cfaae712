"""R's colours: its names, its palette of numbered colours, and the functions that mix them.

`colours.json` has the names, which are those of the X Window System, in R's order.
"""

import colorsys
import json
from collections.abc import Callable
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Numbers, Strings, as_value, count
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, suggestion
from polyformula.plots import mpl
from polyformula.values.coercion import as_codes, as_vector, strings_of, text_of
from polyformula.values.kinds import (
    Factor,
    Floats,
    Value,
    is_matrix,
    matrix_of,
    names_of,
    numbers,
    with_names,
)
from polyformula.values.limits import MAX_LEVELS, check_size

_PALETTES = {
    "R4": "black #DF536B #61D04F #2297E6 #28E2E5 #CD0BBC #F5C710 gray62",
    "R3": "black red green3 blue cyan magenta yellow gray",
    "Okabe-Ito": "black #E69F00 #56B4E9 #009E73 #F0E442 #0072B2 #D55E00 #CC79A7 gray60",
}
_palette = _PALETTES["R4"].split()


@cache
def _named() -> dict[str, str]:
    return json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))


def colour(given: Any) -> Any:
    """A number in the palette, one of R's names, or anything that matplotlib reads."""
    name = str(given).replace(" ", "").lower()
    if pd.isna(given) or given == 0 or name in ("0", "transparent", "na"):
        return "none"
    if name.isdecimal() or (isinstance(given, Real | np.bool_) and 1 <= float(given) < np.inf):
        return colour(_palette[(int(float(given)) - 1) % len(_palette)])
    if name in _named() or (isinstance(given, str | tuple) and mpl.is_color_like(given)):
        return _named().get(name, given)
    hint = suggestion(name, _named()) or " To colour by group, give factor(group)."
    raise PolyformulaError(f"{given!r} is not a colour.{hint}")


def _channels(given: Value | None) -> Floats:
    """A row of red, green, blue and opacity, from 0 to 1, for each colour."""
    colours = map(colour, strings_of(as_codes(as_vector(given), "A colour")))
    return mpl.to_rgba_array(["#FFFFFF00" if x == "none" else x for x in colours])


def _codes(*channels: Floats | None, rev: bool = False) -> Factor:
    """Text such as "#FF0000" from red, green, blue and any opacity, which are recycled."""
    given = [np.atleast_1d(each) for each in channels if each is not None]
    size = max(map(len, given)) if all(map(len, given)) else 0
    rows = np.column_stack([np.resize(each, size) for each in given])
    if not (np.abs(rows - 0.5) <= 0.5 + 1e-9).all():
        raise PolyformulaError("The parts of a colour must lie from 0 to 1, or to `maxColorValue`.")
    levels = (rows[:: -1 if rev else 1] * 255 + 0.5).astype(np.uint8)
    return text_of([f"#{bytes(row).hex().upper()}" for row in levels])


def _from_hsv(*parts: Any) -> Floats:
    rows = np.nan_to_num(np.column_stack(np.broadcast_arrays(*parts))).tolist()
    return np.array([colorsys.hsv_to_rgb(*row) for row in rows]).reshape(-1, 3).T


def _steps(first: Any, last: Any, n: int) -> Floats:
    check_size(n, "This", MAX_LEVELS, "colours")
    return np.linspace(first, last, count(n, "n"))


def _between(stops: Floats, n: int) -> Floats:
    """`n` rows evenly along these. Channels are truncated, so np.interp's rounding would show."""
    places, known = _steps(0, 1, count(n, "n")), np.linspace(0, 1, len(stops))
    below = known.searchsorted(places, "right") - 1
    shares = (places - known[below]) / np.diff(known, append=2)[below]
    return stops[below] + np.diff(stops, axis=0, append=stops[-1:])[below] * shares[:, None]


@r_function("colors", "colours", package="grDevices")
def colors() -> Value:
    """The names of R's 657 colours."""
    return text_of(list(_named()))


@r_function(
    "palette",
    package="grDevices",
    effects=Effect.SETS | Effect.INVISIBLE,
    effects_with={("value", None): Effect.READS},
)
def palette(value: ArrayLike = None) -> Value:
    """The colours that numbers stand for. Set them to colours, "R3", "Okabe-Ito" or "default"."""
    before, given = text_of(_palette), strings_of(value)
    if len(given) == 1:
        name = match_choice(given[0], ("default", *_PALETTES), "value")
        _palette[:] = _PALETTES.get(name, _PALETTES["R4"]).split()
    elif given:
        names = {code: name for name, code in reversed(_named().items())}
        codes = (x[:7] if x[7:] == "FF" else x for x in strings_of(_codes(*_channels(value).T)))
        _palette[:] = [names.get(code, code) for code in codes]
    return before


@r_function("rgb", package="grDevices", pairs=False)
def rgb(
    red: ArrayLike,
    green: Numbers | None = None,
    blue: Numbers | None = None,
    alpha: Numbers | None = None,
    names: Strings | None = None,
    maxColorValue: float = 1,
) -> Value:
    """Colours from their parts. `red` may be a matrix of all three."""
    if is_matrix(red) and red.shape[1] >= 3 and green is None:
        red, green, blue = numbers(red).T[:3]
    if green is None or blue is None:
        raise PolyformulaError("rgb() needs red, green and blue.")
    parts = [x for x in (numbers(as_vector(red)), green, blue, alpha) if x is not None]
    codes = _codes(*((np.trunc(x) if maxColorValue == 255 else x) / maxColorValue for x in parts))
    if names is not None and len(names) != len(codes):
        raise PolyformulaError(f"`names` needs a name for each of the {len(codes)} colours.")
    return with_names(codes, names)


@r_function("col2rgb", package="grDevices")
def col2rgb(col: ArrayLike, alpha: bool = False) -> Value:
    """A column of red, green and blue, from 0 to 255, for each colour."""
    levels = np.rint(_channels(col).T[: 3 + alpha] * 255).astype(np.int64)
    return matrix_of(levels, names_of(col), ["red", "green", "blue", "alpha"][: 3 + alpha])


@r_function("adjustcolor", package="grDevices")
def adjustcolor(
    col: ArrayLike, alpha_f: float = 1, red_f: float = 1, green_f: float = 1, blue_f: float = 1
) -> Value:
    """Colours with their opacity, or their other parts, multiplied."""
    return _codes(*(_channels(col) * [red_f, green_f, blue_f, alpha_f]).clip(0, 1).T)


@r_function("alpha", package="scales", pairs=False)
def alpha(colour: ArrayLike, alpha: Numbers) -> Value:
    """Colours with this opacity, from 0 to 1."""
    return _codes(*_channels(colour).T[:3], np.clip(alpha, 0, 1))


@r_function("gray", "grey", package="grDevices")
def gray(level: Numbers, alpha: Numbers | None = None) -> Value:
    """Greys, from 0 for black to 1 for white."""
    return _codes(level, level, level, alpha)


@r_function("gray.colors", "grey.colors", package="grDevices")
def gray_colors(
    n: int,
    start: float = 0.3,
    end: float = 0.9,
    gamma: float = 2.2,
    alpha: Numbers | None = None,
    rev: bool = False,
) -> Value:
    """`n` greys that look evenly spaced."""
    ends = np.power([start, end], gamma)
    level = np.round(_steps(ends[0], ends[1], n) ** np.divide(1, gamma), 14)
    return _codes(level, level, level, alpha, rev=rev)


@r_function("rainbow", package="grDevices")
def rainbow(
    n: int,
    s: float = 1,
    v: float = 1,
    start: float = 0,
    end: float | None = None,
    alpha: Numbers | None = None,
    rev: bool = False,
) -> Value:
    """`n` hues around the colour wheel."""
    end = max(1, n - 1) / max(1, n) if end is None else end
    return _codes(*_from_hsv(_steps(start, end + (start > end), n) % 1, s, v), alpha, rev=rev)


@r_function("heat.colors", package="grDevices")
def heat_colors(n: int, alpha: Numbers | None = None, rev: bool = False) -> Value:
    """`n` colours from red to yellow, of which the last quarter fade towards white."""
    pale = count(n, "n") // 4
    hues = np.append(_steps(0, 1 / 6, n - pale), np.full(pale, 1 / 6))
    strengths = np.append(np.ones(n - pale), 1 - (np.arange(pale) + 0.5) / pale)
    return _codes(*_from_hsv(hues, strengths, 1), alpha, rev=rev)


@r_function("terrain.colors", package="grDevices")
def terrain_colors(n: int, alpha: Numbers | None = None, rev: bool = False) -> Value:
    """`n` colours from green, through yellow and brown, to white."""
    green, yellow, white = (1 / 3, 1, 0.65), (1 / 6, 1, 0.9), (0, 0, 0.95)
    ramp = np.vstack([_steps(green, yellow, n // 2), _steps(yellow, white, n - n // 2 + 1)[1:]])
    return _codes(*_from_hsv(*ramp.T), alpha, rev=rev)


@r_function("colorRampPalette", package="grDevices")
def colorRampPalette(colors: object) -> Callable[[int], Any]:
    """A function that gives `n` colours, evenly spaced along the way through these."""
    stops = np.rint(_channels(as_value(colors, "colors"))[:, :3] * 255)
    if not len(stops):
        raise PolyformulaError("colorRampPalette() needs colours.")
    return lambda n: rgb(_between(stops / 255, n) * 255, maxColorValue=255)


@r_function("gg.col", package="plot3D")
def gg_col(n: int = 100, alpha: Numbers = (1,)) -> Value:
    """`n` colours from blue, through green and orange, to black."""
    stops = _channels(text_of(["#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "black"]))
    return _codes(*np.trunc(_between(np.rint(stops[:, :3] * 255), n)).T / 255, alpha)
