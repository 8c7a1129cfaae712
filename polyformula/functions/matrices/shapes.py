"""Making matrices and arrays, and taking their parts and margins."""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from polyformula.calls.arguments import (
    ArrayLike,
    FrameLike,
    Numbers,
    ObjectLike,
    VectorLike,
    as_value,
    count,
    without_frame,
)
from polyformula.calls.function import Reach, defined, r_function
from polyformula.errors import PolyformulaError, doubt
from polyformula.functions.numbers.arithmetic import precision_for
from polyformula.functions.numbers.logic import NA
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.arrays import dimension_labels, transposed
from polyformula.values.coercion import (
    as_codes,
    as_factor,
    as_text,
    as_vector,
    has_missing,
    is_integer,
    whole_if_complete,
    without_class,
)
from polyformula.values.from_python import columns_of, frame_as_matrix, from_python
from polyformula.values.indexing import dropped_dimensions, length_of, picked
from polyformula.values.kinds import (
    Array,
    Factor,
    Items,
    List,
    Logical,
    Value,
    cells,
    is_matrix,
    kind_of,
    matrix_of,
    names_of,
    numbers,
    take,
    with_cells,
    with_names,
)
from polyformula.values.labels import labels_of
from polyformula.values.limits import check_size
from polyformula.values.recycling import filled, stretched
from polyformula.values.replacement import replaced
from polyformula.values.to_python import new_frame


def _as_cells(given: object, name: str) -> Any:
    """As R's as.vector() leaves it: a list stays one, a factor is text, and dates are numbers."""
    if isinstance(value := from_python(given), List):
        return Items.of(value)
    vector = as_vector(as_value(without_frame(given, name), name))
    return as_text(vector) if isinstance(vector, Factor) else without_class(vector)


Cells: TypeAlias = Annotated[Any, _as_cells]


@r_function("matrix", reach=Reach.POSITION, evaluates=("data", "nrow", "ncol"))
def matrix(
    data: Cells = None,
    nrow: int | None = None,
    ncol: int | None = None,
    byrow: bool = False,
    dimnames: ObjectLike = None,
) -> Value:
    """A matrix filled column by column, or row by row, with the data repeated as needed."""
    data = NA if data is None else data
    columns = None if ncol is None else count(ncol, "ncol")
    rows = -(-len(data) // (columns or 1)) if nrow is None else count(nrow, "nrow")
    columns = -(-len(data) // max(rows, 1)) if columns is None else columns
    check_size(rows * columns, "matrix()")
    if len(data) > rows * columns > 0:
        doubt(f"The matrix has room for only {rows * columns} of the {len(data)} values.")
    data = data if len(data) else picked(data, np.array([-1]))
    held = filled(cells(data), rows * columns)
    held = held.reshape(rows, columns).ravel("F") if byrow else held
    return Array(
        with_cells(data, held), (rows, columns), dimension_labels(dimnames, (rows, columns))
    )


@r_function("as.matrix", spreads_frames=True, reach=Reach.ROW)
def as_matrix(x: ArrayLike) -> Value:
    """A frame as a matrix, which is text if any column is; a vector as one column."""
    if is_matrix(x):
        return x
    vector = as_text(x) if isinstance(as_vector(x), Factor) else without_class(as_vector(x))
    rows = None if (names := names_of(x)) is None else names.rename(None)
    return Array(vector, (len(vector), 1), (rows, None))


def _margin(name: str, axis: int, is_mean: bool) -> Callable[..., Any]:
    def function(x: ArrayLike, na_rm: bool = False) -> Value:
        if not (isinstance(x, Array) and len(x.shape) > 1):
            raise PolyformulaError(
                f"A matrix such as cbind(a, b) is needed, but this is {kind_of(x)}."
            )
        values, by_row = numbers(x), axis == 0
        over = tuple(range(1, values.ndim)) if by_row else (0,)
        labels, counts = x.labels[:1] if by_row else x.labels[1:], np.prod(np.take(x.shape, over))
        if na_rm and has_missing(values):
            values, counts = np.where(np.isnan(values), 0, values), (values == values).sum(over)
        totals = values.sum(over, precision_for(values.ravel("K")))
        means = np.where(counts, totals / counts, NOT_A_NUMBER) if is_mean else totals
        means = means.astype(float)
        if means.ndim > 1:
            return Array(means.ravel("F"), means.shape, labels)
        return with_names(means, labels[0])

    summary = f"The {'mean' if is_mean else 'sum'} of each {('row', 'column')[axis]}."
    return defined(
        function, name, summary, reach=(Reach.ROW, Reach.SUMMARY)[axis], spreads_frames=True
    )


rowSums = _margin("rowSums", 0, False)
rowMeans = _margin("rowMeans", 0, True)
colSums = _margin("colSums", 1, False)
colMeans = _margin("colMeans", 1, True)


@r_function("array")
def array(data: Cells = None, dim: Numbers = None, dimnames: ObjectLike = None) -> Value:
    """An array with these dimensions, filled with the first index varying fastest."""
    data = NA if data is None else data
    shape = (len(data),) if dim is None else tuple(count(size, "dim") for size in dim)
    check_size(math.prod(shape), "array()")
    return Array(stretched(data, math.prod(shape)), shape, dimension_labels(dimnames, shape))


@r_function("data.matrix")
def data_matrix(frame: FrameLike) -> Value:
    """A frame as a matrix of numbers, in which text and factors are their codes."""
    coded = (as_codes(as_factor(x), "") if isinstance(x, Factor) else x for x in columns_of(frame))
    columns = [whole_if_complete(numbers(x)) if is_integer(x) else numbers(x) for x in coded]
    return frame_as_matrix(new_frame(frame.columns, columns, frame.index))


def is_plain_matrix(x: object) -> bool:
    return type(x) is np.ndarray and x.ndim == 2 and x.dtype.char == "d"


@r_function(
    "t",
    spreads_frames=True,
    reach=Reach.POSITION,
    shortcut=lambda *x, **named: (
        x[0].T.copy() if len(x) == 1 and not named and is_plain_matrix(*x) else None
    ),
)
def t(x: ArrayLike) -> Value:
    """The transpose. A vector becomes one row."""
    return transposed(x)


@r_function("drop", spreads_frames=True, reach=Reach.ROW)
def drop(x: ObjectLike) -> Value:
    """The array without its dimensions of length 1."""
    return dropped_dimensions(x) if isinstance(x, Array) else x


@r_function("diag", spreads_frames=True, reach=Reach.POSITION)
def diag(
    x: ArrayLike = None, nrow: int | None = None, ncol: int | None = None, names: bool = True
) -> Value:
    """The diagonal of a matrix; a matrix with this diagonal; or, for one number, the identity."""
    if is_matrix(x):
        size = min(x.shape)
        down, across = (None if labels is None else labels_of(labels[:size]) for labels in x.labels)
        return with_names(
            take(x.data, np.arange(size) * (len(x) + 1)), down if names and down == across else None
        )
    values = np.ones(1) if x is None else cells(as_vector(x)) * 1
    if len(values) == 1 and nrow is None:
        x, values, nrow = None, np.ones(1), count(values, "x")
    rows = len(values) if nrow is None else count(nrow, "nrow")
    shape = rows, rows if ncol is None else count(ncol, "ncol")
    check_size(math.prod(shape), "diag()")
    result = np.zeros(shape, values.dtype, "F")
    result[np.diag_indices(min(shape))] = np.resize(values, min(shape))
    if kind_of(x) == "logical":
        return Array(Logical(1.0 * result.ravel("F")), shape, (None, None))
    return matrix_of(result)


@r_function("diag<-", pairs=False)
def set_diag(x: ArrayLike, *, value: VectorLike) -> Value:
    """A copy of the matrix with this diagonal."""
    return replaced(x, (np.arange(min(_shape(x))) * (len(x) + 1) + 1,), value)


@r_function("upper.tri")
def upper_tri(x: ArrayLike, diag: bool = False) -> Value:
    """A mask of the cells above the diagonal."""
    return from_python(~np.tri(*_shape(x), k=-diag, dtype=bool))


@r_function("lower.tri")
def lower_tri(x: ArrayLike, diag: bool = False) -> Value:
    """A mask of the cells below the diagonal."""
    return from_python(np.tri(*_shape(x), k=diag - 1, dtype=bool))


def _shape(x: Any) -> tuple[int, int]:
    return (len(x), x.shape[1]) if is_matrix(x) else (length_of(x), 1)
