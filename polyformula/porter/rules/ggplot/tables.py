"""The arguments of ggplot2's functions that plotnine has too, by plotnine's names."""

import re

from polyformula.plots.grammar.smoothers import METHODS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _lists(table: dict[str, str]) -> dict[str, list[str]]:
    return {name: text.split() for name, text in table.items()}


_LINE = "alpha color linetype size"
_AREA = f"{_LINE} fill"
_POINT = "alpha color fill shape size stroke"
_TEXT = "alpha angle color fontstyle fontweight ha va label lineheight size nudge_x nudge_y"
_BOX = "outlier_alpha outlier_color outlier_shape outlier_size notch varwidth notchwidth fatten"
_RANGE = "ymin ymax"

# Each geom's usual stat, and then its arguments.
GEOMS = _lists(
    {
        "abline": f"identity {_LINE} intercept slope",
        "area": f"identity {_AREA}",
        "bar": f"count {_AREA} width",
        "bin2d": f"bin_2d {_AREA}",
        "blank": "identity",
        "boxplot": f"boxplot {_AREA} {_BOX} shape width",
        "col": f"identity {_AREA} width",
        "count": f"sum {_POINT}",
        "crossbar": f"identity {_AREA} {_RANGE} width fatten",
        "density": f"density {_AREA}",
        "density_2d": f"density_2d {_LINE}",
        "errorbar": f"identity {_LINE} {_RANGE} width",
        "errorbarh": f"identity {_LINE} xmin xmax height",
        "freqpoly": f"bin {_LINE}",
        "histogram": f"bin {_AREA}",
        "hline": f"identity {_LINE} yintercept",
        "jitter": f"identity {_POINT} width height",
        "label": f"identity {_TEXT} fill",
        "line": f"identity {_LINE} arrow",
        "linerange": f"identity {_LINE} {_RANGE}",
        "path": f"identity {_LINE} arrow",
        "point": f"identity {_POINT}",
        "pointrange": f"identity {_AREA} {_RANGE} shape fatten",
        "polygon": f"identity {_AREA}",
        "qq": f"qq {_POINT}",
        "qq_line": f"qq_line {_LINE}",
        "raster": "identity alpha fill",
        "rect": f"identity {_AREA} {_RANGE} xmin xmax",
        "ribbon": f"identity {_AREA} {_RANGE}",
        "rug": f"identity {_LINE} sides",
        "segment": f"identity {_LINE} xend yend arrow",
        "smooth": f"smooth {_AREA}",
        "step": f"identity {_LINE} direction",
        "text": f"identity {_TEXT}",
        "tile": f"identity {_AREA} width height",
        "violin": f"ydensity {_AREA} draw_quantiles width",
        "vline": f"identity {_LINE} xintercept",
    }
)
# Each stat's usual geom, and then its arguments.
STATS = _lists(
    {
        "bin": "histogram binwidth bins breaks center boundary closed",
        "bin_2d": "rect bins binwidth",
        "boxplot": "boxplot coef width",
        "count": "histogram width",
        "density": "density kernel adjust trim n bw",
        "density_2d": "density_2d n",
        "ecdf": "step n pad",
        "ellipse": "path type level",
        "function": "path fun n args xlim",
        "identity": "point",
        "qq": "qq",
        "qq_line": "qq_line fullrange",
        "smooth": "smooth method formula se n fullrange level span method_args",
        "sum": "point",
        "summary": "pointrange fun_data fun_y fun_ymin fun_ymax fun_args",
        "ydensity": "violin adjust kernel trim bw scale",
    }
)
OF_ANY_LAYER = words("geom stat position group show_legend inherit_aes")
SAME_AS = {
    "geom_parallel_slopes": "geom_smooth",
    "geom_function": "stat_function",
    "geom_text_repel": "geom_text",
    "geom_label_repel": "geom_label",
    "geom_density2d": "geom_density_2d",
    "geom_bin_2d": "geom_bin2d",
}
_SCALE = "name breaks limits labels guide na_value"
_COLOURS = {
    **dict.fromkeys(["discrete", "continuous", "hue", "identity"], ""),
    "manual": "values drop",
    "brewer": "palette type direction",
    "grey": "start end",
    "gradient": "low high",
    "gradient2": "low mid high midpoint",
    "gradientn": "colors",
    "distiller": "palette type direction",
    "cmap": "cmap_name",
    "cmap_d": "cmap_name",
}
_AXES = {
    "continuous": "trans minor_breaks",
    "discrete": "drop",
    **dict.fromkeys(["log10", "sqrt", "reverse"], "minor_breaks"),
    **dict.fromkeys(["date", "datetime"], "date_breaks date_labels"),
}
# The other functions, with their arguments in R's order as far as it is used.
FUNCTIONS = _lists(
    {
        **{f"scale_{x}_{y}": f"{_SCALE} expand {more}" for x in "xy" for y, more in _AXES.items()},
        **{
            f"scale_{x}_{y}": f"{_SCALE} {more}"
            for x in ("color", "fill")
            for y, more in _COLOURS.items()
        },
        **{f"scale_{x}_manual": f"{_SCALE} values" for x in ("shape", "linetype", "size", "alpha")},
        **{f"scale_{x}{y}": _SCALE for x in ("shape", "linetype") for y in ("", "_discrete")},
        **{
            f"scale_{x}{y}": f"{_SCALE} range"
            for x in ("size", "alpha")
            for y in ("", "_continuous")
        },
        **{
            f"theme_{x}": "base_size" for x in words("bw classic dark gray grey light minimal void")
        },
        **dict.fromkeys(["coord_cartesian", "coord_flip"], "xlim ylim expand"),
        **dict.fromkeys(["position_stack", "position_fill"], "vjust reverse"),
        **dict.fromkeys(["position_dodge", "position_dodge2"], "width preserve"),
        **dict.fromkeys(["expand_limits", "lims", "position_nudge"], "x y"),
        **dict.fromkeys(["xlab", "ylab"], "label"),
        "arrow": "angle ends type",
        **dict.fromkeys(["coord_fixed", "coord_equal"], "ratio xlim ylim expand"),
        "element_blank": "",
        "element_line": "color size linetype",
        "element_rect": "fill color size linetype",
        "element_text": "weight style color size ha angle",
        "facet_grid": "rows cols scales space labeller margins drop",
        "facet_wrap": "facets nrow ncol scales labeller dir drop",
        "ggtitle": "label subtitle",
        "guide_legend": "title nrow ncol byrow reverse",
        "guides": "alpha color fill linetype shape size",
        "labs": "x y title subtitle caption tag alpha color fill linetype shape size",
        "position_identity": "",
        "position_jitter": "width height",
        "position_jitterdodge": "jitter_width jitter_height dodge_width",
    }
)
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
OF_QPLOT = {
    "main": "ggtitle",
    "facets": "facet_grid",
    **{x: x for x in words("xlab ylab xlim ylim")},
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
RENAMED = {
    "col": "color",
    "pch": "shape",
    "cex": "size",
    "lty": "linetype",
    "transform": "trans",
    "lwd": "size",
    "linewidth": "size",
    "hjust": "ha",
    "vjust": "va",
    "option": "cmap_name",
    "fun": "fun_y",
    "fun_min": "fun_ymin",
    "fun_max": "fun_ymax",
}
# Arguments that change only the look, which are left out where plotnine lacks them.
COSMETIC = words(f"""{_AREA} {_POINT} {_TEXT} {_BOX} {_RANGE} xmin xmax width height family
    base_family lineend linejoin check_overlap na_rm length margin position strip_position n_breaks
    override_aes order clip label_size label_padding max_overlaps key_glyph outlier_fill seed va
    outlier_stroke weight style begin end x y expand switch""")
