"""`par` and `layout`, which hold settings for the plots that follow."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, as_object, flag
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.plots.canvas import SHOWN, current_axes, finish, panels
from polyformula.plots.devices import WHOLE_PAGE, Device, PageLayout, current_device, overlay
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import addition, chart
from polyformula.plots.style import Style, checked_parameters, parameter_name, places, read_style
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Floats, List, numbers

# R's defaults, but for `bty` and `las`. Any other parameter is NULL until it is set.
# fmt: off
_DEFAULTS: dict[str, Any] = {
    "adj": 0.5, "ann": True, "ask": False, "bg": "white", "bty": "l", "cex": 1, "cex_axis": 1,
    "cex_lab": 1, "cex_main": 1.2, "col": "black", "col_axis": "black", "col_lab": "black",
    "col_main": "black", "fg": "black", "fig": WHOLE_PAGE, "font": 1, "font_axis": 1, "font_lab": 1,
    "font_main": 2, "las": 1, "lty": "solid", "lwd": 1, "mai": (1.02, 0.82, 0.82, 0.42),
    "mar": (5.1, 4.1, 4.1, 2.1), "mfcol": (1, 1), "mfrow": (1, 1), "mgp": (3, 1, 0), "new": False,
    "oma": (0, 0, 0, 0), "pch": 1, "pty": "m", "srt": 0, "usr": WHOLE_PAGE, "xaxs": "r",
    "xaxt": "s", "xlog": False, "xpd": False, "yaxs": "r", "yaxt": "s", "ylog": False,
}
# fmt: on


@r_function("par", package="graphics", pairs=False, effects=Effect.SETS | Effect.INVISIBLE)
def par(
    *given: object, no_readonly: bool = False, **settings: object
) -> "dict[str, Any] | Floats | float | str | None":
    """Set graphical parameters, and return their old values; or look up those that are named.

    `mfrow` and `mfcol` divide the page, and `new=True` puts the next plot over the last. Margins
    are accepted, but each page makes its own room. Closing the figure forgets the settings.

    >>> old = r.par(mfrow=(1, 2))
    >>> r.par("mfrow").tolist()
    [1, 2]
    >>> _ = r.par(old)
    """
    device, asked = current_device(), []
    for each in given:
        if isinstance(items := as_object(each, "par"), List) and items.names:
            settings = dict(zip(items.names, items)) | settings
        else:
            asked += texts_of(each, "par")
    if "mfg" in settings:
        raise PolyformulaError("par() fills the panels in turn. For `mfg`, give layout() an order.")
    names = {key: key.replace(".", "_") for key in (*asked, *settings)}
    names |= {key: parameter_name(key, "par") for key, x in names.items() if x not in _DEFAULTS}
    now = _values(device)
    wanted = filter(None, names.values()) if given or settings else now
    old = {name.replace("_", "."): now.get(name) for name in wanted}
    if "mfrow" in settings:  # these may be all the old settings, being put back
        settings.pop("usr", None)
    changes = {names[key]: value for key, value in settings.items() if names[key]}
    read = checked_parameters(changes)
    for name, value in changes.items():
        _change(device, name, value, read.get(name, value))
    return next(iter(old.values()), None) if len(asked) == 1 and not settings else old


def _values(device: Device) -> dict[str, Any]:
    values = _DEFAULTS | device.settings
    values["mfcol"] = values["mfrow"] = device.layout.cells.shape
    if ax := device.current_axes():
        ends = (x.get_transform().transform(x.get_view_interval()) for x in (ax.xaxis, ax.yaxis))
        values["usr"] = np.concatenate(list(ends))
        values |= {"xlog": ax.get_xscale() == "log", "ylog": ax.get_yscale() == "log"}
    return {name: np.array(x) if isinstance(x, tuple) else x for name, x in values.items()}


def _change(device: Device, name: str, value: object, read: object) -> None:
    if name in ("mfrow", "mfcol"):
        rows, columns = map(int, _numbers(value, name, 2))
        if min(rows, columns) < 1:
            raise PolyformulaError(f"`{name}` needs at least one row and one column.")
        _divide(device, PageLayout.grid(rows, columns, "C" if name == "mfrow" else "F"))
    elif name == "usr":
        _rescale(device, _numbers(value, name, 4))
    elif name == "new":
        device.settings[name] = value is not None and flag(value, name)
    elif value is None or _is_default(read, name):
        device.settings.pop(name, None)
    else:
        device.settings[name] = _region(value) if name == "fig" else value


def _is_default(value: Any, name: str) -> bool:
    """Such a setting is dropped, so that a plot's own default can still differ from it."""
    return pd.Index(np.ravel(value)).equals(pd.Index(np.ravel(_DEFAULTS.get(name, []))))


def _numbers(given: object, name: str, count: int) -> Floats:
    values = places(given, name)
    if len(values) != count or not np.isfinite(values).all():
        raise PolyformulaError(f"`{name}` must be {count} numbers.")
    return values


def _region(given: object) -> tuple[float, ...]:
    left, right, bottom, top = _numbers(given, "fig", 4)
    if not (0 <= left < right <= 1 and 0 <= bottom < top <= 1):
        raise PolyformulaError("`fig` must be the left, right, bottom and top, from 0 to 1.")
    return left, right, bottom, top


def _divide(device: Device, layout: PageLayout) -> None:
    device.layout, device.vacant = layout, []
    for name in ("fig", "cex"):
        device.settings.pop(name, None)


def _rescale(device: Device, limits: Floats) -> None:
    """What was drawn stays where it is, so the new coordinates belong to axes of their own."""
    if (under := device.current_axes()) and not np.allclose(limits, _values(device)["usr"]):
        device.select(ax := overlay(under))
        ax.set(xlim=limits[:2], ylim=limits[2:])
        ax.set_axis_off()
        SHOWN[ax] = []


@r_function("layout", package="graphics", effects=Effect.SETS | Effect.INVISIBLE)
def layout(
    mat: object,
    widths: Numbers | None = None,
    heights: Numbers | None = None,
    respect: object = False,
) -> int:
    """Divide the page: each cell of `mat` has the number of its panel. Returns their count."""
    cells = np.atleast_2d(numbers(value_of(mat, "mat")).T).T
    used = np.unique(cells[cells != 0])
    if cells.ndim > 2 or not len(used) or not np.array_equal(used, np.arange(len(used)) + 1):
        raise PolyformulaError("`mat` must be a matrix with each of the numbers 1, 2, ... or 0.")
    ratios = [
        None if given is None else np.append(given, np.ones(count))[:count]
        for given, count in ((widths, cells.shape[1]), (heights, cells.shape[0]))
    ]
    if not all(each is None or ((each > 0) & (each < np.inf)).all() for each in ratios):
        raise PolyformulaError("`widths` and `heights` must be above 0.")
    _divide(current_device(), PageLayout(cells.astype(np.intp), *ratios))
    return len(used)


@chart("plot.new", "frame")
def plot_new() -> None:
    """Start an empty panel, with coordinates from 0 to 1."""
    with panels(1, Style()) as (ax,):
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        ax.set_axis_off()


@addition("plot.window")
def plot_window(xlim: Numbers, ylim: Numbers, **graphical: object) -> None:
    """Set the coordinates of the panel that `plot_new` started."""
    style = read_style(graphical, "plot.window", xlim=xlim, ylim=ylim)
    ax = current_axes(style)
    ax.set(**{f"{letter}scale": "log" for letter in style.log or ""})
    finish(ax, style, axes=False)
    ax.set_axis_on()
