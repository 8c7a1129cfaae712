"""Products, inverses and determinants, by LAPACK."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack, solve_triangular

from polyformula.calls.arguments import ArrayLike, Numbers
from polyformula.calls.function import Reach, defined, r_function
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.matrices.shapes import is_plain_matrix
from polyformula.functions.numbers.arithmetic import operand
from polyformula.values.coercion import as_vector
from polyformula.values.kinds import (
    Array,
    Floats,
    Value,
    is_matrix,
    matrix_of,
    numbers,
    with_names,
)
from polyformula.values.limits import check_size


@r_function("%*%", reach=Reach.ROW, spreads_frames=True, recycles=False, pairs=False)
def matrix_product(x: ArrayLike, y: ArrayLike) -> Value:
    left, right = (numbers(z) if is_matrix(z) else operand(as_vector(z)) for z in (x, y))
    # A vector serves as a row or as a column, whichever fits.
    if left.ndim == 1:
        left = left[None, :] if len(left) == len(right) else left[:, None]
    if right.ndim == 1:
        right = right[:, None] if len(right) == left.shape[1] else right[None, :]
    return _product(
        left, right, *(z.labels[k] if is_matrix(z) else None for k, z in enumerate((x, y)))
    )


def _product(left: Floats, right: Floats, rows: Any, columns: Any) -> Array:
    if left.shape[1] != len(right):
        raise RError(
            f"%*% cannot multiply {left.shape[1]} columns by {len(right)} rows. They must match.",
            in_r="non-conformable arguments",
        )
    check_size(len(left) * right.shape[1], "%*%")
    return matrix_of((right.T @ left.T).T, columns, rows)


@r_function("crossprod", reach=Reach.SUMMARY, pairs=False, evaluates=("y", "x"))
def crossprod(x: ArrayLike, y: ArrayLike = None) -> Value:
    """`t(x) %*% y`, or `t(x) %*% x`."""
    left, right = as_numbers(x), as_numbers(x if y is None else y)
    return _product(left[0].T, right[0], left[1][1], right[1][1])


@r_function("tcrossprod", pairs=False, evaluates=("y", "x"))
def tcrossprod(x: ArrayLike, y: ArrayLike = None) -> Value:
    """`x %*% t(y)`, or `x %*% t(x)`."""
    left, right = as_numbers(x), as_numbers(x if y is None else y)
    return _product(left[0], right[0].T, left[1][0], right[1][0])


def as_numbers(x: Any) -> tuple[Floats, Sequence[pd.Index | None]]:
    """A matrix, or a vector as one column, and its labels."""
    return (
        (numbers(x), x.labels) if is_matrix(x) else (operand(as_vector(x))[:, None], (None, None))
    )


def square(x: Any, function: str) -> tuple[Floats, Sequence[pd.Index | None]]:
    values, labels = as_numbers(x)
    if len(values) != values.shape[1] or not values.size:
        raise PolyformulaError(
            f"{function}() needs a square matrix, not {len(values)} by {values.shape[1]}."
        )
    if not np.isfinite(values).all():
        raise PolyformulaError(f"{function}() needs finite numbers, but the matrix has others.")
    return values, labels


def _solved(a: Floats, b: Floats, tol: float) -> Floats | None:
    """None if `a` is singular, or not finite."""
    size, (factors, _, solution, failed) = lapack.dlange("1", a), lapack.dgesv(a, b)
    is_sound = not failed and size < math.inf and lapack.dgecon(factors, size)[0] >= tol
    return solution if is_sound else None


_small_eye = cache(np.eye)  # to make one takes as long as to solve with it


def _plain_inverse(a: Any = None, *others: object, **named: object) -> Floats | None:
    if others or named or not (is_plain_matrix(a) and len(a) == a.shape[1] > 0):
        return None
    return _solved(a, (_small_eye if len(a) < 50 else np.eye)(len(a)), sys.float_info.epsilon)


@r_function("solve", reach=Reach.SUMMARY, pairs=False, shortcut=_plain_inverse)
def solve(a: ArrayLike, b: ArrayLike = None, tol: float = sys.float_info.epsilon) -> Value:
    """The inverse of `a`, or the solution of `a %*% x = b`."""
    values, (rows, columns) = square(a, "solve")
    targets, labels = (np.eye(len(values)), (None, rows)) if b is None else as_numbers(b)
    if len(targets) != len(values):
        raise PolyformulaError(f"'b' has {len(targets)} rows, but 'a' has {len(values)}.")
    if (solution := _solved(values, targets, tol)) is None:
        raise RError("The matrix is singular: a column depends on the others.")
    if b is not None and not is_matrix(b):
        return with_names(solution.ravel(), columns)
    return matrix_of(solution, labels[1], columns)


@r_function("ginv", package="MASS")
def ginv(X: ArrayLike, tol: float = math.sqrt(sys.float_info.epsilon)) -> Value:
    """The Moore-Penrose inverse."""
    return matrix_of(np.linalg.pinv(np.asarray_chkfinite(as_numbers(X)[0]), tol))


@r_function("det", reach=Reach.SUMMARY)
def det(x: ArrayLike) -> float:
    """The determinant."""
    return float(np.linalg.det(square(x, "det")[0]))


@r_function("chol")
def chol(x: ArrayLike) -> Value:
    """The upper triangle R for which `t(R) %*% R` is `x`."""
    values, labels = square(x, "chol")
    factor, failed = lapack.dpotrf(values, clean=True)
    if failed:
        raise RError(
            "chol() needs a positive definite matrix.",
            in_r=f"the leading minor of order {failed} is not positive",
        )
    return matrix_of(factor, *labels[::-1])


@r_function("chol2inv")
def chol2inv(x: ArrayLike) -> Value:
    """The inverse of a matrix, from its `chol`."""
    root = solve(np.triu(square(x, "chol2inv")[0]), tol=0)
    return matrix_of(root @ root.T)


def _triangular(name: str, is_upper: bool) -> Callable[..., Any]:
    def function(
        r: ArrayLike, x: ArrayLike, *, upper_tri: bool = is_upper, transpose: bool = False
    ) -> Value:
        triangle, targets = as_numbers(r)[0], as_numbers(x)[0]
        if not triangle.diagonal().all():
            raise RError("The triangle is singular: it has a 0 on its diagonal.")
        size = triangle.shape[1]
        found = solve_triangular(triangle[:size], targets[:size], int(transpose), not upper_tri)
        return matrix_of(found) if is_matrix(x) else found.ravel()

    return defined(function, name, "The solution of a triangular system.", pairs=False)


backsolve = _triangular("backsolve", True)
forwardsolve = _triangular("forwardsolve", False)


@r_function("mahalanobis", package="stats", pairs=False)
def mahalanobis(x: ArrayLike, center: Numbers, cov: ArrayLike, inverted: bool = False) -> Value:
    """The squared distance of each row from `center`, in the metric of the covariance matrix."""
    values, (rows, _) = as_numbers(x)
    values, spread = values if is_matrix(x) else values.T, square(cov, "mahalanobis")[0]
    if values.shape[1] != len(spread) or len(center) not in (1, len(spread)):
        raise PolyformulaError(f"`x` and `center` need the {len(spread)} variables of `cov`.")
    gaps = values - center
    return with_names((gaps @ (spread if inverted else solve(spread)) * gaps).sum(axis=1), rows)
