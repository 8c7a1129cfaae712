"""R's QR decomposition, which keeps the columns in order but moves dependent ones to the end."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np

from polyformula.calls.arguments import ArrayLike, ObjectLike, as_value
from polyformula.calls.function import defined, r_function
from polyformula.calls.methods import method_of
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.matrices.algebra import as_numbers, solve
from polyformula.functions.matrices.reflections import Reflections
from polyformula.values.kinds import Floats, Value, is_matrix, matrix_of, with_names
from polyformula.values.limits import check_size
from polyformula.values.printing import printed
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python


class QR(dict[str, Any]):
    """`qr` holds the triangle and, below it, each mirror's normal, which starts in `qraux`."""

    R_CLASS = ("qr",)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f'{printed(dict(self), digits)}attr(,"class")\n[1] "qr"\n'


def _as_reflections(given: object, name: str) -> Mapping[str, Any]:
    if not (isinstance(given, Mapping) and "qraux" in given):
        raise PolyformulaError(f"`{name}` must be a decomposition from qr().")
    return given


Decomposed: TypeAlias = Annotated[Mapping[str, Any], _as_reflections]


@r_function("qr", "qr.default")
def qr(x: ObjectLike, tol: float = 1e-7) -> QR:
    """The decomposition of a matrix, or a fit's own, for `qr_Q`, `qr_R`, `qr_coef` and the like."""
    if hasattr(x, "factorisation"):
        return QR(x.qr)
    values, (rows, columns) = as_numbers(as_value(x, "x"))
    if not np.isfinite(values).all():
        raise RError("qr() needs finite numbers, but the matrix has others.")
    packed, firsts, pivot, rank = Reflections.of(values.T, tol)
    matrix = to_python(matrix_of(packed.T, None if columns is None else columns[pivot], rows))
    return QR(qr=matrix, rank=np.int64(rank), qraux=firsts, pivot=pivot + 1)


def _unpacked(qr: Decomposed, rows: int) -> Reflections:
    if rows != len(qr["qr"]):
        raise RError(f"`y` has {rows} rows, but the decomposition has {len(qr['qr'])}.")
    return Reflections(np.asarray(qr["qr"]).T, qr["qraux"], qr["pivot"] - 1, qr["rank"])


def _applied(
    name: str, summary: str, apply: Callable[..., Floats], flag: bool
) -> Callable[..., Any]:
    def function(qr: Decomposed, y: ArrayLike) -> Value:
        values = as_numbers(y)[0]
        return shaped(apply(_unpacked(qr, len(values)), values.T, flag).ravel(), y)

    return defined(function, name, summary, pairs=False)


qr_qy = _applied("qr.qy", "`Q %*% y`.", Reflections.applied, False)
qr_qty = _applied("qr.qty", "`t(Q) %*% y`.", Reflections.applied, True)
qr_fitted = _applied("qr.fitted", "The least-squares fit of `y`.", Reflections.projected, True)
qr_resid = _applied(
    "qr.resid", "What the least-squares fit leaves of `y`.", Reflections.projected, False
)


@r_function("qr.Q")
def qr_Q(qr: Decomposed, complete: bool = False) -> Value:
    """The orthonormal columns; with `complete`, as many as there are rows."""
    rows, columns = np.shape(qr["qr"])
    check_size(rows * (width := rows if complete else min(rows, columns)), "qr.Q()")
    return matrix_of(_unpacked(qr, rows).applied(np.eye(width, rows), False).T)


@r_function("qr.R")
def qr_R(qr: Decomposed, complete: bool = False) -> Value:
    """The upper triangle, for the columns in the order of `pivot`."""
    packed, (rows, columns) = as_numbers(as_value(qr["qr"], "qr"))
    kept = slice(None if complete else packed.shape[1])
    return matrix_of(np.triu(packed[kept]), columns, None if rows is None else rows[kept])


@r_function("qr.coef", pairs=False)
def qr_coef(qr: Decomposed, y: ArrayLike) -> Value:
    """The least-squares coefficients, with NA for a column that depends on those before it."""
    (_, names), (targets, labels) = as_numbers(as_value(qr["qr"], "qr"))[1], as_numbers(y)
    found = np.transpose(list(map(_unpacked(qr, len(targets)).coefficients, targets.T)))
    names = None if names is None else names[np.argsort(qr["pivot"])]
    return matrix_of(found, labels[1], names) if is_matrix(y) else with_names(found[:, 0], names)


@r_function("qr.solve", pairs=False)
def qr_solve(a: ObjectLike, b: ArrayLike = None, tol: float = 1e-7) -> Value:
    """As `solve`, or by least squares if `a` has more rows than columns."""
    parts = dict(zip(a.names, a)) if "qraux" in (getattr(a, "names", None) or ()) else qr(a, tol)
    rows, columns = np.shape(parts["qr"])
    if parts["rank"] < columns or (b is None and rows != columns):
        raise PolyformulaError(
            "qr.solve() needs independent columns, and `b` unless `a` is square."
        )
    return qr_coef(parts, np.eye(rows) if b is None else b)


method_of(solve, QR)(qr_solve)
