"""`lm.fit` and `lsfit`: least squares on a matrix, with no formula."""

from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, Numbers
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.matrices.algebra import as_numbers
from polyformula.functions.matrices.qr import QR, qr, qr_coef, qr_qty, qr_resid
from polyformula.values.kinds import is_matrix, matrix_of, with_names
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python


@r_function("lm.wfit", package="stats")
def lm_wfit(x: ArrayLike, y: ArrayLike, w: Numbers, *, tol: float = 1e-7) -> dict[str, Any]:
    """As `lm_fit`, with a weight above 0 for each row."""
    (design, (rows, columns)), response = as_numbers(x), as_numbers(y)[0]
    if not is_matrix(x) or is_matrix(y) or not len(design) == len(response) == len(w):
        raise PolyformulaError("`x` must be a matrix, and `y` and `w` vectors with a value a row.")
    if not ((w > 0).all() and np.isfinite(response * w[:, None]).all()):
        raise PolyformulaError("The response must be finite, and each weight above 0.")
    roots = np.sqrt(w)
    names = np.array([f"x{k + 1}" for k in range(design.shape[1])] if columns is None else columns)
    parts = qr(matrix_of(design * roots[:, None], columns, rows), tol)
    target, rank = response[:, 0] * roots, parts["rank"]
    residuals, kept = qr_resid(parts, target) / roots, names[parts["pivot"][:rank] - 1].tolist()
    order = {name: parts[name] for name in ("qr", "qraux", "pivot")}
    found = {
        "coefficients": with_names(np.asarray(qr_coef(parts, target)), names.tolist()),
        "residuals": shaped(residuals, y),
        "fitted.values": shaped(response[:, 0] - residuals, y),
        "effects": with_names(qr_qty(parts, target), kept + [""] * (len(w) - rank)),
        "weights": w.copy(),
        "rank": rank,
        "assign": (x.attributes or {}).get("assign"),
        "qr": QR(order, tol=tol, rank=rank),
        "df.residual": len(w) - rank,
    }
    return {name: to_python(part) for name, part in found.items()}


@r_function("lm.fit", package="stats")
def lm_fit(x: ArrayLike, y: ArrayLike, *, tol: float = 1e-7) -> dict[str, Any]:
    """The least-squares fit of a vector on the columns of a matrix, as a dict of R's components."""
    found = lm_wfit(x, y, np.ones(len(as_numbers(y)[0])), tol=tol)
    order = "coefficients residuals effects rank fitted.values assign qr df.residual"
    return {name: found[name] for name in order.split()}


@r_function("lsfit", package="stats")
def lsfit(x: ArrayLike, y: Numbers, wt: Numbers = None, intercept: bool = True) -> dict[str, Any]:
    """As `lm_fit`, with an intercept and without the rows that have a missing value."""
    values, (_, names) = as_numbers(x)
    count, weights = values.shape[1], np.ones(len(y)) if wt is None else wt
    if not len(values) == len(y) == len(weights):
        raise PolyformulaError("`x`, `y` and `wt` must have as many rows as each other.")
    usual = [f"X{k + 1}" for k in range(count)] if count > 1 else ["X"]
    labels = ["Intercept"] * intercept + list(usual if names is None else names)
    is_whole, residuals = ~np.isnan(values.sum(axis=1) + y + weights), np.full(len(y), np.nan)
    design = np.column_stack([np.ones((len(y), int(intercept))), values])[is_whole]
    fit = lm_wfit(matrix_of(design, labels), y[is_whole], weights[is_whole])
    residuals[is_whole] = fit["residuals"]
    found = {"coefficients": fit["coefficients"].fillna(0), "residuals": residuals}
    return found | ({} if wt is None else {"wt": wt}) | {"intercept": intercept, "qr": fit["qr"]}
