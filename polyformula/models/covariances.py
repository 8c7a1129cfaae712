"""A covariance matrix that a user gives or gets: which coefficients it covers, and its name."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.models.arguments import number_array, places_among
from polyformula.solver.rows import Floats, Integers


def covariance_among(names: list[str], kept: Integers, given: Any) -> tuple[list[int], Floats]:
    """Which coefficients a matrix covers, and the matrix, both in the fit's order."""
    matrix = number_array([] if isinstance(given, str) else given, "vcov")
    if matrix.ndim != 2 or len(set(matrix.shape)) != 1:
        raise PolyformulaError(
            '`vcov` must be a name such as "HC3", a formula of clusters such as "~ firm", a '
            "function such as vcovHC, or a square matrix."
        )
    labels = coefficient_labels(given)
    for places in (list(range(len(names))), kept.tolist()):
        if len(places) == len(matrix) and labels in (None, [names[k] for k in places]):
            return places, matrix
    if labels is None or labels != given.index.tolist():
        raise PolyformulaError(
            f"`vcov` must have a row and a column for each of the {len(names)} coefficients."
        )
    order = np.argsort(places := places_among(names, labels, "coefficient"))
    return sorted(places), matrix[np.ix_(order, order)]


def coefficient_labels(given: object) -> list[str] | None:
    """The names along a Series, or of a frame's columns; None if they only count."""
    labels = given.axes[-1].tolist() if isinstance(given, pd.Series | pd.DataFrame) else []
    return labels if any(isinstance(label, str) for label in labels) else None


def with_kind(covariance: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Arithmetic keeps `attrs`, so the trace is there to tell whether the name still holds."""
    covariance.attrs["kind"] = kind, str(np.trace(covariance.to_numpy()))
    return covariance


def kind_of_covariance(covariance: Any) -> str:
    """The name that its maker gave it, or "Custom"."""
    kind, trace = getattr(covariance, "attrs", {}).get("kind", ("", ""))
    return str(kind) if trace == str(np.trace(np.asarray(covariance, float))) else "Custom"
