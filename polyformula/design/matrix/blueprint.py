"""What a fit learned from its data, and so can make design rows for any data."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.design.evaluation.recipe import Read, Recipe, call_at, changed_kind
from polyformula.design.frame import ModelFrame, is_clean, missing_rows
from polyformula.design.matrix.codings import (
    Coding,
    FactorCoding,
    atom_arrays,
    learn_factor,
    learn_numeric,
)
from polyformula.design.matrix.layout import ColumnLayout, Shape, lay_out
from polyformula.design.matrix.rows import Design, Inputs
from polyformula.design.matrix.stable_basis import StableBasis, learn_stable_basis
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.syntax.underline import error_at
from polyformula.values.coercion import without_unused
from polyformula.values.columns import Columns
from polyformula.values.kinds import (
    Basis,
    Factor,
    Floats,
    Logical,
    Value,
    kind_of,
    numbers,
    object_index,
)
from polyformula.values.to_python import matrix_frame, with_attributes


class NewRows(NamedTuple):
    design: Design
    offset: Floats | None
    missing: Any  # a mask of the rows that have no prediction, or None

    def completed(self, products: Floats) -> Floats:
        """The linear predictor, made in place from the design times the coefficients."""
        if self.offset is not None:
            products += self.offset
        if self.missing is not None:
            products[self.missing] = np.nan
        return products


@dataclass(eq=False)
class Blueprint:
    terms: Terms
    recipe: Recipe
    slots: list[int | None]
    codings: dict[int, Coding]  # by variable, for those in a term
    atom_places: list[tuple[int, int]]  # each atom's first variable, and its place there
    layout: ColumnLayout
    stable: StableBasis | None = None
    curved_ranges: list[tuple[Read, float, float]] | None = None  # found at the first prediction
    _names: pd.Index | None = None

    @cached_property
    def names(self) -> list[str]:
        """The names of the columns."""
        return self.name_index().tolist()

    def name_index(self) -> pd.Index:
        if self._names is None:
            codings = tuple(self.codings.items())
            # Names with levels in them are the user's data, which no cache may keep.
            has_levels = FactorCoding in map(type, self.codings.values())
            make = _column_names if has_levels else _shared_column_names
            self._names = make(self.terms, self.layout, codings)
        return self._names

    def factor_codings(self) -> dict[str, FactorCoding]:
        labels = self.terms.column_names
        return {labels[k]: x for k, x in self.codings.items() if isinstance(x, FactorCoding)}

    def contrasts(self) -> dict[str, Any]:
        return {label: x.name or x.matrix.copy() for label, x in self.factor_codings().items()}

    def labelled(self, values: Floats, rows: pd.Index) -> pd.DataFrame:
        """A design matrix as R shows it."""
        matrix = matrix_frame(values.T, rows.view(), self.name_index().view())
        matrix.attrs["assign"] = self.layout.assign.tolist()
        if contrasts := self.contrasts():  # pandas compares attrs, which arrays would not allow
            matrix.attrs["contrasts"] = {k: np.asarray(x).tolist() for k, x in contrasts.items()}
        shown: dict[str, Any] = {"assign": self.layout.assign.copy()}
        if codings := self.factor_codings():
            shown["contrasts"] = {label: x.name or x.labelled() for label, x in codings.items()}
        return with_attributes(matrix, shown)

    def design(self, inputs: Inputs) -> Design:
        return Design(self.layout, self.matrix_of, self.stable, inputs)

    def as_written(self) -> "Blueprint":
        """The blueprint of R's own design matrix, with no stable basis."""
        return replace(self, stable=None)

    def matrix_of(self, variable: int, full: bool) -> Floats:
        """A factor's columns by level. A basis counts as a factor with a level a column."""
        coding = self.codings[variable]
        if isinstance(coding, FactorCoding) and not full:
            return coding.matrix
        return np.eye(coding.shape.levels or coding.shape.width)

    def new_rows(self, table: Columns) -> NewRows:
        offsets = self.terms.all_offsets(len(self.slots))
        wanted = [*self.codings, *offsets]
        replayed, count = self.recipe.replay(list(map(self._slot, wanted)), table)
        parts = dict(zip(self.codings, map(self._checked, self.codings, replayed)))
        atoms = [parts[variable][place] for variable, place in self.atom_places]
        offset: Any = sum(numbers(x).ravel() for x in replayed[len(parts) :]) if offsets else None
        is_complete = all(map(is_clean, replayed))
        missing = None if is_complete else np.any(list(map(missing_rows, replayed)), axis=0)
        return NewRows(self.design(Inputs(count, atoms, parts)), offset, missing)

    def _slot(self, variable: int) -> int:
        slot = self.slots[variable]
        if slot is not None:
            return slot
        if variable >= len(self.terms.variables):
            raise PolyformulaError(
                "The offset was given as numbers, so new rows have none. Give it as an expression, "
                'as in offset="log(n)".'
            )
        raise error_at(
            self.terms.variables[variable],
            "This cannot be computed for new data: it is not made row by row from columns.",
        )

    def _checked(self, variable: int, value: Value) -> Any:
        coding, kind = self.codings[variable], kind_of(value)
        node, label = self.terms.variables[variable], self.terms.variable_labels[variable]
        if kind != coding.kind and {kind, coding.kind} != {"text", "a factor"}:
            raise changed_kind(node, label, coding.kind, kind)
        if isinstance(coding, FactorCoding):
            return call_at(node, coding.codes, value, label)
        if isinstance(value, Basis):
            return value
        if learn_numeric(value, lambda _: 0).shape.width != coding.shape.width:
            raise error_at(node, f"{label} had {coding.shape.width} columns in the fit.")
        return atom_arrays(value)


def _column_names(
    terms: Terms, layout: ColumnLayout, pairs: tuple[tuple[int, Coding], ...]
) -> pd.Index:
    names, codings = [], dict(pairs)
    for term in layout.terms:
        choices = [
            [terms.variable_labels[v] + end for end in codings[v].suffixes(full)]
            for v, full, _ in reversed(term.parts)
        ]
        names += [":".join(each[::-1]) or "(Intercept)" for each in itertools.product(*choices)]
    return object_index(names)


_shared_column_names = lru_cache(maxsize=256)(_column_names)


def learn(
    frame: ModelFrame, contrasts: Mapping[str, Any] | None = None, drop_unused: bool = True
) -> tuple[Blueprint, Design]:
    """The blueprint of a model frame, and the design of its own rows."""
    if contrasts is not None and not isinstance(contrasts, Mapping):
        raise PolyformulaError('`contrasts` must be a dict, such as {"group": "contr.sum"}.')
    terms, chosen = frame.terms, dict(contrasts or {})
    codings: dict[int, Coding] = {}
    shapes: list[Shape | None] = [None] * len(terms.variables)
    parts: dict[int, Any] = {}
    atoms: list[Floats] = []
    atom_numbers: dict[int, int] = {}
    atom_places: list[tuple[int, int]] = []

    def atom_of(x: Floats) -> int:
        place = next(places)
        if id(x) not in atom_numbers:
            atom_numbers[id(x)] = len(atoms)
            atoms.append(x)
            atom_places.append((variable, place))
        return atom_numbers[id(x)]

    for variable in terms.predictors:
        value, label = frame.values[variable], terms.variable_labels[variable]
        if isinstance(value, Factor | Logical):
            own = chosen.pop(label, chosen.pop(label.strip("`"), None))
            # R keeps both levels of a logical, so a constant one is aliased and no error.
            if isinstance(value, Factor) and (drop_unused or value.is_text):
                whole, value = value, without_unused(value)
                if whole.contrasts is not None and value is not whole and own is None:
                    warn(
                        f"As in R, the contrasts of {label} were dropped, since some of its levels "
                        f'are unused. For those that remain, give contrasts={{"{label}": ...}}.'
                    )
            details = value, label, own
            codings[variable], parts[variable] = call_at(
                terms.variables[variable], learn_factor, *details
            )
        else:
            places = itertools.count()
            codings[variable], parts[variable] = learn_numeric(value, atom_of), value
        shapes[variable] = codings[variable].shape
    for name in chosen:
        factors = [terms.variable_labels[k] for k, c in codings.items() if c.shape.levels]
        raise PolyformulaError(
            f"`contrasts` names '{name}', which is no factor of the model."
            + suggestion(str(name), factors)
        )

    layout = lay_out(terms, tuple(shapes))
    for message in layout.warnings:
        warn(message)
    blueprint = Blueprint(terms, frame.recipe, frame.slots, codings, atom_places, layout)
    counted = frame.weights > 0 if frame.weights is not None and frame.weightless else None
    blueprint.stable = learn_stable_basis(layout, atoms, counted, blueprint.matrix_of)
    return blueprint, blueprint.design(Inputs(frame.count, atoms, parts))
