"""Values over a grid: as contours, as colours, or in perspective with points around them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

import numpy as np

from polyformula.calls.arguments import ArrayLike, Numbers, as_object, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.pretty import pretty
from polyformula.models.arguments import ByName, Positive
from polyformula.plots import mpl
from polyformula.plots.canvas import lettering, name_ticks, panel
from polyformula.plots.colours import colour
from polyformula.plots.results import LACKING, chart, invisible
from polyformula.plots.style import Label, Limits, Several, Style, each_of, nth, places, read_style
from polyformula.plots.symbols import symbol
from polyformula.values.indexing import member
from polyformula.values.kinds import Floats, List, numbers
from polyformula.values.limits import check_size

Grid: TypeAlias = tuple[Floats, Floats, Floats]  # x, y and z, each with a row for each x


def _grid(x: object, y: object, z: object) -> Grid:
    """From the three, from a list of them, or from a matrix alone."""
    if z is None and isinstance(parts := as_object(x, "x"), List):
        x, y, z = (member(parts, name) for name in "xyz")
    elif z is None:
        x, z = None, x
    if (heights := numbers(as_value(z, "z"))).ndim != 2 or min(heights.shape) < 2:
        raise PolyformulaError("`z` must be a matrix of at least two rows and two columns.")
    across, up = (
        np.linspace(0, 1, count) if given is None else places(given, name)
        for given, name, count in zip((x, y), "xy", heights.shape)
    )
    if (len(across), len(up)) != heights.shape or not np.isfinite([*across, *up]).all():
        raise PolyformulaError("`z` needs a row for each `x`, and a column for each `y`.")
    across, up = np.meshgrid(across, up, indexing="ij")
    return across, up, heights


@r_function("kde2d", package="MASS")
def kde2d(
    x: Numbers,
    y: Numbers,
    h: Numbers | None = None,
    n: Numbers = (25,),
    lims: Numbers | None = None,
) -> List:
    """A kernel estimate `z` of the joint density, on a grid `x` by `y` of `n` points each way."""
    if len(x) != len(y) or len(x) < 2 or not np.isfinite(x + y).all():
        raise PolyformulaError("`x` and `y` must be finite numbers, of one length.")
    if (
        min(n, default=0) < 1
        or (h is not None and not len(h))
        or (lims is not None and len(lims) != 4)
    ):
        raise PolyformulaError("`n` and `h` need one or two positive numbers, and `lims` four.")
    check_size(max(n) * max(len(x), *n), "This grid")
    grids, kernels = [], []
    for k, values in enumerate((x, y)):
        spread = min(values.std(ddof=1), np.ptp(np.quantile(values, [0.25, 0.75])) / 1.34)
        width = 1.06 * spread * len(x) ** -0.2 if h is None else h[k % len(h)] / 4
        low, high = (values.min(), values.max()) if lims is None else lims[2 * k : 2 * k + 2]
        grids.append(np.linspace(low, high, int(n[k % len(n)])))
        kernels.append(np.exp(-(((grids[k][:, None] - values) / width) ** 2) / 2) / width)
    return List([*grids, kernels[0] @ kernels[1].T / (2 * np.pi * len(x))], ["x", "y", "z"])


def _style(graphical: dict[str, object], function: str, **own: object) -> Style:
    for name in graphical.keys() & {"add", "type", "breaks", "p_mat", "is_corr", "CI"}:
        raise PolyformulaError(f"{function}() has no argument `{name}`.")  # it is more than a look
    return read_style(graphical | {"bty": None}, function, **own)


def _colour_map(style: Style, default: str) -> "mpl.Colormap":
    if style.col is None:
        return mpl.pyplot.get_cmap(default)
    return mpl.ListedColormap(each_of(style.col, np.size(style.col), colour))


@chart("contour")
def contour(
    x: object = None,
    y: object = None,
    z: object = None,
    nlevels: int = 10,
    levels: Numbers | None = None,
    *,
    drawlabels: bool = True,
    add: bool = False,
    **graphical: object,
) -> "mpl.Axes":
    """Draw the lines along which the matrix `z`, with a row for each `x`, has one height."""
    grid, style = _grid(x, y, z), _style(graphical, "contour")
    levels = pretty(grid[2][np.isfinite(grid[2])], nlevels) if levels is None else np.unique(levels)
    colours, looks = each_of(style.pen, len(levels), colour), style.line()
    with panel(style, add) as ax:
        lines = ax.contour(*grid, levels, colors=colours)
        lines.set(linestyle=looks["linestyle"], linewidth=looks["linewidth"])
        if drawlabels:
            ax.clabel(lines, fontsize="x-small", fmt="%g")
    return ax


@chart("image")
def image(
    x: object = None,
    y: object = None,
    z: object = None,
    zlim: Limits | None = None,
    *,
    add: bool = False,
    **graphical: object,
) -> "mpl.Axes":
    """Colour a cell for each value of `z`, through the colours of `col`. See `contour`."""
    grid, style = _grid(x, y, z), _style(graphical, "image")
    colours = _colour_map(style, "YlOrRd").with_extremes(under="none", over="none")
    with panel(style, add) as ax:
        ax.pcolormesh(*grid, cmap=colours, clim=zlim)
    return ax


@contextmanager
def _space(
    style: Style, zlab: str, zlim: Limits | None, theta: float, phi: float, expand: float = 1
) -> Iterator[Any]:
    """Axes in three dimensions, within a panel that has their title."""
    with panel(Style(main=style.main, ax=style.ax)) as ax:
        ax.set_axis_off()
        space: Any = ax.inset_axes((0, 0, 1, 1), projection="3d")
        yield space
        space.view_init(phi, theta - 90)
        space.set_box_aspect((1, 1, expand), zoom=0.95)
        labels = style.defaults(xlab="x", ylab="y")
        for letter, text in zip("xyz", (labels.xlab, labels.ylab, zlab)):
            getattr(space, f"set_{letter}label")(text, **lettering(ax, text))
        space.locator_params(nbins=5)
        space.set(xlim=style.xlim, ylim=style.ylim, zlim=zlim)


@chart("persp")
def persp(
    x: object = None,
    y: object = None,
    z: object = None,
    *,
    zlim: Limits | None = None,
    zlab: Label = "z",
    theta: float = 0,
    phi: float = 15,
    expand: Positive = 1,
    **graphical: object,
) -> "mpl.Axes":
    """Draw a surface, turned by `theta` degrees and seen from `phi` above. See `contour`."""
    grid, style = _grid(x, y, z), _style(graphical, "persp")
    fill, edge = colour(nth(style.col, 0, "white")), colour(nth(style.border, 0, style.ink))
    with _space(style, zlab, zlim, theta, phi, expand) as ax:
        ax.plot_surface(*grid, color=fill, edgecolor=edge, linewidth=0.5, shade=edge == "none")
    return invisible(ax, LACKING)


@chart("scatter3D", package="plot3D")
def scatter3D(
    x: Numbers,
    y: Numbers,
    z: Numbers,
    *,
    colvar: object = ...,
    col: object = None,
    clim: Limits | None = None,
    colkey: object = True,
    surf: ByName = None,
    zlim: Limits | None = None,
    zlab: Label = "z",
    theta: float = 40,
    phi: float = 40,
    **graphical: object,
) -> "mpl.Axes":
    """Draw points in perspective, in the colour among `col` that goes with `colvar`, or with z.

    `surf` has the `x`, `y` and `z` of a mesh, as in `contour`. With its `fit`, a line joins each
    point to that height.
    """
    style, parts = _style(graphical, "scatter3D", col=col), surf or {}
    shades = z if colvar is ... else places(colvar, "colvar")
    fit = places(parts.get("fit"), "fit")
    if {len(y), len(z), len(shades) or len(x), len(fit) or len(x)} != {len(x) or -1}:
        raise PolyformulaError("`x`, `y`, `z`, `colvar` and the surface's `fit` need one length.")
    ends = np.nanpercentile(shades if len(shades) else z, [0, 100]) if clim is None else clim
    key = mpl.ScalarMappable(mpl.Normalize(*ends), _colour_map(style, "jet"))
    paints = key.to_rgba(shades) if len(shades) else each_of(style.pen, len(x), colour)
    marker, width, inside, _ = symbol(nth(style.pch, 0, 1))
    with _space(style, zlab, zlim, theta, phi) as ax:
        look = {"marker": marker, "edgecolors": paints, "facecolors": paints if inside else "none"}
        ax.scatter(x, y, z, s=(width * nth(style.cex, 0, 1)) ** 2, depthshade=False, **look)
        if parts:
            grid = _grid(*map(parts.get, "xyz"))
            mesh = ax.plot_surface(*grid, facecolors=key.to_rgba(grid[2]), shade=False, lw=0.6)
            mesh.set_facecolor((0, 0, 0, 0))  # its edges keep the colours
        if len(fit):
            ax.quiver(x, y, z, 0, 0, fit - z, color="0.4", lw=0.6, arrow_length_ratio=0)
        if colkey is not False and len(shades):
            ax.figure.colorbar(key, ax.inset_axes((1.1, 0.2, 0.04, 0.6)))
    return invisible(ax, LACKING)


@chart("corrplot", package="corrplot", shows_names=True)
def corrplot(
    corr: ArrayLike,
    method: Literal["circle", "square", "ellipse", "number", "shade", "color", "pie"] = "circle",
    type: Literal["full", "lower", "upper"] = "full",
    *,
    title: Label | None = None,
    diag: bool = True,
    addCoef_col: Several = None,
    order: Literal["original", "hclust", "alphabet"] = "original",
    **graphical: object,
) -> "mpl.Axes":
    """Draw a matrix of correlations, from red at -1 to blue at 1. Ellipses and pies are circles."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    values, style = numbers(corr), _style(graphical, "corrplot")
    if values.ndim != 2 or len(values) != values.shape[1] or (abs(values) > 1 + 1e-9).any():
        raise PolyformulaError("`corr` must be a square matrix of numbers from -1 to 1.")
    count = len(values)
    names = np.array(corr.names or range(1, count + 1), str)
    ranks = np.argsort(np.char.lower(names)) if order == "alphabet" else np.arange(count)
    if order == "hclust" and count > 1:
        ranks = leaves_list(
            linkage(1 - np.nan_to_num(values)[np.triu_indices(count, 1)], "complete")
        )
    sides = {"full": (-1, 1), "lower": (1,), "upper": (-1,)}[type] + (0,) * diag
    rows, columns = np.nonzero(
        np.isin(np.sign(np.subtract.outer(range(count), range(count))), sides)
    )
    shown = values[ranks[rows], ranks[columns]]
    key = mpl.ScalarMappable(mpl.Normalize(-1, 1), _colour_map(style, "RdBu"))
    with panel(style, main=title, asp=1, las=2) as ax:
        for x, y, value, paint in zip(columns + 1.0, rows + 1.0, shown, key.to_rgba(shown)):
            size = 1 if method in ("color", "shade") else 0.9 * np.sqrt(abs(value))
            if method in ("color", "shade", "square"):
                ax.add_artist(
                    mpl.pyplot.Rectangle((x - size / 2, y - size / 2), size, size, fc=paint)
                )
            elif method != "number":
                ax.add_artist(mpl.pyplot.Circle((x, y), size / 2, fc=paint))
            if method == "number" or addCoef_col is not None:
                ink = paint if addCoef_col is None else colour(nth(addCoef_col, 0, None))
                ax.text(
                    x, y, f"{value:.2f}", c=ink, ha="center", va="center", size=min(11, 80 / count)
                )
        for letter in "xy":
            name_ticks(ax, names[ranks].tolist(), letter=letter)
        ax.invert_yaxis()
        ax.figure.colorbar(key, ax=ax)
    return invisible(ax, LACKING)
