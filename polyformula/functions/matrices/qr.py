"""R's QR decomposition, which keeps the columns in order but moves dependent ones to the end."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
import scipy.linalg

from polyformula.calls.arguments import ArrayLike, ObjectLike, as_value
from polyformula.calls.function import defined, r_function
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.matrices.algebra import as_numbers
from polyformula.values.kinds import Floats, Value, is_matrix, matrix_of, with_names
from polyformula.values.limits import check_size
from polyformula.values.printing import printed
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python


class Reflections(dict[str, Any]):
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
def qr(x: ObjectLike, tol: float = 1e-7) -> Reflections:
    """The decomposition of a matrix, or a fit's own, for `qr_Q`, `qr_R`, `qr_coef` and the like."""
    if hasattr(x, "factorisation"):
        return Reflections(x.qr)
    values, (rows, columns) = as_numbers(as_value(x, "x"))
    if not np.isfinite(values).all():
        raise RError("qr() needs finite numbers, but the matrix has others.")
    work, rank = values.T.copy(), values.shape[1]
    limits, pivot, firsts = tol * np.linalg.norm(work, axis=1), np.arange(rank), np.zeros(rank)
    for k in range(min(work.shape)):
        while k < rank and np.linalg.norm(work[k, k:]) < (limits[pivot[k]] or tol):
            work[k:], pivot[k:], rank = np.roll(work[k:], -1, 0), np.roll(pivot[k:], -1), rank - 1
        normal = work[k, k:]
        if len(normal) == 1:  # the last row needs no mirror
            firsts[k:] = np.abs(work[k:, k])
        elif length := math.copysign(np.linalg.norm(normal), normal[0]):
            normal /= length
            normal[0] += 1
            _mirror(work[k + 1 :], normal)
            firsts[k], normal[0] = normal[0], -length
    packed = to_python(matrix_of(work.T, None if columns is None else columns[pivot], rows))
    return Reflections(qr=packed, rank=np.minimum(rank, len(values)), qraux=firsts, pivot=pivot + 1)


def _mirror(rows: Floats, normal: Floats) -> None:
    """Reflect the ends of contiguous rows, in place."""
    if rows.size:
        whole = np.append(np.zeros(rows.shape[1] - len(normal)), normal)
        scipy.linalg.blas.dger(-1 / normal[0], whole, rows @ whole, a=rows.T, overwrite_a=True)


def _reflected(qr: Decomposed, y: Floats, transposed: bool) -> Floats:
    packed, result = np.asarray(qr["qr"]), y.T.copy()
    if len(y) != len(packed):
        raise RError(f"`y` has {len(y)} rows, but the decomposition has {len(packed)}.")
    for k in range(min(qr["rank"], len(y) - 1))[:: 1 if transposed else -1]:
        _mirror(result, np.append(qr["qraux"][k], packed[k + 1 :, k]))
    return result.T


def _projected(qr: Decomposed, y: Floats, within: bool) -> Floats:
    is_kept = (np.arange(len(y)) < qr["rank"]) == within
    return _reflected(qr, _reflected(qr, y, True) * is_kept[:, None], False)


def _applied(
    name: str, summary: str, apply: Callable[..., Floats], flag: bool
) -> Callable[..., Any]:
    def function(qr: Decomposed, y: ArrayLike) -> Value:
        return shaped(apply(qr, as_numbers(y)[0], flag).ravel("F"), y)

    return defined(function, name, summary, pairs=False)


qr_qy = _applied("qr.qy", "`Q %*% y`.", _reflected, False)
qr_qty = _applied("qr.qty", "`t(Q) %*% y`.", _reflected, True)
qr_fitted = _applied("qr.fitted", "The least-squares fit of `y`.", _projected, True)
qr_resid = _applied("qr.resid", "What the least-squares fit leaves of `y`.", _projected, False)


@r_function("qr.Q")
def qr_Q(qr: Decomposed, complete: bool = False) -> Value:
    """The orthonormal columns; with `complete`, as many as there are rows."""
    rows, columns = np.shape(qr["qr"])
    check_size(rows * (width := rows if complete else min(rows, columns)), "qr.Q()")
    return matrix_of(_reflected(qr, np.eye(rows, width), False))


@r_function("qr.R")
def qr_R(qr: Decomposed, complete: bool = False) -> Value:
    """The upper triangle, for the columns in the order of `pivot`."""
    packed, (rows, columns) = as_numbers(as_value(qr["qr"], "qr"))
    kept = slice(None if complete else packed.shape[1])
    return matrix_of(np.triu(packed[kept]), columns, None if rows is None else rows[kept])


@r_function("qr.coef", pairs=False)
def qr_coef(qr: Decomposed, y: ArrayLike) -> Value:
    """The least-squares coefficients, with NA for a column that depends on those before it."""
    (packed, (_, names)), (targets, labels) = as_numbers(as_value(qr["qr"], "qr")), as_numbers(y)
    rank, order = qr["rank"], np.argsort(qr["pivot"])
    found = np.full((len(order), targets.shape[1]), np.nan)
    effects = _reflected(qr, targets, True)[:rank]
    found[:rank] = scipy.linalg.solve_triangular(packed[:rank, :rank], effects, check_finite=False)
    names = None if names is None else names[order]
    return (
        matrix_of(found[order], labels[1], names)
        if is_matrix(y)
        else with_names(found[order, 0], names)
    )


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
