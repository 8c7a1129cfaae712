"""R's rule for vectors of different lengths, and for vectors beside matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError
from polyformula.values.kinds import Floats, Logical, Matrix, Value


def recycled(*arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The arrays, repeated as far as NumPy needs to broadcast them as R would."""
    shapes = {array.shape for array in arrays} - {(1,)}
    if len(shapes) <= 1:
        return arrays
    matrices = [shape for shape in shapes if len(shape) == 2]
    if len(matrices) > 1:
        sizes = " and ".join(f"{rows} by {columns}" for rows, columns in sorted(matrices))
        raise PolyformulaError(f"The matrices have different shapes: {sizes}.")
    if (0,) in shapes:
        return tuple(array.ravel()[:0] for array in arrays)
    if matrices == [(1, 1)]:
        return recycled(*(array.ravel() for array in arrays))
    shape = matrices[0] if matrices else max(shapes)
    return tuple(a if a.shape in (shape, (1,)) else filled(a, shape) for a in arrays)


def filled(vector: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The vector repeated to fill `shape`, column by column."""
    size = int(np.prod(shape))
    if not len(vector) or size % len(vector) or size < len(vector):
        raise PolyformulaError(
            f"The lengths differ: {len(vector)} values cannot be recycled to {size}."
        )
    return np.tile(vector, size // len(vector)).reshape(shape, order="F")


def shaped(result: Floats, *arguments: Value | None) -> Value:
    """Numbers as a vector, or as a matrix with the first column names among the arguments."""
    if result.ndim == 1:
        return result
    return Matrix(
        result, next((a.names for a in arguments if isinstance(a, Matrix) and a.names), None)
    )


def logical(truths: NDArray[Any], *arguments: Value | None) -> Value:
    """Truth values as a vector. Those of a matrix of several columns stay a matrix, of 0 and 1."""
    values = truths.astype(np.float64, copy=False)
    if values.ndim == 1 or values.shape[1] == 1:
        return Logical(values.ravel())
    return shaped(values, *arguments)
