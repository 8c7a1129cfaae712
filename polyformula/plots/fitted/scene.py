"""What `plot_fit` shows: which columns vary, where the rest are held, and the predictions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from polyformula.errors import ExtrapolationWarning, PolyformulaError, quietly, suggestion
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import critical_value
from polyformula.models.typical import PredictorColumn, predictor_columns
from polyformula.plots.canvas import value_names
from polyformula.plots.fitted.response_scale import ResponseScale, response_scale
from polyformula.plots.style import SERIES, on_axis
from polyformula.values.coercion import missing, strings_of
from polyformula.values.from_python import value_of
from polyformula.values.kinds import SECONDS_A_DAY, Array, Floats, Integers, Times, Value, take

_MOST_NAMED = 6  # held columns in the note
_MOST_PANELS = 64
_QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The values of a column that each get a curve, or a panel."""

    name: str
    values: Value
    is_moderator: bool  # numbers that were chosen; a row goes with the nearest

    def __len__(self) -> int:
        return len(self.values)

    def codes(self, column: PredictorColumn) -> Integers:
        """Each row's group, or -1."""
        if self.is_moderator:
            distances = abs(on_axis(column.value)[:, None] - on_axis(self.values))
            return np.where(np.isnan(distances[:, 0]), -1, distances.argmin(axis=1))
        codes, distinct = column.groups()
        places = {text: k for k, text in enumerate(strings_of(self.values))}
        return np.array([*(places.get(text, -1) for text in strings_of(distinct)), -1])[codes]


CurveKey: TypeAlias = dict[Grouping, int]  # a curve's place among the values of each


@dataclass(frozen=True, eq=False)
class Scene:
    fits: Sequence[Fitted]
    scales: list[ResponseScale]  # one a fit
    columns: list[dict[str, PredictorColumn]]  # one a fit
    shown: int  # the fit whose data are drawn
    axes: list[PredictorColumn]  # one, or two for a contour
    by: Grouping | None
    facet: Grouping | None
    held: dict[str, Value]

    @cached_property
    def codes(self) -> dict[Grouping, Integers]:
        """Of the shown fit's rows."""
        columns = self.columns[self.shown]
        return {x: x.codes(columns[x.name]) for x in (self.by, self.facet) if x}

    @cached_property
    def rows(self) -> Integers:
        """Those of the shown fit that have weight, and belong to a group that is drawn."""
        masks = [self.fits[self.shown].has_weight, *(x >= 0 for x in self.codes.values())]
        return np.flatnonzero(np.all(masks, axis=0))

    @property
    def observed(self) -> Floats:
        return self.scales[self.shown].observed[self.rows]

    def is_grouped(self, place: int) -> bool:
        return self.by is not None and self.by.name in self.columns[place]

    def data_range(self, place: int, group: CurveKey) -> tuple[float, float]:
        """The least and the greatest x that a fit saw in a group; infinite if it saw none."""
        fixed = self.held | values_of(group)
        if any(self._is_beyond(place, *pair) for pair in fixed.items()):
            return np.inf, -np.inf
        return self._range(place, self.axes[0].name, group)

    def _range(self, place: int, name: str, group: CurveKey) -> tuple[float, float]:
        columns = self.columns[place]
        if name not in columns or isinstance(columns[name].value, Array):
            return -np.inf, np.inf
        x = on_axis(columns[name].value)
        is_seen = ~np.isnan(x) & self.fits[place].has_weight
        for grouping, k in group.items():
            if grouping.name in columns:
                is_shown = place == self.shown
                codes = self.codes[grouping] if is_shown else grouping.codes(columns[grouping.name])
                is_seen &= codes == k
        return x[is_seen].min(initial=np.inf), x[is_seen].max(initial=-np.inf)

    def _is_beyond(self, place: int, name: str, held: Value) -> bool:
        if not isinstance(held, np.ndarray | Times):
            return False
        (low, high), value = self._range(place, name, {}), on_axis(held)[0]
        slack = 1e-12 * abs(value)  # the mean of a constant may be rounded past it
        return not low - slack <= value <= high + slack

    def predicted(
        self, place: int, varying: dict[str, Value], interval: str, level: float, shift: object = 0
    ) -> Floats:
        """One fit's values, and the lower and upper bounds if there is an interval, as rows."""
        fit, count = self.fits[place], max(map(len, varying.values()))
        columns = self.held | varying
        newdata = {name: take(v, np.arange(count) % len(v)) for name, v in columns.items()}
        with extrapolating():
            values = self.scales[place].of(_predictions(fit, newdata, interval, level, shift))
        values[1:].sort(axis=0)  # a link or a transformation may be decreasing
        return values

    def partial_residuals(self) -> Floats:
        """Each row's residual added, on the scale of the link, to its own curve at its x."""
        rows, (column,) = self.rows, self.axes
        varying = {x.name: take(x.values, codes[rows]) for x, codes in self.codes.items()}
        varying[column.name] = take(column.value, rows)
        shift = self.fits[self.shown].working_residuals[rows]
        return self.predicted(self.shown, varying, "none", 0.95, shift)[0]

    def notes(self) -> list[str]:
        held = [
            f"{name}={', '.join(value_names(value)[:4])}"
            + " (beyond the data)" * self._is_beyond(self.shown, name, value)
            for name, value in self.held.items()
        ]
        more = f" and {len(held) - _MOST_NAMED} more" * (len(held) > _MOST_NAMED)
        undone = {
            fit.terms.column_names[0]: None
            for fit, scale in zip(self.fits, self.scales)
            if scale.undoings
        }
        notes = [f"Held at {', '.join(held[:_MOST_NAMED])}{more}."] if held else []
        notes += [f"Points go with the nearest {x.name}." for x in self.codes if x.is_moderator]
        if any(isinstance(fit, Parametric) and fit.is_aliased.any() for fit in self.fits):
            notes.append("Singular fit: only what the data determine is drawn.")
        return notes + [f"Transformed back from {', '.join(undone)}."] * bool(undone)


def values_of(group: CurveKey) -> dict[str, Value]:
    return {grouping.name: take(grouping.values, [k]) for grouping, k in group.items()}


def set_scene(
    fits: Sequence[Fitted],
    x: Any,
    by: Any,
    facet: str | None,
    at: Mapping[str, Any] | None,
    undo: bool,
    wants_curve: bool,
) -> Scene:
    scales = [response_scale(fit, undo) for fit in fits]
    names = list(dict.fromkeys(scale.name for scale in scales))
    if len(names) > 1:
        raise PolyformulaError(
            f"The fits have different responses, {names[0]} and {names[1]}. Plot them separately."
        )
    if not isinstance(at, Mapping | None):
        raise PolyformulaError('`at` must be a dict, such as {"hp": 100}.')
    read = [predictor_columns(fit) for fit in fits]
    owners = {name: k for k in reversed(range(len(fits))) for name in read[k]}
    columns = {name: read[owners[name]][name] for each in read for name in each}
    chosen = {name: value_of(value, name) for name, value in (at or {}).items()}
    given = [] if x is None else list(map(str, np.ravel(x)))
    for name in (*chosen, *given, *(each for each in (by, facet) if each not in (None, False))):
        if name not in columns:
            hint = suggestion(str(name), columns) or f" It has: {', '.join(columns)}."
            raise PolyformulaError(f"The model has no predictor '{name}'.{hint}")
        if name in chosen and name in given:
            raise PolyformulaError(f"'{name}' cannot both vary and be held by `at`.")
    for name in (k for k, value in chosen.items() if len(value) != 1 and k not in (by, facet)):
        if by is not None and facet:
            raise PolyformulaError(f"`at` must give one value for '{name}', or name it as `by`.")
        by, facet = (name, facet) if by is None else (by, name)
    free = [c for c in columns.values() if c.name not in (*chosen, by, facet) and not c.is_offset]
    free = [c for c in free if not isinstance(c.value, Array)]
    across = given or _default_axes(free, may_be_contour=not (wants_curve or by or facet))
    if by is None and len(across) == 1:
        factors = (c for c in free if c.is_factor and c.name not in across)
        by = next((c.name for c in factors if len(c.groups()[1]) <= len(SERIES)), None)
    varying = [*across, *filter(None, (by, facet))]
    shown = max(_fits_with(varying, read), key=lambda place: fits[place].observations)
    held = {
        name: chosen[name] if name in chosen else column.typical(fits[owners[name]].has_weight)
        for name, column in columns.items()
        if name not in varying
    }
    axes = [read[shown][name] for name in across]
    if len(axes) > 1 and (wants_curve or len(varying) > 2 or any(c.is_factor for c in axes)):
        raise PolyformulaError(
            "A contour needs one fit and two numeric predictors. It has no groups, bands, "
            "residuals or `labels`, and of the graphical arguments only titles and limits."
        )
    curves, panels = (
        _grouping(read[shown][name], chosen.get(name), fits[shown]) if name else None
        for name in (by, facet)
    )
    if curves and len(curves) > len(SERIES) and not panels:  # too many to tell apart by colour
        curves, panels = None, curves
    for grouping, limit in (curves, len(SERIES)), (panels, _MOST_PANELS):
        if grouping and len(grouping) > limit:
            raise PolyformulaError(
                f"'{grouping.name}' makes {len(grouping)} groups, and the limit is {limit}. Choose "
                "some with `at`."
            )
    return Scene(fits, scales, read, shown, axes, curves, panels, held)


def _grouping(column: PredictorColumn, chosen: Value | None, fit: Fitted) -> Grouping:
    distinct = column.groups()[1]
    if chosen is not None:
        is_known = set(strings_of(chosen)) <= set(strings_of(distinct))
        fits_in = is_known if column.is_factor else type(chosen) is type(column.value)
        if not (fits_in and len(chosen)) or missing(chosen).any():
            some = ", ".join(value_names(distinct)[:3])
            raise PolyformulaError(f"`at` must give values of '{column.name}', such as {some}.")
        return Grouping(column.name, chosen, not column.is_factor)
    if column.is_factor or len(distinct) <= len(SERIES):
        return Grouping(column.name, distinct, False)
    places = np.nanquantile(on_axis(column.value)[fit.counted], _QUANTILES, method="nearest")
    return Grouping(column.name, values_at(np.unique(places), column.value), True)


@contextmanager
def extrapolating() -> Iterator[None]:
    """Predict with no warning about going beyond the data, which the picture itself shows."""
    with quietly(ExtrapolationWarning), np.errstate(all="ignore"):
        yield


def values_at(places: Floats, like: Value) -> Value:
    """The values of a column at these places on its axis."""
    return replace(like, values=places * SECONDS_A_DAY) if isinstance(like, Times) else places


def _default_axes(free: list[PredictorColumn], may_be_contour: bool) -> list[str]:
    numeric = [column for column in free if not column.is_factor]
    if not free:
        raise PolyformulaError("plot_fit() needs a predictor that is a vector, for the x axis.")
    # A column of 0s and 1s has no surface between its values.
    if may_be_contour and len(numeric) == 2 and all(len(c.groups()[1]) > 2 for c in numeric):
        return [column.name for column in numeric]
    return [(numeric or free)[0].name]


def _fits_with(names: list[str], read: list[dict[str, PredictorColumn]]) -> list[int]:
    if not names or len(set(names)) < len(names):
        raise PolyformulaError("`x` and `by` must name different predictors.")
    places = [
        place
        for place, columns in enumerate(read)
        if all(name in columns and not isinstance(columns[name].value, Array) for name in names)
    ]
    if not places:
        raise PolyformulaError(f"No fit has {' and '.join(names)} as vectors. Choose `x` and `by`.")
    return places


def _predictions(
    fit: Fitted, newdata: dict[str, Value], interval: str, level: float, shift: object
) -> Floats:
    if interval == "prediction" and (isinstance(fit, Scored) or not fit.family.is_least_squares):
        raise PolyformulaError('A glm has no prediction band. Use interval="confidence".')
    new = NewData(fit, newdata, "NA")
    eta, variances, _ = new.estimates(interval != "none")
    eta = eta + shift
    etas, link = eta[None], fit.family.functions
    if variances is not None:
        errors = np.sqrt(variances * fit.error_scale + (interval == "prediction") * fit.dispersion)
        etas = eta + np.outer([0, -1, 1], errors * critical_value(level, fit.df_at(new.table)))
        etas[0] = eta  # which stands even if its error does not
    means = link.inverse(etas.ravel()).reshape(etas.shape)
    return means if link.at_zero is None else np.where(etas * eta < 0, link.at_zero, means)
