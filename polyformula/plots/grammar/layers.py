"""Each layer's data as ggplot2 would compute it, so that plotnine evaluates no text as Python."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled
from polyformula.calls.registry import required_function, variable_spellings
from polyformula.design.evaluation.scope import attached_column
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.random.sampling import sample_int
from polyformula.functions.tidyverse.selection import no_column
from polyformula.functions.tidyverse.vectors import recycled_to, vector_of
from polyformula.plots.charts.quantiles import quantile_line
from polyformula.plots.grammar.smoothers import METHODS, MOST_FOR_LOESS, PARALLEL, smoothed
from polyformula.values.coercion import as_factor, as_text, combined, labelled, missing, with_levels
from polyformula.values.kinds import Factor, Logical, Vector, kind_of
from polyformula.values.to_python import new_frame

Compute: TypeAlias = Callable[[pd.DataFrame, Any], pd.DataFrame]  # a stat's, of one group

_OF_ONE_AXIS = ("stat_count", "stat_bin", "stat_density")
_BY_GROUP = ("geom_boxplot", "geom_violin", "geom_col", "geom_bar", "stat_summary")
_RANGES = ("geom_errorbar", "geom_pointrange", "geom_linerange", "geom_crossbar", "geom_ribbon")
_TURNED = {
    "geom_hline": "geom_vline",
    "geom_vline": "geom_hline",
    "geom_errorbarh": "geom_errorbar",
}


def plot_data(data: object) -> pd.DataFrame:
    """A fit stands for its data, with `.fitted`, `.resid` and the like."""
    if not hasattr(type(data), "predict"):
        return pd.DataFrame() if data is None else as_data_frame(data)
    rows = required_function("augment").call_from_python(data)
    return rows.assign(**{".stdresid": rows.get(".std.resid")})


def prepare(plot: Any, variables: Mapping[str, Any]) -> None:
    """Give each layer a frame of its own, with a column for each aesthetic and each facet."""
    from plotnine import aes, geom_blank

    plot += [] if plot.layers else geom_blank()
    facets: dict[str, str] = {}
    for side in vars(plot.facet).keys() & {"vars", "rows", "cols"}:
        # plotnine would evaluate a name that is no identifier.
        own = {x: re.sub(r"[^A-Za-z0-9]|^(?=\d)", "_", x) for x in getattr(plot.facet, side)}
        setattr(plot.facet, side, list(own.values()))
        facets |= own
    _add_labels(plot, plot.mapping)
    tables, panels = [], []
    for layer in plot.layers:
        data = plot.data if layer._data is None else layer._data
        data = plot_data(data(plot.data) if callable(data) else data)
        tables.append(_aesthetics(plot, layer, data, variables))
        panels.append({own: _panels(data[x]) for x, own in facets.items() if x in data})
    plot.mapping = aes()
    if any(map(_lies_sideways, plot.layers, tables)):
        tables = [{_turned(key): x for key, x in table.items()} for table in tables]
        _turn(plot)
    for layer, table, by in zip(plot.layers, _with_common_levels(tables), panels):
        _set_defaults(layer, table, plot)
        _set_smoother(layer, table | by)
        columns = {f"_{key}": x for key, x in table.items()} | by or {"_": np.ones(1)}
        layer._data = new_frame(columns, columns.values()).reset_index(drop=True)
        layer.mapping = aes(**layer.mapping, **{key: f"_{key}" for key in table})


def _aesthetics(
    plot: Any, layer: Any, data: pd.DataFrame, variables: Mapping[str, Any]
) -> dict[str, Vector]:
    """Compute a layer's, and leave in its mapping only those that its stat will give."""
    from plotnine import stage

    given = {**(plot.mapping if layer.inherit_aes else {}), **layer.mapping}
    given = {k: x for k, x in given.items() if x is not None and k not in layer.geom.aes_params}
    _add_labels(plot, given)
    layer.mapping = {key: x for key, x in given.items() if isinstance(x, stage)}
    own = {key: x for key, x in given.items() if key not in layer.mapping}
    table = {key: aesthetic_values(x, data, variables) for key, x in own.items()}
    size = len(data) if len(data.columns) else max(map(len, table.values()), default=1)
    return {key: recycled_to(size, x, key) for key, x in table.items()}


def _panels(column: pd.Series) -> Factor:
    """The values as levels, with one more for any that are missing."""
    factor = as_factor(vector_of(column, "A facet"))
    levels = [*factor.levels, *["NA"] * bool(missing(factor).any())]
    return labelled(factor.codes % np.int64(len(levels)), levels)


def _add_labels(plot: Any, mapping: Mapping[str, Any]) -> None:
    for key, x in mapping.items():
        text = x.name if isinstance(x, Labelled) else getattr(x, "after_stat", x)
        if hasattr(plot.labels, key) and getattr(plot.labels, key) is None and x is not None:
            usual = key.replace("color", "colour")
            setattr(plot.labels, key, text if isinstance(text, str) else usual)


def aesthetic_values(given: object, data: pd.DataFrame, variables: Mapping[str, Any]) -> Vector:
    """Text names a column or, failing that, a variable. A function computes from the data."""
    if isinstance(given, str):
        if given not in data and (inner := re.fullmatch(r"factor\((\w+)\)", given)):
            return as_factor(aesthetic_values(inner[1], data, variables))
        found = (variables[x] for x in [given, *variable_spellings(given)] if x in variables)
        value = data[given] if given in data else next(found, attached_column(given))
        if value is None or callable(value):
            raise no_column(given, data)
        return vector_of(value, given)
    value = given.value if isinstance(given, Labelled) else given
    return vector_of(value(data) if callable(value) else value, "An aesthetic")


def _with_common_levels(tables: list[dict[str, Vector]]) -> list[dict[str, Vector]]:
    """Text and truth values as factors, sorted as R sorts them over all the layers."""
    for key in {key for table in tables for key in table}:
        own = [
            x for x in tables if kind_of(x.get(key)) in ("text", "logical") or key == "label" in x
        ]
        levels = as_factor(combined([as_text(x[key]) for x in own])).levels
        for table in own:
            text = with_levels(as_text(table[key]), levels)
            table[key] = text if key == "label" else Factor(text.codes, levels)
    return tables


def _kinds(layer: Any) -> set[str]:
    return {type(layer.geom).__name__, type(layer.stat).__name__}


def _lies_sideways(layer: object, table: dict[str, Vector]) -> bool:
    """ggplot2 turns such a layer by itself, where plotnine needs `coord_flip`."""
    kinds, (x, y) = _kinds(layer), (table.get(axis) for axis in "xy")
    if kinds & {*_OF_ONE_AXIS}:
        return x is None and y is not None
    if kinds & {*_BY_GROUP}:
        return isinstance(x, np.ndarray) and (y is None or isinstance(y, Factor | Logical))
    return bool(kinds & {*_RANGES}) and "xmin" in table and "ymin" not in table


def _turned(key: str) -> str:
    return re.sub("^[xy](?=(min|max|end|intercept)?$)", lambda x: "xy"[x[0] == "x"], key)


def _turn(plot: Any) -> None:
    import plotnine

    for layer in plot.layers:
        layer.mapping = {_turned(key): x for key, x in layer.mapping.items()}
        layer.geom.aes_params = {_turned(key): x for key, x in layer.geom.aes_params.items()}
        if name := _TURNED.get(type(layer.geom).__name__):
            old, layer.geom = layer.geom, getattr(plotnine, name)()
            layer.geom.aes_params = old.aes_params
            layer.geom.params |= {"width": old.params.get("height"), **old.params}
    for scale in plot.scales:
        scale.aesthetics = tuple(map(_turned, scale.aesthetics))
    plot.labels.x, plot.labels.y = plot.labels.y, plot.labels.x
    limits, is_flipped = plot.coordinates.limits, isinstance(plot.coordinates, plotnine.coord_flip)
    turned = plotnine.coord_cartesian if is_flipped else plotnine.coord_flip
    plot.coordinates = turned(limits.y, limits.x)


def _set_defaults(layer: Any, table: dict[str, Vector], plot: Any) -> None:
    """Where plotnine's own default or formula is not ggplot2's."""
    kinds, params = _kinds(layer), layer.stat.params
    size = max(map(len, table.values()), default=0)
    if "geom_boxplot" in kinds and "x" not in table:
        table["x"], plot.labels.x = Factor(np.zeros(size, int), ("",)), plot.labels.x or ""
    if "geom_smooth" in kinds and "color" not in table:
        layer.geom.aes_params.setdefault("color", "#3366FF")
    if "stat_smooth" in kinds and isinstance(x := table.get("x"), np.ndarray):
        table["x"] = x.astype(float)  # or plotnine would draw the curve only where there are data
    if "stat_bin" in kinds:
        params["pad"] |= "geom_freqpoly" in kinds
        layer.stat.compute_group = partial(_binned, layer.stat.compute_group, params, dict(params))
    if "stat_qq_line" in kinds:
        layer.stat.compute_group = partial(_quantile_line, layer.stat.compute_group, params)
    if "stat_bindot" in kinds and params["binwidth"] is params["bins"] is params["breaks"] is None:
        layer.stat.compute_panel = partial(_stacked, layer.stat.compute_panel, params)
    if "alpha_beta" in params and size > 10:
        params["alpha_beta"] = (0.5, 0.5)
    if params.get("fun_data") in ("mean_se", "mean_cl_boot"):
        params["fun_data"] = _mean_and_error
    if "stat_function" in kinds:
        compute, arguments, params["args"] = params["fun"], params["args"] or {}, None
        params["fun"] = lambda x: np.asarray(compute(x, **arguments)).item()
    if "random_state" in layer.position.params:  # R takes one number from its stream for this
        layer.position.params["random_state"] = int(sample_int(2**31 - 1, 1)[0])


def _binned(
    count: Compute,
    params: dict[str, Any],
    given: Mapping[str, Any],
    data: pd.DataFrame,
    scales: Any,
) -> pd.DataFrame:
    """By default the first of 30 bins is centred on the least value."""
    low, high = scales.x.dimension()
    params.update(given)  # another panel may have had another range
    if given["binwidth"] is None and given["breaks"] is None:
        params["bins"] = given["bins"] or 30
        params["center"] = low if given["boundary"] is given["center"] is None else given["center"]
    if given["boundary"] == low and given["binwidth"] is None:  # then the bins span the range
        params["binwidth"] = (high - low) / (given["bins"] or 30)
    # A value that misses an edge only by rounding counts as on it. The outer edges are closed.
    low, high = (low, high) if given["breaks"] is None else np.sort(given["breaks"])[[0, -1]]
    fuzz = 1e-9 * (high - low)
    end, shift = (low, -fuzz) if given["closed"] == "right" else (high, fuzz)
    x = data["x"] + np.where(abs(data["x"] - end) < fuzz, -shift, shift)
    return count(data.assign(x=x), scales)


def _stacked(
    stack: Compute, params: dict[str, Any], data: pd.DataFrame, scales: Any
) -> pd.DataFrame:
    """By default a dot is a thirtieth as wide as the range of its scale."""
    params["binwidth"] = (np.ptp(getattr(scales, params["binaxis"]).dimension()) or 1) / 30
    return stack(data, scales)


def _quantile_line(
    line: Compute, params: Mapping[str, Any], data: pd.DataFrame, scales: Any
) -> pd.DataFrame:
    """Through R's quantiles of the sample, which are not SciPy's."""
    from scipy import stats

    shares, ends = np.array(params["line_p"]), line(data, scales)
    theory = getattr(stats, params["distribution"])(**params["dparams"]).ppf
    intercept, slope = quantile_line(data["sample"].to_numpy(float), theory, shares)
    return ends.assign(y=intercept + slope * ends["x"])


def _set_smoother(layer: Any, table: dict[str, Vector]) -> None:
    params, size = layer.stat.params, max(map(len, table.values()), default=0)
    if "stat_smooth" in _kinds(layer) and params["method"] in ("auto", PARALLEL, *METHODS):
        keys = [x.codes for x in table.values() if isinstance(x, Factor)] or [np.zeros(size)]
        keys += [as_factor(table["group"]).codes] if "group" in table else []
        is_small = not pd.DataFrame(np.column_stack(keys)).value_counts().max() > MOST_FOR_LOESS
        method = params["method"].replace("auto", "loess" if is_small else "gam")
        arguments = dict(params["method_args"])
        if callable(arguments.get("env")):
            arguments["env"] = arguments["env"]()
        if method == PARALLEL:  # each group's line needs the whole panel
            compute = layer.stat.compute_panel

            def with_panel(data: pd.DataFrame, scales: object) -> pd.DataFrame:
                arguments["data"] = data.assign(group=data["group"].astype(str))
                return compute(data, scales)

            layer.stat.compute_panel = with_panel
        smoother = partial(_tried, method, params["formula"] or "y ~ x", arguments)
        params.update(method=smoother, formula=None, method_args={})


def _mean_and_error(y: pd.Series, mult: float = 1) -> pd.DataFrame:
    mean, error = y.mean(), mult * y.std() / np.sqrt(y.count())
    return pd.DataFrame({"y": [mean], "ymin": mean - error, "ymax": mean + error})


def _tried(*arguments: Any) -> pd.DataFrame:
    """As in R, the rest of the plot is drawn without a curve that cannot be fitted."""
    try:
        return smoothed(*arguments)
    except PolyformulaError as error:
        warn(f"geom_smooth() draws no curve. {error}")
        return pd.DataFrame()
