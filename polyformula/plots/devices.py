"""Where plots go: R's devices, each with its pages, their panels and its `par` settings.

The screen's pages are pyplot's figures. A file's pages are not, so they open no window.
"""

import atexit
import math
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from polyformula.calls.effects import Effect
from polyformula.calls.function import defined, r_function
from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.colours import colour
from polyformula.values.kinds import Floats, Integers, Value, with_names
from polyformula.values.limits import check_size

_UNSEEN = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")  # backends that show nothing
_MOST_UNSEEN_PAGES = 15
_PANEL_INCHES, _LARGEST_PAGE = (4.6, 3.8), (13.8, 10.0)
_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4}
_WRITES = Effect.WRITES | Effect.SETS
WHOLE_PAGE = (0.0, 1.0, 0.0, 1.0)

FileName: TypeAlias = str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class PageLayout:
    """How a page is divided. Each cell has the number of its panel, from 1, or 0."""

    cells: Integers
    widths: Floats | None = None
    heights: Floats | None = None

    @staticmethod
    def holding(count: int, across: int | None = None) -> "PageLayout":
        across = across or (count if count <= 3 else math.ceil(math.sqrt(count)))
        return PageLayout.grid(math.ceil(count / across), across)

    @staticmethod
    def grid(rows: int, columns: int, order: Literal["C", "F"] = "C") -> "PageLayout":
        check_size(rows * columns, "This layout", 2500, "panels")
        return PageLayout(np.arange(1, rows * columns + 1).reshape((rows, columns), order=order))


@dataclass(eq=False)
class Device:
    """The screen, and what a file has in common with it."""

    name: str = "matplotlib"
    inches: tuple[float, float] | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # those of par() that were changed
    layout: PageLayout = field(default_factory=lambda: PageLayout.grid(1, 1))
    page: "mpl.Figure | None" = None
    vacant: list["mpl.SubplotSpec"] = field(default_factory=list)  # the page's places to fill

    def current_axes(self) -> "mpl.Axes | None":
        return mpl.pyplot.gca() if mpl.pyplot.get_fignums() and mpl.pyplot.gcf().axes else None

    def select(self, ax: "mpl.Axes") -> None:
        if ax.figure.canvas.manager is not None:
            mpl.pyplot.sca(ax)

    def is_closed(self) -> bool:
        """Whether its window was closed, or its notebook cell has ended."""
        return self.page is not None and not is_open(self.page)

    def new_axes(self, count: int, layout: PageLayout | None = None) -> list["mpl.Axes"]:
        """The next panels. With a `layout`, or if the page is not divided, they get a page.

        The panels of a `layout` are left for the caller to space: there may be hundreds.
        """
        is_spaced = layout is None
        if layout is None and (offered := self._offered(count)):
            return offered
        under = self.current_axes() if self.settings.pop("new", False) and count == 1 else None
        left, right, bottom, top = region = self.settings.get("fig", WHOLE_PAGE)
        if count == 1 and tuple(region) != WHOLE_PAGE:
            page = under.figure if under else self._turn_page(self.layout, False)
            width, height = right - left, top - bottom
            box = left + 0.14 * width, bottom + 0.14 * height, 0.8 * width, 0.76 * height
            return [page.add_axes(box, facecolor="none", gid="panel")]
        if under:
            return [overlay(under)]
        if layout is None and count > 1 and self.layout.cells.size == 1:
            layout = PageLayout.holding(min(count, 16))
        axes = []
        for place in range(count):
            if self.page is None or not self.vacant or (layout and not place):
                self.page = self._turn_page(layout or self.layout, is_spaced)
            axes.append(self.page.add_subplot(self.vacant.pop(0), gid="panel"))
        self.vacant = [] if layout else self.vacant
        return axes

    def _offered(self, count: int) -> list["mpl.Axes"]:
        """Empty axes that the user has made with matplotlib: the current ones, or the first few."""
        current = self.current_axes()
        if current is None or current.get_gid() == "panel":
            return []
        axes = [current] if count == 1 else current.figure.axes
        empty = [each for each in axes if not (each.has_data() or each.texts)]
        return empty[:count] if len(empty) >= count and current in empty else []

    def _turn_page(self, layout: PageLayout, is_spaced: bool) -> "mpl.Figure":
        self.page = self._blank_page(layout)
        if is_spaced:
            self.page.set_layout_engine("constrained", hspace=0.06, wspace=0.04)
        grid = self.page.add_gridspec(
            *layout.cells.shape, width_ratios=layout.widths, height_ratios=layout.heights
        )
        spans = (np.nonzero(layout.cells == k + 1) for k in range(layout.cells.max()))
        self.vacant = [grid[y.min() : y.max() + 1, x.min() : x.max() + 1] for y, x in spans]
        return self.page

    def _blank_page(self, layout: PageLayout) -> "mpl.Figure":
        if mpl.pyplot.get_fignums() and not (mpl.pyplot.gcf().axes or mpl.pyplot.gcf().subfigs):
            return mpl.pyplot.gcf()
        size = np.minimum(np.multiply(_PANEL_INCHES, layout.cells.shape[::-1]), _LARGEST_PAGE)
        return self._on_screen(self.inches or (size if layout.cells.size > 1 else None))

    def add_page(self, figure: "mpl.Figure") -> None:
        """Take a finished figure that pyplot does not hold. A notebook shows it at once."""
        self.page, self.vacant = None, []
        if "inline" in mpl.pyplot.get_backend():
            from IPython.display import display

            mpl.pyplot.show()  # the cell's earlier plots come first
            display(figure)
        else:
            self._on_screen(None, FigureClass=lambda **_: figure)

    def _on_screen(self, inches: Any, **settings: Any) -> "mpl.Figure":
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of many figures
            page = mpl.pyplot.figure(figsize=inches, **settings)
        if not _has_screen():  # nobody will close them. One that the user holds can still be saved.
            _unseen.append(page)
            if len(_unseen) > _MOST_UNSEEN_PAGES:
                mpl.pyplot.close(_unseen.pop(0))
        return page

    def discard(self, axes: list["mpl.Axes"]) -> None:
        """Take back the panels of a plot that failed."""
        for each in reversed(axes):
            page, place = page_of(each), each.get_subplotspec()
            each.remove()
            taken = [x.get_subplotspec() for x in page.axes]
            if page is self.page and not page.axes:
                self.page, self.vacant = None, []
            elif page is self.page and place and place not in taken:
                self.vacant.insert(0, place)
            if not page.axes:
                mpl.pyplot.close(page)

    def write(self, is_last: bool = False) -> None:
        """Save the pages that are finished."""


@dataclass(eq=False)
class _File(Device):
    path: Path | None = None
    dpi: float = 72
    background: str = "white"
    unwritten: list["mpl.Figure"] = field(default_factory=list)
    written: int = 0
    book: Any = None  # a PDF of many pages
    selected: "mpl.Axes | None" = None

    def current_axes(self) -> "mpl.Axes | None":
        return self.selected

    def select(self, ax: "mpl.Axes") -> None:
        self.selected = ax

    def is_closed(self) -> bool:
        return False

    def _blank_page(self, layout: PageLayout) -> "mpl.Figure":
        self.unwritten.append(mpl.Figure(self.inches, self.dpi, facecolor=self.background))
        return self.unwritten[-1]

    def add_page(self, figure: "mpl.Figure") -> None:
        self.page, self.vacant, self.selected = None, [], None
        self.unwritten.append(figure)

    def write(self, is_last: bool = False) -> None:
        try:
            while len(self.unwritten) > (not is_last):
                if (page := self.unwritten.pop(0)).axes and self.path:
                    self._save(page, self.path)
            if is_last and self.book is not None:
                self.book.close()
        except OSError as error:
            raise PolyformulaError(f"Cannot write '{self.path}': {error.strerror}.") from None

    def _save(self, page: "mpl.Figure", path: Path) -> None:
        from matplotlib.backends.backend_pdf import PdfPages  # slow to load

        self.written += 1
        name = re.sub(r"%\d{0,2}d", lambda found: found[0] % self.written, path.name)
        if self.name == "pdf" and name == path.name:
            self.book = PdfPages(path) if self.book is None else self.book
            self.book.savefig(page)
        else:
            page.savefig(path.with_name(name), format=self.name, dpi=self.dpi)


_devices: list[Device] = []  # the current one is the last
_unseen: list["mpl.Figure"] = []


def current_device() -> Device:
    if _devices and _devices[-1].is_closed():
        _devices.pop()
    if not _devices:
        _devices.append(Device())
    return _devices[-1]


def is_open(figure: "mpl.Figure") -> bool:
    """Whether pyplot holds it. Its number alone will not tell, since numbers are used again."""
    if not mpl.pyplot.fignum_exists(getattr(figure, "number", -1)):
        return False
    current, holder = mpl.pyplot.gcf(), mpl.pyplot.figure(figure.number)
    mpl.pyplot.figure(current)
    return holder is figure


def page_of(ax: "mpl.Axes") -> "mpl.Figure":
    """The whole figure, even of axes that lie in a subfigure."""
    return ax.figure.figure


def overlay(under: "mpl.Axes") -> "mpl.Axes":
    """Clear axes in the place of others."""
    if (place := under.get_subplotspec()) is None:
        return under.figure.add_axes(under.get_position().bounds, facecolor="none", gid="panel")
    return under.figure.add_subplot(place, facecolor="none", gid="panel")


def _has_screen() -> bool:
    return mpl.pyplot.get_backend().lower() not in _UNSEEN


def _open(kind: str, file: object, inches: Floats, dpi: float, options: dict[str, object]) -> None:
    background = colour(options.pop("bg", "white"))
    cosmetic = ("pointsize", "family", "type", "antialias", "quality", "compression", "paper")
    for name in options.keys() - {*cosmetic, "onefile", "title", "useDingbats"}:
        raise PolyformulaError(f"{kind}() has no argument `{name}`.")
    if not (min(inches) * dpi >= 30 and dpi >= 30):
        raise PolyformulaError("A page needs at least 30 pixels each way, and 30 to the inch.")
    check_size(inches.prod() * dpi**2, "This page", unit="pixels")
    if not isinstance(file, str | os.PathLike | None):
        raise PolyformulaError(f"{kind}() needs the name of a file, not {type(file).__name__}.")
    path = None if file is None else Path(file).expanduser().absolute()
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise PolyformulaError(f"Cannot write '{file}': it must be a file in a folder that exists.")
    _devices.append(_File(kind, tuple(inches), path=path, dpi=dpi, background=background))


def inches_in(unit: str, dpi: float) -> float:
    return _INCHES.get(unit) or (dpi and (1 + 1e-9) / dpi)  # matplotlib rounds pixels down


def _pixel_device(kind: str) -> Callable[..., None]:
    def device(
        filename: FileName = f"Rplot%03d.{kind}",
        width: float = 480,
        height: float = 480,
        units: Literal["px", "in", "cm", "mm"] = "px",
        *,
        res: float = 72,
        **options: object,
    ) -> None:
        _open(kind, filename, inches_in(units, res) * np.array([width, height]), res, options)

    summary = "Draw in an image file until `dev_off`. A `%d` in its name gives a file a page."
    return defined(device, kind, summary, package="grDevices", effects=_WRITES)


png, jpeg, tiff = map(_pixel_device, ("png", "jpeg", "tiff"))


@r_function("pdf", package="grDevices", effects=_WRITES)
def pdf(
    file: FileName = "Rplots.pdf", width: float = 7, height: float = 7, **options: object
) -> None:
    """Draw on the pages of a PDF, sized in inches, until `dev_off`."""
    _open("pdf", file, np.array([width, height]), 100, options)


@r_function("svg", package="grDevices", effects=_WRITES)
def svg(
    filename: FileName = "Rplot%03d.svg", width: float = 7, height: float = 7, **options: object
) -> None:
    """Draw in an SVG file, sized in inches, until `dev_off`."""
    _open("svg", filename, np.array([width, height]), 100, options)


@r_function("dev.new", "x11", "X11", "windows", "quartz", package="grDevices", effects=Effect.SETS)
def dev_new(*, width: float | None = None, height: float | None = None, **options: object) -> None:
    """Start afresh on the screen, with pages of this size in inches."""
    size = (width or 7, height or 7) if width or height else None
    _devices[:] = [each for each in _devices if isinstance(each, _File)]
    _devices.append(Device(inches=size if size and 0 < min(size) <= max(size) <= 50 else None))


@r_function("dev.copy", package="grDevices", effects=_WRITES)
def dev_copy(device: Callable[..., None], *arguments: object, **options: object) -> None:
    """Open a device such as `png`, with the current page on it."""
    ax = current_device().current_axes()
    if ax is None or device not in (png, jpeg, tiff, pdf, svg):
        raise PolyformulaError("dev.copy() needs a plot, and a device such as r.png.")
    device(*arguments, **options)
    _devices[-1].add_page(page_of(ax))


@r_function("dev.cur", package="grDevices", effects=Effect.READS)
def dev_cur() -> Value:
    """The number of the current device, under its name."""
    name = _devices[-1].name if _devices else "null device"
    return with_names(np.array([len(_devices) + 1]), [name])


@r_function("dev.list", package="grDevices", effects=Effect.READS)
def dev_list() -> Value | None:
    """The numbers of the open devices, under their names."""
    names = [device.name for device in _devices]
    return with_names(np.arange(len(names)) + 2, names) if names else None


@r_function("dev.off", package="grDevices", effects=_WRITES | Effect.INVISIBLE)
def dev_off(which: int | None = None) -> Value:
    """Finish a file, or forget the screen's settings. Its figures stay, for `show_plots`."""
    place = len(_devices) - 1 if which is None else which - 2
    if 0 <= place < len(_devices):
        _devices.pop(place).write(is_last=True)
    return dev_cur()


@atexit.register
@r_function("graphics.off", package="grDevices", effects=_WRITES)
def graphics_off() -> None:
    """Close every device."""
    while _devices:
        _devices.pop().write(is_last=True)


@r_function("show.plots", package="polyformula", effects=_WRITES)
def show_plots() -> None:
    """End a script: finish its files, and show its figures if there is a screen."""
    graphics_off()
    if _has_screen():
        mpl.pyplot.show()
