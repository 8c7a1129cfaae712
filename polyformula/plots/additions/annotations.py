"""Text in a plot and around it, and its axes, box and grid."""

import numpy as np

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import held_pair
from polyformula.plots import mpl
from polyformula.plots.additions.series import coordinates
from polyformula.plots.canvas import (
    current_axes,
    lettering,
    name_ticks,
    side_name,
    style_ticks,
    text_scale,
    write_titles,
)
from polyformula.plots.devices import page_of
from polyformula.plots.marks import together
from polyformula.plots.plotmath import Look, Math, as_lines, text_in, texts_of
from polyformula.plots.results import addition, invisible
from polyformula.plots.style import nth, places, read_style
from polyformula.text.numbers import format_numbers
from polyformula.values.kinds import Floats, Integers
from polyformula.values.limits import check_size

# By `pos`: the way from a point to its text.
_BESIDE = {1: (0, -1), 2: (-1, 0), 3: (0, 1), 4: (1, 0)}


def _aligned(across: float, up: float) -> dict[str, str]:
    """From R's `adj`, which is 0 for the left or the bottom of a text, and 1 for the far side."""
    column, row = (round(2 * np.clip(share, 0, 1)) for share in (across, up))
    return {"ha": ("left", "center", "right")[column], "va": ("bottom", "center", "top")[row]}


@addition("text", shows_names=True)
def text(
    x: object,
    y: object = None,
    labels: object = None,
    adj: object = None,
    pos: Numbers = (),
    offset: float = 0.5,
    **graphical: object,
) -> "list[mpl.Text]":
    """Write labels, by default 1, 2, ..., at points or with `pos` below (1), left, above or right.

    `x` may be a formula with `data`, and then `labels="~ name"` comes from the data too.
    """
    if labels is None and not isinstance(x, str) and (held_pair(x) or _is_text(y)):
        y, labels = None, y
    if y is not None and not isinstance(x, str):
        x, y = together(places(x, "x"), places(y, "y"))
    graphical["labels"] = labels
    across, up = coordinates("text", Caller(), x, y, graphical)
    labels = graphical.pop("labels")
    texts = texts_of(np.arange(len(up)) + 1 if labels is None else labels, "labels")
    ax = current_axes(style := read_style(graphical, "text", adj=adj))
    if not set(pos) <= _BESIDE.keys():
        raise PolyformulaError("`pos` must be 1, 2, 3 or 4.")
    check_size(max(len(texts), len(up)), "text()", 50_000, "labels")
    shares = np.append([] if style.adj is None else style.adj, [0.5, 0.5])
    written: list[mpl.Text] = []
    for k, (a, b, j) in enumerate(zip(*together(across, up, np.arange(len(texts))))):
        way = np.array(_BESIDE[pos[k % len(pos)]] if len(pos) else (0, 0))
        look = lettering(ax, texts[j], style.cex, style.pen, style.font, k)
        look |= _aligned(*((1 - way) / 2 if len(pos) else shares[:2]))
        if texts[j] and np.isfinite(a + b):
            shift = way * offset * 12 * text_scale(ax)
            look |= {"rotation": np.nan_to_num(style.srt or 0), "rotation_mode": "anchor"}
            look |= {"annotation_clip": False, "clip_on": not style.xpd, "in_layout": style.xpd}
            written.append(ax.annotate(texts[j], (a, b), shift, textcoords="offset points", **look))
    return invisible(written)


def _is_text(given: object) -> bool:
    try:
        places(given, "y")
    except PolyformulaError:
        return True
    return False


@addition("identify", pairs=False)
def identify(x: object, *others: object, **graphical: object) -> Integers:
    """The points that were clicked: none, as in R when it runs a script. It waits for no click."""
    return np.empty(0, np.int64)


@addition("title")
def title(
    main: object = None,
    sub: object = None,
    xlab: object = None,
    ylab: object = None,
    line: object = None,
    outer: bool = False,
    **graphical: object,
) -> None:
    """Give titles to the current plot or, if `outer`, to its page."""
    ax = current_axes(
        style := read_style(graphical, "title", main=main, sub=sub, xlab=xlab, ylab=ylab)
    )
    if not outer:
        return write_titles(ax, style)
    for words, side in ((style.main, 3), (style.xlab, 1), (style.sub, 1), (style.ylab, 2)):
        if words:
            look = (1.2, style.col_main, 2) if side == 3 else (style.cex_lab, style.col_lab, 1)
            _write_on_page(page_of(ax), words, side, lettering(ax, words, *look))
    return None


@addition("mtext", pairs=False)
def mtext(
    text: object,
    side: Numbers = (3,),
    line: Numbers = (0,),
    outer: bool = False,
    at: object = None,
    **graphical: object,
) -> None:
    """Write in a margin of the plot or, if `outer`, of its page. Sides count as in `rug`."""
    ax = current_axes(style := read_style(graphical, "mtext"))
    texts, spots = texts_of(text, "text"), places(np.nan if at is None else at, "at")
    settings = together(np.arange(len(texts)), side, line, spots)
    for k, (j, edge, distance, spot) in enumerate(zip(*settings)):
        look = lettering(ax, texts[j], style.cex, style.pen, style.font, k)
        is_far, is_across = side_name(edge) in ("top", "right"), edge % 2 == 1
        if outer:
            _write_on_page(page_of(ax), texts[j], edge, look)
            continue
        order, adj = slice(None, None, 1 if is_across else -1), nth(style.adj, k, 0.5)
        along = ("axes fraction", adj) if np.isnan(spot) else ("data", spot)
        systems, place = zip(*[along, ("axes fraction", float(is_far))][order])
        away = (3 + 12 * distance * text_scale(ax)) * (1 if is_far else -1)
        shift = (0, away) if is_across else (away, 0)
        is_turned = style.las in ((2, 3) if is_across else (None, 0, 3))
        is_parallel = is_turned != is_across
        shares = [adj if is_parallel else 0.5, not is_far][order]
        look |= _aligned(*shares) | {"rotation": 90 * is_turned, "annotation_clip": False}
        ax.annotate(texts[j], place, shift, systems, "offset points", **look)


def _write_on_page(page: "mpl.Figure", words: str, side: int, look: Look) -> None:
    """Under any text that the side has already."""
    name, look = side_name(side), look | {"fontsize": max(look["fontsize"], 11), "gid": str(side)}
    earlier = [x for x in page.texts if x.get_gid() == look["gid"]]
    words = as_lines([*map(text_in, earlier), words])
    look["parse_math"] = isinstance(words, Math)
    write = {"top": page.suptitle, "bottom": page.supxlabel, "left": page.supylabel}.get(name)
    if write:
        write(words, **look)
    else:
        page.text(1, 0.5, words, rotation=90, ha="right", va="center", **look)


@addition("axis", pairs=False)
def axis(
    side: int,
    at: object = None,
    labels: object = True,
    tick: bool = True,
    line: object = None,
    pos: float | None = None,
    **graphical: object,
) -> Floats:
    """Add an axis, and return the places of its ticks. Sides count as in `rug`."""
    ax = current_axes(style := read_style(graphical, "axis"))
    name, letter = side_name(side), "yx"[side % 2]
    own, other = (ax.xaxis, ax.yaxis)[:: 1 if side % 2 else -1]
    ticks = _visible_ticks(own) if at is None else places(at, "at")
    is_flag = isinstance(labels, bool | np.bool_ | None)
    texts = _tick_labels(own, ticks) if is_flag else texts_of(labels, "labels")
    if len(texts) != len(ticks):
        raise PolyformulaError(f"`at` has {len(ticks)} places, but `labels` has {len(texts)}.")
    holder, limits = ax, tuple(own.get_view_interval())
    if side > 2 or pos is not None or own.get_ticklabels():  # the plot's own axis must stay
        low, high = other.get_view_interval()
        place = name if pos is None else (pos - low) / (high - low)
        holder = getattr(ax, f"secondary_{letter}axis")(place)
        own = getattr(holder, f"{letter}axis")
        own.set_ticks_position(name)
    is_shown = (min(limits) <= ticks) & (ticks <= max(limits))
    name_ticks(holder, [x for x, shown in zip(texts, is_shown) if shown], ticks[is_shown], letter)
    style_ticks(own, style)
    look = style.line()["color"]
    shown: Look = {name: tick, f"label{name}": not is_flag or labels is None or bool(labels)}
    own.set_tick_params(color=look, length=3.5, **shown)
    holder.spines[name].set(visible=tick or holder.spines[name].get_visible(), color=look)
    return np.sort(ticks)


def _visible_ticks(axis: "mpl.Axis") -> Floats:
    ticks, (low, high) = np.asarray(axis.get_majorticklocs()), sorted(axis.get_view_interval())
    return ticks[(low <= ticks) & (ticks <= high)]


def _tick_labels(axis: "mpl.Axis", ticks: Floats) -> list[str]:
    if isinstance(formatter := axis.get_major_formatter(), mpl.ConciseDateFormatter):
        return formatter.format_ticks(ticks)
    return [cell.strip() for cell in format_numbers(np.round(ticks, 14))]


@addition("box")
def box(which: str = "plot", **graphical: object) -> None:
    """Draw a box around the current plot."""
    ax = current_axes(style := read_style(graphical, "box"))
    if which == "plot" and style.bty != "n":
        ax.spines[:].set(visible=True, **style.line() | {"clip_on": False})


@addition("grid")
def grid(
    nx: object = None, ny: object = ..., col: object = "lightgray", **graphical: object
) -> None:
    """Add grid lines at the ticks, or that make `nx` by `ny` cells. NA gives none."""
    ax = current_axes(style := read_style({"lty": 3} | graphical, "grid", col=col))
    ny = nx if ny is ... else ny
    for axis, draw, cells in (ax.xaxis, ax.axvline, nx), (ax.yaxis, ax.axhline, ny):
        count = int(np.nan_to_num(places(cells, "nx")).clip(0, 1000).max(initial=0))
        low, high = axis.get_view_interval()
        evenly = np.linspace(low, high, count + 1)[1:-1]
        for place in _visible_ticks(axis) if cells is None else evenly:
            draw(place, zorder=0.5, **style.line())
