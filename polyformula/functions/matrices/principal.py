"""`prcomp`: principal components."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.matrices.algebra import as_numbers
from polyformula.reports.report import ListReport, name_list
from polyformula.text.numbers import model_digits, round_decimals
from polyformula.values.kinds import matrix_of, with_names
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python


@r_function("prcomp", package="stats")
def prcomp(x: ArrayLike, *, center: bool = True, scale_: bool = False) -> "Components":
    """The principal components of a matrix's or a frame's columns. Their signs are arbitrary.

    >>> from polyformula import r
    >>> r.prcomp(dataset("USArrests"), scale_=True).sdev.round(2).tolist()
    [1.57, 0.99, 0.6, 0.42]
    """
    values, (rows, names) = as_numbers(x)
    centres = values.mean(axis=0) * center
    spreads = np.sqrt(np.square(values - centres).sum(axis=0) / max(len(values) - 1, 1))
    if not np.isfinite(scaled := (values - centres) / (spreads if scale_ else 1)).all():
        raise PolyformulaError("prcomp() needs finite numbers, and cannot scale a constant column.")
    _, sizes, axes = np.linalg.svd(scaled, full_matrices=False)
    labels = [f"PC{k + 1}" for k in range(len(sizes))]
    return Components(
        sizes / np.sqrt(max(len(values) - 1, 1)),
        to_python(matrix_of(axes.T, labels, names)),
        center and to_python(with_names(centres, names)),
        scale_ and to_python(with_names(spreads, names)),
        to_python(matrix_of(scaled @ axes.T, labels, rows)),
    )


@dataclass(frozen=True, repr=False, eq=False)
class Components(ListReport):
    R_CLASS = ("prcomp",)
    _COMPONENTS = name_list("sdev rotation center scale x importance?")

    sdev: np.ndarray
    rotation: pd.DataFrame
    center: Any
    scale: Any
    x: pd.DataFrame
    importance: pd.DataFrame | None = None  # of a summary

    def to_frame(self) -> pd.DataFrame:
        return self.rotation if self.importance is None else self.importance

    def summary(self) -> "Components":
        shares = self.sdev**2 / np.square(self.sdev).sum()
        rows = np.array([self.sdev, round_decimals(shares, 5), round_decimals(shares.cumsum(), 5)])
        names = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
        return replace(self, importance=to_python(matrix_of(rows, self.x.columns, names)))

    def predict_method(self, newdata: Any = None) -> pd.DataFrame:
        if newdata is None:
            return self.x.copy()
        is_named = isinstance(newdata, pd.DataFrame) and self.rotation.index.dtype.kind != "i"
        given = as_value(newdata[self.rotation.index] if is_named else newdata, "newdata")
        values, (rows, _) = as_numbers(given)
        spreads = 1 if self.scale is False else np.array(self.scale)
        scaled = (values - np.array(self.center)) / spreads
        return to_python(matrix_of(scaled @ self.rotation.to_numpy(), self.x.columns, rows))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if self.importance is not None:
            return f"Importance of components:\n{printed(self.importance, model_digits(digits))}"
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{printed(self.sdev, digits)}\n"
            "Rotation (n x k) = ({} x {}):\n".format(*self.rotation.shape)
        ) + printed(self.rotation, digits)
