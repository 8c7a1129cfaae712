"""Every R function that a formula can call. Adding one is one entry here."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from polyformula.calls.function import Function, Reach
from polyformula.functions import (
    arithmetic,
    conversions,
    factors,
    fitted_models,
    logic,
    mathematics,
    scaling,
    sequences,
    splines,
    strings,
    summaries,
    vectors,
)
from polyformula.functions.levels import generated_levels
from polyformula.functions.polynomials import polynomial


def _row(compute: Any, *bound: object, package: str = "base") -> Function:
    return Function(partial(compute, *bound) if bound else compute, Reach.ROW, package)


def _summary(compute: Any, *bound: object, package: str = "base") -> Function:
    return Function(partial(compute, *bound) if bound else compute, Reach.SUMMARY, package)


def _position(compute: Any, *bound: object) -> Function:
    return Function(partial(compute, *bound) if bound else compute, Reach.POSITION)


def _of_model(what: str) -> Function:
    return Function(partial(fitted_models.by_row, what), package="stats", takes_model=True)


def _math(operation: Any) -> Function:
    return _row(mathematics.elementwise, operation)


FUNCTIONS: dict[str, Function] = {
    # Operators
    "(": Function(arithmetic.identity, takes_pending=True),
    "I": Function(arithmetic.identity, takes_pending=True),
    "offset": _row(arithmetic.identity, package="stats"),
    "+": _row(arithmetic.plus),
    "-": _row(arithmetic.minus),
    "*": Function(arithmetic.times, takes_pending=True),
    "^": Function(arithmetic.power, takes_pending=True),
    "/": _row(arithmetic.arithmetic, np.divide),
    "%%": _row(arithmetic.arithmetic, np.mod),
    "%/%": _row(arithmetic.arithmetic, np.floor_divide),
    "%*%": Function(arithmetic.matrix_product, recycles=False),
    ":": _row(arithmetic.span),
    # Comparison and logic
    "==": _row(logic.compare, np.equal),
    "!=": _row(logic.compare, np.not_equal),
    "<": _row(logic.compare, np.less),
    ">": _row(logic.compare, np.greater),
    "<=": _row(logic.compare, np.less_equal),
    ">=": _row(logic.compare, np.greater_equal),
    "!": _row(logic.negation),
    "&": _row(logic.connective, 0),
    "|": _row(logic.connective, 1),
    "&&": _row(logic.single_connective, 0),
    "||": _row(logic.single_connective, 1),
    "%in%": _row(logic.is_in),
    "xor": _row(logic.xor),
    "all": _summary(logic.any_or_all, 0),
    "any": _summary(logic.any_or_all, 1),
    "is.na": _row(logic.is_na),
    "is.finite": _row(logic.is_finite),
    "ifelse": _row(logic.ifelse),
    "pmin": _row(logic.parallel_extreme, (np.minimum, np.fmin)),
    "pmax": _row(logic.parallel_extreme, (np.maximum, np.fmax)),
    "findInterval": _row(logic.find_interval),
    # Mathematics
    "log": _row(mathematics.log),
    "log2": _math(np.log2),
    "log10": _math(np.log10),
    "log1p": _math(np.log1p),
    "exp": _math(np.exp),
    "expm1": _math(np.expm1),
    "sqrt": _math(np.sqrt),
    "abs": _math(np.abs),
    "sign": _math(np.sign),
    "sin": _math(np.sin),
    "cos": _math(np.cos),
    "tan": _math(np.tan),
    "sinpi": _math(mathematics.sinpi),
    "cospi": _math(mathematics.cospi),
    "asin": _math(np.arcsin),
    "acos": _math(np.arccos),
    "atan": _math(np.arctan),
    "atan2": _row(mathematics.atan2),
    "sinh": _math(np.sinh),
    "cosh": _math(np.cosh),
    "tanh": _math(np.tanh),
    "asinh": _math(np.arcsinh),
    "acosh": _math(np.arccosh),
    "atanh": _math(np.arctanh),
    "floor": _math(np.floor),
    "ceiling": _math(np.ceil),
    "trunc": _math(np.trunc),
    "round": _row(mathematics.round_),
    "signif": _row(mathematics.signif),
    "gamma": _math(mathematics.gamma),
    "lgamma": _math(special.gammaln),
    "digamma": _math(special.digamma),
    "factorial": _math(mathematics.factorial),
    "lfactorial": _math(mathematics.log_factorial),
    "dnorm": _row(mathematics.dnorm, package="stats"),
    "pnorm": _row(mathematics.pnorm, package="stats"),
    "qnorm": _row(mathematics.qnorm, package="stats"),
    "plogis": _row(mathematics.plogis, package="stats"),
    "qlogis": _row(mathematics.qlogis, package="stats"),
    # Summaries
    "mean": _summary(summaries.mean),
    "weighted.mean": _summary(summaries.weighted_mean, package="stats"),
    "median": _summary(summaries.median, package="stats"),
    "sd": _summary(summaries.sd, package="stats"),
    "var": _summary(summaries.var, package="stats"),
    "IQR": _summary(summaries.interquartile_range, package="stats"),
    "mad": _summary(summaries.mad, package="stats"),
    "quantile": _summary(summaries.quantile, package="stats"),
    "min": _summary(summaries.extremes, slice(0, 1)),
    "max": _summary(summaries.extremes, slice(1, 2)),
    "range": _summary(summaries.extremes, slice(0, 2)),
    "sum": _summary(summaries.accumulated, np.add),
    "prod": _summary(summaries.accumulated, np.multiply),
    "length": _summary(summaries.length),
    "nlevels": _summary(summaries.nlevels),
    "levels": _summary(summaries.levels),
    "unique": _summary(vectors.unique),
    # Vectors and matrices
    "c": _position(vectors.c),
    "seq": _position(sequences.sequence),
    "seq_along": _position(sequences.positions),
    "seq_len": _position(vectors.seq_len),
    "rep": _position(sequences.repeated),
    "rank": _position(vectors.rank),
    "sort": _position(vectors.sort),
    "rev": _position(vectors.rev),
    "cumsum": _position(vectors.cumulative, np.add),
    "cumprod": _position(vectors.cumulative, np.multiply),
    "cummin": _position(vectors.cumulative, np.minimum),
    "cummax": _position(vectors.cumulative, np.maximum),
    "diff": _position(vectors.diff),
    "which": _position(vectors.which),
    "lag": _row(vectors.lag, package="stats"),
    "matrix": _position(vectors.matrix),
    "cbind": _row(vectors.cbind),
    "rowMeans": _row(vectors.across_row, True),
    "rowSums": _row(vectors.across_row, False),
    # Text
    "paste": _row(strings.paste),
    "paste0": _row(strings.paste0),
    "substr": _row(strings.substr),
    "format": _row(strings.format_dates),
    "nchar": _row(strings.nchar),
    "tolower": _row(strings.rewritten, str.lower),
    "toupper": _row(strings.rewritten, strings.upper),
    # Factors
    "factor": _row(factors.factor),
    "ordered": _row(factors.ordered),
    "relevel": _row(factors.relevel, package="stats"),
    "droplevels": _row(factors.droplevels),
    "addNA": _row(factors.add_na),
    "interaction": _row(factors.interaction),
    "cut": _row(factors.cut),
    "gl": _position(generated_levels),
    "C": Function(factors.with_contrasts, package="stats", quoted=("contr",)),
    "contr.treatment": _summary(factors.treatment_matrix, package="stats"),
    "contr.poly": _summary(factors.polynomial_matrix, package="stats"),
    "contr.sum": _summary(factors.contrast_matrix, "contr.sum", package="stats"),
    "contr.helmert": _summary(factors.contrast_matrix, "contr.helmert", package="stats"),
    "contr.SAS": _summary(factors.contrast_matrix, "contr.SAS", package="stats"),
    # Conversions
    "as.numeric": _row(conversions.as_numeric),
    "as.double": _row(conversions.as_numeric),
    "as.integer": _row(conversions.as_integer),
    "as.logical": _row(conversions.as_logical),
    "as.character": _row(conversions.as_character),
    "as.factor": _row(factors.to_factor),
    "as.ordered": _row(factors.to_ordered),
    "as.vector": _row(conversions.plain_vector),
    "as.matrix": _row(conversions.as_matrix),
    "as.Date": _row(conversions.as_date),
    "unclass": _row(conversions.unclass),
    # Bases
    "poly": Function(polynomial, package="stats", takes_pending=True),
    "polym": Function(polynomial, package="stats", takes_pending=True),
    "scale": _row(scaling.scale),
    "bs": _row(splines.bs, package="splines"),
    "ns": _row(splines.ns, package="splines"),
    # Earlier fits
    "fitted": _of_model("fitted"),
    "residuals": _of_model("residuals"),
    "resid": _of_model("residuals"),
}
