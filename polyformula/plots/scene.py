"""What `plot_fit` shows: which columns vary, where the rest are held, and the predictions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyformula.errors import ExtrapolationWarning, PolyformulaError, quietly, suggestion
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.prediction import NewData
from polyformula.models.tails import critical_value
from polyformula.models.typical import Column, predictor_columns
from polyformula.plots.canvas import value_names
from polyformula.plots.response_scale import ResponseScale, response_scale
from polyformula.plots.style import SERIES, positions
from polyformula.values.coercion import strings_of
from polyformula.values.from_python import value_of
from polyformula.values.kinds import SECONDS_A_DAY, Array, Floats, Times, Value, take

_MOST_NAMED = 6  # held columns in the note


@dataclass(frozen=True, eq=False)
class Scene:
    fits: Sequence[Fitted]
    scales: list[ResponseScale]  # one a fit
    columns: list[dict[str, Column]]  # one a fit
    shown: int  # the fit whose data are drawn
    axes: list[Column]  # one, or two for a contour
    by: Column | None
    held: dict[str, Value]

    @property
    def rows(self) -> Any:
        """Those of the shown fit that have weight."""
        return self.fits[self.shown].counted

    def is_grouped(self, place: int) -> bool:
        return self.by is not None and self.by.name in self.columns[place]

    def data_range(self, place: int, group: dict[str, Value]) -> tuple[float, float]:
        """The least and the greatest x that a fit saw in a group; infinite if it saw none."""
        if any(self._is_beyond(place, name) for name in self.held):
            return np.inf, -np.inf
        return self._range(place, self.axes[0].name, group)

    def _range(self, place: int, name: str, group: dict[str, Value]) -> tuple[float, float]:
        columns = self.columns[place]
        if name not in columns or isinstance(columns[name].value, Array):
            return -np.inf, np.inf
        x = positions(columns[name].value)
        is_seen = ~np.isnan(x) & self.fits[place].has_weight
        for by, value in group.items():
            codes, values = columns[by].groups()
            is_own = np.array(strings_of(values)) == strings_of(value)[0]
            is_seen &= np.append(is_own, False)[codes]
        return x[is_seen].min(initial=np.inf), x[is_seen].max(initial=-np.inf)

    def _is_beyond(self, place: int, name: str) -> bool:
        if not isinstance(self.held[name], np.ndarray | Times):
            return False
        (low, high), value = self._range(place, name, {}), positions(self.held[name])[0]
        slack = 1e-12 * abs(value)  # the mean of a constant may be rounded past it
        return not low - slack <= value <= high + slack

    def predicted(
        self, place: int, varying: dict[str, Value], interval: str, level: float
    ) -> Floats:
        """One fit's values, and the lower and upper bounds if there is an interval, as rows."""
        fit, count = self.fits[place], max(map(len, varying.values()))
        columns = self.held | varying
        newdata = {name: take(v, np.arange(count) % len(v)) for name, v in columns.items()}
        with extrapolating():
            values = self.scales[place].of(_predictions(fit, newdata, interval, level))
        values[1:].sort(axis=0)  # a link or a transformation may be decreasing
        return values

    def notes(self) -> list[str]:
        held = [
            f"{name}={', '.join(value_names(value)[:4])}"
            + " (beyond the data)" * self._is_beyond(self.shown, name)
            for name, value in self.held.items()
        ]
        more = f" and {len(held) - _MOST_NAMED} more" * (len(held) > _MOST_NAMED)
        undone = {
            fit.terms.variable_labels[0]: None
            for fit, scale in zip(self.fits, self.scales)
            if scale.undoings
        }
        notes = [f"Held at {', '.join(held[:_MOST_NAMED])}{more}."] if held else []
        if any(isinstance(fit, Parametric) and fit.is_aliased.any() for fit in self.fits):
            notes.append("Singular fit: only what the data determine is drawn.")
        return notes + [f"Transformed back from {', '.join(undone)}."] * bool(undone)


def set_scene(
    fits: Sequence[Fitted],
    x: Any,
    by: Any,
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
    fixed = {name: _one_value(value, name) for name, value in (at or {}).items()}
    given = [] if x is None else list(map(str, np.ravel(x)))
    for name in (*fixed, *given, *([] if by is None or by is False else [by])):
        if name not in columns:
            hint = suggestion(str(name), columns) or f" It has: {', '.join(columns)}."
            raise PolyformulaError(f"The model has no predictor '{name}'.{hint}")
        if name in fixed and name in (*given, by):
            raise PolyformulaError(f"'{name}' cannot both vary and be held by `at`.")
    free = [c for c in columns.values() if c.name not in (*fixed, by) and not c.is_offset]
    free = [c for c in free if not isinstance(c.value, Array)]
    across = given or _default_axes(free, may_be_contour=not wants_curve)
    if by is None and len(across) == 1:
        factors = (c for c in free if c.is_factor and c.name not in across)
        by = next((c.name for c in factors if len(c.groups()[1]) <= len(SERIES)), None)
    varying = [*across, *([by] if by else [])]
    shown = max(_fits_with(varying, read), key=lambda place: fits[place].observations)
    held = {
        name: fixed[name] if name in fixed else column.typical(fits[owners[name]].has_weight)
        for name, column in columns.items()
        if name not in varying
    }
    axes = [read[shown][name] for name in across]
    if len(axes) > 1 and (wants_curve or len(axes) > 2 or any(c.is_factor for c in axes)):
        raise PolyformulaError(
            "A contour needs one fit and two numeric predictors. It has no `by`, `interval` or "
            "`labels`, and of the graphical arguments only titles and limits."
        )
    return Scene(fits, scales, read, shown, axes, read[shown][by] if by else None, held)


@contextmanager
def extrapolating() -> Iterator[None]:
    """Predict with no warning about going beyond the data, which the picture itself shows."""
    with quietly(ExtrapolationWarning), np.errstate(all="ignore"):
        yield


def values_at(places: Floats, like: Value) -> Value:
    """The values of a column at these places on its axis."""
    return replace(like, values=places * SECONDS_A_DAY) if isinstance(like, Times) else places


def _default_axes(free: list[Column], may_be_contour: bool) -> list[str]:
    numeric = [column for column in free if not column.is_factor]
    if not free:
        raise PolyformulaError("plot_fit() needs a predictor that is a vector, for the x axis.")
    # A column of 0s and 1s has no surface between its values.
    if may_be_contour and len(numeric) == 2 and all(len(c.groups()[1]) > 2 for c in numeric):
        return [column.name for column in numeric]
    return [(numeric or free)[0].name]


def _fits_with(names: list[str], read: list[dict[str, Column]]) -> list[int]:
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


def _one_value(given: Any, name: str) -> Value:
    value = value_of(given, name)
    if len(value) != 1:
        raise PolyformulaError(f"`at` must give one value for '{name}', not {len(value)}.")
    return value


def _predictions(fit: Fitted, newdata: dict[str, Value], interval: str, level: float) -> Floats:
    if interval == "prediction" and fit.is_generalized:
        raise PolyformulaError('A glm has no prediction band. Use interval="confidence".')
    eta, variances, _ = NewData(fit, newdata, "NA").estimates(interval != "none")
    etas, link = eta[None], fit.family.functions
    if variances is not None:
        errors = np.sqrt((variances + (interval == "prediction")) * fit.dispersion)
        etas = eta + np.outer([0, -1, 1], errors * critical_value(level, fit.df_tests))
        etas[0] = eta  # which stands even if its error does not
    means = link.inverse(etas.ravel()).reshape(etas.shape)
    return means if link.at_zero is None else np.where(etas * eta < 0, link.at_zero, means)
