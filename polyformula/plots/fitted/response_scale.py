"""Undo the transformation of a response, so that a fit to log(y) can be drawn over y."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyformula.design.evaluation.recipe import Apply, Slot
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.typical import columns_read
from polyformula.values.kinds import Array, Floats, numbers

# By function and the place of the argument that varies; `c` is the other argument. Results that a
# root or a reciprocal cannot have, as at the edge of a wide band, are taken as zero.
_INVERSES: dict[tuple[Any, int], Callable[..., Any]] = {
    ("I", 0): lambda v: v,
    ("(", 0): lambda v: v,
    ("log", 0): lambda v, c=np.e: c**v,
    ("log2", 0): np.exp2,
    ("log10", 0): lambda v: 10**v,
    ("log1p", 0): np.expm1,
    ("exp", 0): lambda v: np.log(np.maximum(v, 0)),
    ("sqrt", 0): lambda v: np.maximum(v, 0) ** 2,
    ("^", 0): lambda v, c: np.maximum(v, 0) ** (1 / c),
    ("+", 0): lambda v, c=0: v - c,
    ("+", 1): lambda v, c: v - c,
    ("-", 0): lambda v, c=None: -v if c is None else v + c,
    ("-", 1): lambda v, c: c - v,
    ("*", 0): lambda v, c: v / c,
    ("*", 1): lambda v, c: v / c,
    ("/", 0): lambda v, c: v * c,
    ("/", 1): lambda v, c: abs(c) / np.maximum(v * np.sign(c), 0),
}


@dataclass(frozen=True, eq=False)
class ResponseScale:
    name: str
    observed: Floats
    undoings: tuple[tuple[Callable[..., Any], list[Floats]], ...] = ()

    def of(self, values: Floats) -> Floats:
        """Values of the model's response, on this scale."""
        with np.errstate(all="ignore"):
            for inverse, constants in self.undoings:
                values = inverse(values, *constants)
        return values


def response_scale(fit: Fitted, undo: bool) -> ResponseScale:
    """The scale of the data's own column if it can be reached, or else the model's."""
    own = ResponseScale(fit.terms.column_names[0], fit.response)
    counts = fit.frame.values[0]
    if isinstance(counts, Array) and counts.shape[1] == 2:  # successes and failures
        successes = (counts.names and counts.names[0]) or f"of {own.name}[, 1]"
        return ResponseScale(f"Proportion {successes}", fit.response)
    columns, slot, undoings = columns_read(fit.frame, 0), fit.frame.slots[0], []
    if len(columns) != 1 or slot is None:
        return own
    while isinstance(step := fit.frame.recipe.steps[slot], Apply):
        varying = [k for k, argument in enumerate(step.arguments) if isinstance(argument, Slot)]
        if not undo or step.node.keywords or len(varying) != 1:
            return own
        inverse = _INVERSES.get((step.function, varying[0]))
        if inverse is None:
            return own
        undoings.append((inverse, [numbers(c) for c in step.arguments if not isinstance(c, Slot)]))
        slot = step.arguments[varying[0]]
    ((name, column),) = columns.items()
    if not undoings:
        return ResponseScale(name, fit.response)
    scale = ResponseScale(name, numbers(column), tuple(undoings))
    slack = 1e-9 * np.abs(scale.observed).max()
    # The square of a column with both signs cannot be undone.
    return scale if np.allclose(scale.of(fit.response), scale.observed, 1e-6, slack) else own
