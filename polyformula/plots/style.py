"""R's graphical parameters, which every plot takes, and their meaning in matplotlib's terms."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from inspect import signature
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Converter, as_object, as_value, choice, converter_for, whole
from polyformula.calls.function import FUNCTIONS
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.plots import mpl
from polyformula.plots.colours import colour
from polyformula.plots.devices import current_device
from polyformula.plots.plotmath import Look, as_lines, texts_of
from polyformula.plots.symbols import line_type
from polyformula.values.coercion import as_vector, sort_keys
from polyformula.values.kinds import (
    SECONDS_A_DAY,
    Factor,
    Floats,
    Integers,
    List,
    Times,
    Value,
    numbers,
)

# For plots that R lacks: Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, INK, GREY = "#CC79A7", "#56B4E9", "#000000", "#808080"
SERIES = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK, GREY)

LINE_WIDTH = 0.75  # in points, at lwd = 1

BY_ROW = ("col", "bg", "pch", "cex", "lty", "lwd")
_IN_TURN = (*BY_ROW, "type", "border", "density", "angle")

# R's arguments that change only the look, and that we accept but do not draw.
_COSMETIC = """
    ask crt err family fg fin lab lend lheight ljoin lmitre mai mar mex mgp mkh oma omd omi pin plt
    ps smo tck tcl xaxp yaxp ylbias xgap_axis ygap_axis gap_axis cex_sub col_sub font_sub verbose
    axis_lty inside warn_unused quiet vfont padj hadj lwd_ticks col_ticks equilogs edges pars
    boxlty boxlwd medlty medlwd medpch medcex medbg whisklwd staplewex staplelty staplelwd staplecol
    outwex outlty outlwd outbg show_names x_intersp y_intersp text_width text_font merge trace
    seg_len pt_lwd box_lwd box_lty title_col title_adj title_cex title_font leg_bg leg_bty xtick
    fixed cex_caption cex_oma_main cook_col cook_lty cook_legendChanges label_pos extend_ylim_f
    font_labels line_main gap horOdd verOdd zero_line fillOddEven off tol_ylab cex_id
    font_axis layout grid col_lines col_term lwd_term col_se lty_se lwd_se col_res col_smth lty_smth
    labcex lighting ltheta lphi ticktype nticks center_pch center_cex tl_cex tl_col tl_srt cl_cex
    number_cex tl_pos cl_pos useRaster shade
"""


def _label(given: object, name: str) -> str:
    if isinstance(items := as_object(given, name), List) and items.names:
        given = items[0]  # the others are its size and colour
    return as_lines(texts_of(given, name))


def _limits(given: object, name: str) -> tuple[float, ...]:
    """Dates become days, as on an axis."""
    value = as_vector(as_value(given, name))
    ends = () if isinstance(value, Factor) else on_axis(value)
    if np.shape(ends) != (2,) or not np.isfinite(ends).all():
        raise PolyformulaError(f"`{name}` must be two numbers, such as (0, 10), or two dates.")
    return tuple(ends)


def _several(given: object, name: str) -> Any:
    """One value or a vector, kept as it is: a factor's name and levels make a legend."""
    if isinstance(given, Mapping):
        raise PolyformulaError(f"`{name}` must be one value or a vector, not a dict.")
    return given if len(as_vector(as_value(given, name))) else None


def _sizes(given: object, name: str) -> Floats | None:
    value = as_vector(as_value(given, name))
    if isinstance(value, Factor) and value.is_text:
        raise PolyformulaError(f"`{name}` must be numbers, not text.")
    sizes = on_axis(value)
    return np.nan_to_num(sizes, posinf=0, neginf=0) if np.isfinite(sizes).any() else None


def _letters(allowed: str) -> Converter:
    """R reads only the first letter of each, so "line" is "l"."""

    def convert(given: object, name: str) -> str | list[str] | None:
        found = [choice(word[:1], name, tuple(allowed)) for word in texts_of(given, name)]
        return found[0] if len(found) == 1 else found or None

    return convert


def _is_unclipped(given: object, name: str) -> bool:
    return bool(places(given, name).any())  # NA reaches furthest of all


def _direction(given: object, name: str) -> int:
    if (direction := whole(given, name)) not in range(4):
        raise PolyformulaError(f"`{name}` must be 0, 1, 2 or 3, not {direction}.")
    return direction


def _axis_letters(given: object, name: str) -> str:
    if not (isinstance(given, str) and set(given) <= {"x", "y"}):
        raise PolyformulaError(f'`{name}` must be "x", "y" or "xy", not {given!r}.')
    return given


Label = Annotated[Any, _label]
Limits = Annotated[Any, _limits]
Several = Annotated[Any, _several]
Sizes = Annotated[Any, _sizes]


@dataclass(frozen=True)
class Style:
    """The parameters that are drawn, each with its check. None stands for the plot's default."""

    main: Label = None
    sub: Label = None
    xlab: Label = None
    ylab: Label = None
    xlim: Limits = None
    ylim: Limits = None
    log: Annotated[Any, _axis_letters] = None
    type: Annotated[Any, _letters("plbochsSn")] = None
    asp: Sizes = None
    ann: bool | None = None
    axes: bool | None = None
    frame_plot: bool | None = None
    bty: Annotated[Any, _letters("ol7cu[]nOLCU")] = None
    pty: Literal["m", "s"] | None = None
    las: Annotated[Any, _direction] = None
    xaxt: Annotated[Any, _letters("sltn")] = None
    yaxt: Annotated[Any, _letters("sltn")] = None
    xaxs: Literal["r", "i"] | None = None
    yaxs: Literal["r", "i"] | None = None
    xpd: Annotated[Any, _is_unclipped] = None
    col: Several = None
    bg: Several = None
    border: Several = None
    density: Sizes = None
    angle: Sizes = None
    pch: Several = None
    cex: Sizes = None
    lty: Several = None
    lwd: Sizes = None
    font: Sizes = None
    adj: Sizes = None
    srt: float | None = None
    cex_main: Sizes = None
    cex_lab: Sizes = None
    cex_axis: Sizes = None
    col_main: Several = None
    col_lab: Several = None
    col_axis: Several = None
    font_main: Sizes = None
    font_lab: Sizes = None
    _: KW_ONLY
    ink: Any = INK  # par()'s `col`, which fills nothing
    ax: object = None  # an Axes for each panel, or None for the device's next
    function: str = "plot"  # the one that was called

    def defaults(self, **values: Any) -> "Style":
        return replace(self, **{k: v for k, v in values.items() if getattr(self, k) is None})

    @property
    def pen(self) -> Any:
        """The colours of lines and text."""
        return self.ink if self.col is None else self.col

    def line(self, place: int = 0) -> Look:
        """The properties of one line among several, which take the values given in turn."""
        return {
            "color": colour(nth(self.pen, place, None)),
            "linestyle": line_type(nth(self.lty, place, 1)),
            "linewidth": LINE_WIDTH * nth(self.lwd, place, 1),
            "clip_on": not self.xpd,
        }

    def series(self, place: int) -> "Style":
        """The style of one series among several, which take the values given in turn."""
        return replace(self, **{k: nth(getattr(self, k), place, None) for k in _IN_TURN})

    def on_rows(self, count: int, rows: Any) -> "Style":
        """With each point's colour, symbol and size, for some of `count` points."""
        changes: dict[str, Any] = {}
        for name in ("col", "bg", "pch", "cex"):
            if np.size(getattr(self, name)) > 1:
                codes, values = coded(getattr(self, name), count)
                changes[name] = PerPoint(codes[rows], values)
        return replace(self, **changes)


_CHECKS = {each.name: converter_for(each.type) for each in fields(Style) if not each.kw_only}
PARAMETERS = (*_CHECKS, *_COSMETIC.split())


@dataclass(frozen=True)
class PerPoint:
    codes: Integers
    values: list[Any]


def read_style(
    graphical: Mapping[str, Any], function: str | Callable[..., object] = "plot", **own: object
) -> Style:
    """A call's graphical arguments and the function's `own`, over the settings of `par`.

    `function` is its name, or is one of the methods of `plot`.
    """
    settings, given = current_device().settings, {**graphical, **own}
    values = {k: v for k, v in settings.items() if k not in ("col", "bg", "adj")}
    ax, ink = given.pop("ax", None), nth(settings.get("col"), 0, INK)
    values |= {parameter_name(k, function): v for k, v in given.items() if v is not None}
    name = function if isinstance(function, str) else "plot"
    return Style(**checked_parameters(values), ink=ink, ax=ax, function=name)


def checked_parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that are drawn, as `Style` holds them."""
    return {
        k: check(v, k) for k, v in values.items() if v is not None and (check := _CHECKS.get(k))
    }


def parameter_name(keyword: str, function: str | Callable[..., object]) -> str:
    """The parameter that a keyword names or shortens. As in R, a stranger only gets a warning.

    It is an error if it may be one of the function's own arguments, which decide what is plotted.
    """
    name = keyword.replace(".", "_")
    longer = [name] if name in PARAMETERS else [x for x in _CHECKS if x.startswith(name)]
    if len(longer) == 1:
        return longer[0]
    called, body = (
        ("plot", function) if callable(function) else (function, FUNCTIONS[function].body)
    )
    own = [x for x in (*signature(body).parameters, "subset") if x not in (*PARAMETERS, name)]
    if hint := suggestion(name, own):
        raise PolyformulaError(f"{called}() has no argument `{keyword}`.{hint}")
    warn(f"`{keyword}` is not a graphical parameter, and is ignored.{suggestion(name, _CHECKS)}")
    return ""


def on_axis(value: Value, axis: "mpl.Axis | None" = None) -> Floats:
    """Where values stand on an axis, which is told if they are dates. Levels count from 1."""
    if isinstance(value, Factor):
        return sort_keys(value) + 1.0
    if not isinstance(value, Times):
        return numbers(value)
    if axis is not None:
        axis.axis_date()
        axis.set_major_formatter(mpl.ConciseDateFormatter(axis.get_major_locator()))
    return value.values / SECONDS_A_DAY


def places(given: object, name: str) -> Floats:
    """The positions of an argument's values, in one dimension."""
    value = as_vector(as_value(given, name))
    if isinstance(value, Factor) and value.is_text:
        raise PolyformulaError(f"`{name}` must be numbers or dates, not text.")
    return on_axis(value)


def coded(given: Any, count: int) -> tuple[Integers, list[Any]]:
    """A code for each of `count` rows, and the codes' values. A factor counts from 1, as in R."""
    if isinstance(given, PerPoint):
        return given.codes, given.values
    if np.ndim(given) == 0 and not isinstance(given, Factor):
        return np.zeros(count, np.intp), [given]
    items = places(given, "col") if factor_levels(given) else np.ravel(np.array(given, object), "F")
    codes, distinct = pd.factorize(items, use_na_sentinel=False)
    return np.resize(codes, count), list(distinct)


def factor_levels(given: object) -> tuple[str, ...]:
    is_factor = str(getattr(given, "dtype", "")) == "category"
    return as_vector(as_value(given, "col")).levels if is_factor else ()  # type: ignore[union-attr]


def nth(given: object, place: int, default: object) -> Any:
    if given is None:
        return default
    codes, values = coded(given, place + 1)
    return values[codes[place]]


def each_of(given: object, count: int, convert: Callable[[Any], Any] = lambda x: x) -> list[Any]:
    """A converted value for each of `count` rows."""
    codes, values = coded(given, count)
    return list(map(list(map(convert, values)).__getitem__, codes.tolist()))
