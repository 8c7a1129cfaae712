"""The parts of ggplot2 that plotnine has too, by plotnine's names. It tells us their arguments."""

import inspect
import re
from functools import cache
from itertools import product

from polyformula.plots.grammar.smoothers import METHODS
from polyformula.porter.translation.known import words

GEOMS = words("""abline area bar bin2d blank boxplot col count crossbar density density_2d dotplot
    errorbar errorbarh freqpoly histogram hline jitter label line linerange path point pointrange
    polygon qq qq_line raster rect ribbon rug segment smooth step text tile violin vline""")
STATS = words("""bin bin_2d bindot boxplot count density density_2d ecdf ellipse function identity
    qq qq_line smooth sum summary unique ydensity""")
_FAMILIES = {
    "scale_x scale_y": "continuous discrete log10 sqrt reverse date datetime",
    "scale_color scale_fill": """discrete continuous hue identity manual brewer grey gradient
        gradient2 gradientn distiller cmap cmap_d""",
    "scale_shape scale_linetype": "manual discrete identity",
    "scale_size scale_alpha": "manual continuous identity",
    "theme": "bw classic dark gray grey light linedraw minimal void",
    "coord": "cartesian flip fixed equal",
    "position": "stack fill dodge dodge2 nudge identity jitter jitterdodge",
    "element": "blank line rect text",
    "facet": "grid wrap",
    "scale": "shape linetype size size_area alpha",
}
FUNCTIONS = words("expand_limits lims xlab ylab arrow ggtitle guide_legend guides labs") | {
    f"{start}_{end}"
    for starts, ends in _FAMILIES.items()
    for start, end in product(words(starts), words(ends))
}
# plotnine has these, but means something else by them or takes other values.
_NOT_RS = words("""colour distribution dparams quantiles contour levels format_string adjust_text
    path_effects random_state aesthetics rescaler oob h c l s kwargs theme binaxis bounds""")
_AS_KEYWORDS = {"lims": ("x", "y"), "expand_limits": ("x", "y"), "element_text": ("angle",)}
# Arguments that change only the look. They are left out: always, or where plotnine lacks them.
UNUSED = words("""family base_family lineend linejoin check_overlap na_rm length margin order clip
    strip_position n_breaks override_aes label_size label_padding max_overlaps key_glyph seed switch
    outlier_fill staplewidth begin""")
AESTHETICS = words("""alpha color fill linetype shape size stroke angle label x y xmin xmax ymin
    ymax width height""")
COSMETIC = AESTHETICS | words("""fontstyle fontweight ha va lineheight nudge_x nudge_y outlier_alpha
    outlier_color outlier_shape outlier_size position weight style end expand""")


def partner(layer: str) -> str:
    """A geom's usual stat, or a stat's usual geom."""
    import plotnine

    return getattr(plotnine, layer).DEFAULT_PARAMS["stat" if layer.startswith("geom") else "geom"]


@cache
def arguments_of(name: str) -> list[str]:
    """In R's order, as far as it is used."""
    import plotnine

    own = getattr(plotnine, name)
    if name.startswith(("geom_", "stat_")):
        names = [*own.aesthetics(), *own.DEFAULT_PARAMS, "group", "show_legend", "inherit_aes"]
    else:
        first = ["name", "breaks"] * name.startswith("scale_")
        signed = ["label", "subtitle"] if name == "ggtitle" else inspect.signature(own).parameters
        names = [*first, *signed, *_AS_KEYWORDS.get(name, ())]
    others = _NOT_RS if name.endswith("manual") else _NOT_RS | {"values"}
    return [x for x in dict.fromkeys(names) if x not in others]


SAME_AS = {
    "geom_parallel_slopes": "geom_smooth",
    "geom_function": "stat_function",
    "geom_text_repel": "geom_text",
    "geom_label_repel": "geom_label",
    "geom_density2d": "geom_density_2d",
    "geom_bin_2d": "geom_bin2d",
}

THEME_PARTS = re.compile(
    r"(axis_(title|text|line|ticks)|strip_(text|background)|panel_grid_(major|minor))(_[xy])?"
    r"|panel_(grid|background|border)|plot_(title|subtitle|caption|background)"
    r"|legend_(title|text|key|background|position|direction)|text|title|aspect_ratio"
)

PLOT_PART = re.compile(
    r"ggplot|qplot|(geom|stat|scale|coord|facet|theme)_\w+|theme|labs|[xy]lab|ggtitle|guides"
    r"|annotate|plot_(layout|annotation)"
)
# What a plot can do without, in ggplot2 and in the packages that add to it.
DECORATION = re.compile(
    r".*[tT]heme.*|(scale|coord|guide|easy|font|draw)_\w+|guides|labs|[xy]lab|ggtitle|annotat\w+"
    r"|geom_(\w*text\w*|label\w*|curve|rug|signif|bracket|mark_\w+)|plot_(layout|annotation)"
    r"|stat_(cor|regline_equation|poly_eq|compare_means|pvalue_manual)|background_grid|panel_border"
)
OF_QPLOT = {"main": "ggtitle", "facets": "facet_grid"} | {
    x: x for x in words("xlab ylab xlim ylim")
}
CHOICES = {
    "method": ("auto", *METHODS),
    "fun_data": ("mean_se", "mean_sdl", "mean_cl_normal", "median_hilow"),
    "labeller": ("label_both", "label_value"),
}
COLOUR_MAPS = dict(zip("ABCDE", ["magma", "inferno", "plasma", "viridis", "cividis"]))
PALETTE_TYPES = {
    **dict.fromkeys(words("Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3"), "qual"),
    **dict.fromkeys(words("BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral"), "div"),
}
RENAMED = {"col": "color", "pch": "shape", "cex": "size", "lty": "linetype", "lwd": "size"}
RENAMED |= {"linewidth": "size", "hjust": "ha", "vjust": "va", "transform": "trans"}
RENAMED |= {"option": "cmap_name", "fun": "fun_y", "fun_min": "fun_ymin", "fun_max": "fun_ymax"}
