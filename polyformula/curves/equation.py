"""`equation`: a fitted polynomial in plain powers."""

import math
import re
import sys
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.curves.expansion import Monomial, PlainPowers, PowerSum, degree_of, product
from polyformula.design.matrix.codings import FactorCoding
from polyformula.errors import PolyformulaError, warn
from polyformula.models.arguments import Covariance
from polyformula.models.families.links import IDENTITY
from polyformula.models.protocols.linear_predictor import FitWithDesign, LinearPredictor
from polyformula.reports.export import latex_text
from polyformula.reports.report import Report
from polyformula.syntax.underline import error_at
from polyformula.text.numbers import format_numbers, model_digits
from polyformula.text.strings import all_escaped, padded
from polyformula.values.kinds import Floats, Integers

MAX_GROUPS = 2000
_ALLOWED_ERROR = 5e-5  # of the range of the fitted values
_NEGLIGIBLE = 1e-13  # of their size: a term that adds less is rounding


@dataclass(frozen=True, repr=False, eq=False)
class Equation(Report):
    """What `equation` returns."""

    _COMPONENTS = ("coefficients", "std_errors")

    response: str
    groups: list[str]  # one empty label if the model has no factor
    powers: list[list[tuple[str, int]]]  # of each term
    estimates: Floats  # groups by terms
    errors: Floats
    sizes: Floats  # the largest magnitude of each term's powers in the data
    allowed_error: float
    negligible: float
    aliased: int

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame:
        """From the lowest power up: a Series or, with factors, a frame with a row a group."""
        return self._labelled(self.estimates)

    @property
    def std_errors(self) -> pd.Series | pd.DataFrame:
        """Laid out as `coefficients` is."""
        return self._labelled(self.errors)

    def to_frame(self) -> pd.DataFrame:
        names = self._names()
        if any(self.groups):
            names = [f"{group}: {name}" for group in self.groups for name in names]
        columns = {"Estimate": self.estimates.ravel(), "Std. Error": self.errors.ravel()}
        return pd.DataFrame(columns, names)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        ends = ["*" * bool(powers) + _written(powers) for powers in self.powers]
        heads = padded([group and f"{group}:  " for group in all_escaped(self.groups)], right=False)
        text = "".join(
            f"{head}{self.response} = {_sum(self._numbers(row, digits), ends)}\n"
            for head, row in zip(heads, self.estimates)
        )
        note = f"({self.aliased} not defined because of singularities, and taken as 0)\n"
        return text + note * bool(self.aliased)

    def to_latex(self) -> str:
        """The equation as displayed mathematics, which needs no package."""
        ends = [
            "".join(rf"\,{_text(name)}" + f"^{{{power}}}" * (power > 1) for name, power in powers)
            for powers in self.powers
        ]
        lines = [
            f"{_text(self.response)} = {_sum([*map(_typeset, self._numbers(row, None))], ends)}"
            for row in self.estimates
        ]
        if not any(self.groups):
            return rf"\[ {lines[0]} \]"
        rows = " \\\\\n".join(f"{_text(a + ':')} & {b}" for a, b in zip(self.groups, lines))
        return f"\\[ \\begin{{array}}{{ll}}\n{rows}\n\\end{{array}} \\]"

    def _names(self) -> list[str]:
        return [_written(powers) or "(Intercept)" for powers in self.powers]

    def _labelled(self, values: Floats) -> pd.Series | pd.DataFrame:
        if any(self.groups):
            return pd.DataFrame(values.copy(), self.groups, self._names())
        return pd.Series(values[0].copy(), self._names())

    def _numbers(self, row: Floats, digits: int | None) -> list[str]:
        """With the fewest digits, from R's usual number up, that give back the fitted values."""
        row = np.where(np.abs(row) * self.sizes < self.negligible, 0.0, row)
        for count in range(model_digits(digits), 18) if digits is None else [digits]:
            texts = format_numbers(row, min(count, 15))
            if count > 15 or "e" in "".join(texts):
                texts = [f"{x:.{count}g}" for x in row]
            if np.abs(np.array(texts, float) - row) @ self.sizes <= self.allowed_error:
                break
        return [re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", x.strip()) for x in texts]


@r_function("equation", package="polyformula")
def equation(fit: FitWithDesign, *, vcov: Covariance = None) -> Equation:
    """The fitted polynomial in plain powers, however the formula wrote it.

    Orthogonal, raw, centred and scaled powers, products and `poly` in several variables are all
    multiplied out. Any other transformation, such as `log(x)`, counts as a variable, and so does
    an offset. With factors there is an equation for each group in the data, up to 2,000. A `glm`
    is on the scale of its link. A spline is an error.

    It prints enough digits to give the fitted values to within 0.005% of their range, and warns
    if no number of digits would. `.coefficients` and `.std_errors` run from the lowest power up,
    with a row a group if there are factors. `.to_latex()` typesets the equation. `vcov` is as
    in `summary`.

    Examples
    --------
    >>> found = equation(lm("dist ~ poly(speed, 2)", data=dataset("cars")))
    >>> found
    dist = 2.47014 + 0.91329*speed + 0.09996*speed^2
    >>> found.std_errors.round(3).tolist()
    [14.817, 2.034, 0.066]
    """
    expansion = PlainPowers(fit)
    groups, codes = _groups(fit)
    columns, multipliers = _columns(fit, expansion, codes, len(groups))
    offsets = fit.terms.all_offsets(len(fit.frame.slots))
    columns += [expansion.columns(variable)[0] for variable in offsets]
    for symbol in sorted(expansion.splines):
        raise error_at(
            expansion.nodes[symbol],
            "A spline is not one polynomial, so it has no equation. Use predict(), slopes() or "
            "turning_points().",
        )
    monomials = _monomials(columns)
    mapping = np.array([[each.get(monomial, 0.0) for each in columns] for monomial in monomials])
    own, fixed = np.hsplit(mapping, [len(fit.names)])
    estimates = (multipliers * fit.estimates) @ own.T + fixed.sum(axis=1)
    uncertainty = fit.with_errors(vcov).uncertainty
    root = uncertainty.root * math.sqrt(uncertainty.scale)
    errors = [
        uncertainty.lengths(own[:, row != 0] * row[row != 0] @ root[row != 0])
        for row in multipliers
    ]

    largest = [np.abs(values).max() for values in expansion.values]
    sizes = np.array([math.prod(largest[k] ** power for k, power in each) for each in monomials])
    response, fitted = fit.terms.variable_labels[0], fit.eta
    if fit.family.functions is not IDENTITY:
        response = f"{fit.family.link}(E[{response}])"
    negligible = _NEGLIGIBLE * np.abs(fitted).max()
    allowed = _ALLOWED_ERROR * (np.ptp(fitted) if np.ptp(fitted) > negligible else abs(fitted[0]))
    if (np.abs(estimates) @ sizes).max() * sys.float_info.epsilon > max(allowed, negligible):
        warn(
            "The terms of this equation cancel so heavily that no number of digits gives back the "
            "fitted values. Use predict(), or fit a column that is centred near the data."
        )
    powers = [[(expansion.labels[k], power) for k, power in each] for each in monomials]
    aliased = int(fit.is_aliased.sum())
    return Equation(
        response, groups, powers, estimates, np.array(errors), sizes, allowed, negligible, aliased
    )


def _groups(fit: LinearPredictor) -> tuple[list[str], dict[int, Integers]]:
    """The combinations of levels that occur: their labels, and each factor's codes in them."""
    factors = {k: c for k, c in fit.blueprint.codings.items() if isinstance(c, FactorCoding)}
    if not factors:
        return [""], {}
    cells = pd.DataFrame({str(k): fit.design.inputs.parts[k] for k in factors}).drop_duplicates()
    if len(cells) > MAX_GROUPS:
        raise PolyformulaError(
            f"The factors make {len(cells):,} groups, and equation() writes at most {MAX_GROUPS:,}."
        )
    rows, names = np.unique(cells.to_numpy(np.intp), axis=0), fit.terms.variable_labels
    labels = [
        ", ".join(f"{names[k]} = {factors[k].levels[code]}" for k, code in zip(factors, row))
        for row in rows
    ]
    return labels, dict(zip(factors, rows.T))


def _columns(
    fit: LinearPredictor, expansion: PlainPowers, codes: dict[int, Integers], groups: int
) -> tuple[list[PowerSum], Floats]:
    """Each column of the design as a polynomial, and what the factors multiply it by in a group."""
    numeric = {k: expansion.columns(k) for k in fit.blueprint.codings if k not in codes}
    columns: list[PowerSum] = []
    multipliers = np.ones((groups, len(fit.names)))
    for term in fit.blueprint.layout.terms:
        for places in np.ndindex(*term.widths[::-1]):
            pieces = []
            for (variable, full, _), place in zip(term.parts, places[::-1]):
                if variable in codes:
                    coding = fit.blueprint.matrix_of(variable, full)
                    multipliers[:, len(columns)] *= coding[codes[variable], place]
                else:
                    pieces.append(numeric[variable][place])
            columns.append(reduce(product, pieces, {(): 1.0}))
    return columns, multipliers


def _monomials(columns: list[PowerSum]) -> list[Monomial]:
    """In order of degree. One variable gets all its powers, so that place k holds power k."""
    found: set[Monomial] = {(), *(monomial for column in columns for monomial in column)}
    symbols = {symbol for monomial in found for symbol, _ in monomial}
    if len(symbols) == 1:
        found |= {((min(symbols), k),) for k in range(1, max(map(degree_of, found)))}
    return sorted(found, key=lambda each: (degree_of(each), [(k, -power) for k, power in each]))


def _written(powers: list[tuple[str, int]]) -> str:
    return "*".join(name + f"^{power}" * (power > 1) for name, power in powers)


def _sum(numbers: list[str], ends: list[str]) -> str:
    terms = [number + end for number, end in zip(numbers, ends) if number != "0"] or ["0"]
    return terms[0] + "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in terms[1:])


def _text(name: str) -> str:
    return rf"\textrm{{{latex_text(name)}}}"


def _typeset(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else number
