"""The searches that R's `nls` documents, which give its count of iterations and its tolerance.

Both halve a step until the sum of squares falls, and stop at a small relative offset (Bates and
Watts 1988, section 2.2). Golub and Pereyra's (1973) first solves for the linear parameters.
"""

import math
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular

from polyformula.calls.function import r_function
from polyformula.functions.matrices.reflections import Reflections
from polyformula.models.arguments import FromZero, Positive, Steps
from polyformula.models.nonlinear.curve import magnitudes
from polyformula.options import current
from polyformula.solver.rows import inner
from polyformula.text.console import write
from polyformula.values.kinds import Floats

Function: TypeAlias = Callable[[Floats], Floats]
Control: TypeAlias = Mapping[str, float]


@r_function("nls.control", package="stats")
def nls_control(
    maxiter: Steps = 50,
    tol: Positive = 1e-5,
    minFactor: FromZero = 1 / 1024,
    printEval: bool = False,
    warnOnly: bool = False,
    scaleOffset: FromZero = 0,
    nDcentral: bool = False,
) -> dict[str, float]:
    """How long `nls` may search, and the relative offset that counts as converged.

    Unless `maxiter` is below 50, the searches that follow where R's fails may take 1,000 steps.
    With `warnOnly`, a fit that has not converged is a warning.
    """
    stops = {"maxiter": maxiter, "tol": tol, "minFactor": minFactor, "printEval": printEval}
    return stops | {"warnOnly": warnOnly, "scaleOffset": scaleOffset, "nDcentral": nDcentral}


class Point(NamedTuple):
    values: Floats  # any linear parameters come last
    rss: float
    offset: float = math.nan
    iterations: int = 0
    trouble: str = ""  # why R's search gave up

    def show(self) -> None:
        digits = current().digits
        shown = " ".join(f"{value:.{digits}g}" for value in self.values)
        write(f"{self.rss:<#{digits + 4}.{digits}g} ({self.offset:.2e}): par = ({shown})\n")


class Search(NamedTuple):
    """`curve` gives the fitted values or, if the search `is_separable`, the columns to combine."""

    curve: Function
    response: Floats
    control: Control
    roots: Floats | float = 1.0  # of the weights
    is_separable: bool = False
    gradient: Function | None = None  # if the curve knows its own

    def run(self, start: Floats, is_traced: bool) -> Point:
        """Where it converges, or where R gives up."""
        point, share, size = self._tried(start), 1.0, len(start)
        total = 0
        for iterations in range(int(self.control["maxiter"])):
            step, offset = self._linearised(point.values[:size])
            point = point._replace(offset=offset, iterations=iterations)
            if not np.isfinite([*step, offset, point.rss]).all():
                return point._replace(offset=math.nan, trouble="singular gradient")
            if is_traced:
                point.show()
            if offset <= self.control["tol"]:
                return point
            for tries in count(1):
                trial, total = self._tried(point.values[:size] + share * step), total + 1
                if self.control["printEval"]:
                    write(
                        f"  It. {iterations + 1:3d}, fac= {share:11.6g}, eval (no.,total): "
                        f"({tries:2d},{total:3d}): new dev = {trial.rss:g}\n"
                    )
                if trial.rss <= point.rss:
                    break
                share /= 2
                if not (share and share >= self.control["minFactor"] and math.isfinite(trial.rss)):
                    least = f"'minFactor' of {self.control['minFactor']:g}"
                    return point._replace(trouble=f"step factor {share:g} reduced below {least}")
            point, share = trial, min(2 * share, 1.0)
        trouble = f"number of iterations exceeded maximum of {iterations + 1}"
        return point._replace(offset=offset, iterations=iterations + 1, trouble=trouble)

    def _tried(self, values: Floats) -> Point:
        found = self.curve(values)
        if self.is_separable:
            columns, target = Reflections.of(found * self.roots), self.response * self.roots
            values = np.append(values, columns.coefficients(target))
            residuals = columns.projected(target, within=False)
        else:
            residuals = self.roots * (self.response - found)
        return Point(values, inner(residuals, residuals))

    def _slopes(self, values: Floats, found: Floats) -> Floats:
        if self.gradient:
            return self.gradient(values)
        is_central = self.control["nDcentral"]
        shifts = magnitudes(values) * np.finfo(float).eps ** (1 / 3 if is_central else 1 / 2)
        rises = [
            (self.curve(values + shift) - (self.curve(values - shift) if is_central else found))
            / (shift.sum() * (1 + is_central))
            for shift in np.diag(shifts)
        ]
        return np.array(rises) * self.roots

    def _linearised(self, values: Floats) -> tuple[Floats, float]:
        """The next step, and the relative offset."""
        found = self.curve(values)
        slopes = self._slopes(values, found)
        if self.is_separable:
            return self._projected(Reflections.of(found * self.roots), slopes)
        tangent = Reflections.of(slopes)
        effects = tangent.applied(self.roots * (self.response - found), True)
        step = tangent.solved(effects) if tangent.rank == len(values) else values * np.nan
        return step, self._offset(effects, len(values))

    def _projected(self, columns: Reflections, slopes: Floats) -> tuple[Floats, float]:
        """The same for the residuals from the columns, in the coordinates of their QR."""
        size, linear, rows = slopes.shape
        if columns.rank < linear:
            return np.full(size, np.nan), math.nan
        left = columns.applied(self.response * self.roots, True)
        turned = columns.applied(columns.solved(left) @ slopes, True)
        left[:linear] = 0
        pulls, triangle = slopes @ columns.applied(left, False), columns.packed[:, :linear].T
        turned[:, :linear] = solve_triangular(triangle, pulls.T, "T", check_finite=False).T
        tangent = Reflections.of(turned)
        # R's prints show that it counts as many effects as there are columns, and scales them so.
        scale = np.sqrt((rows - size - linear) / (size + linear))
        return tangent.coefficients(left), scale * self._offset(tangent.applied(left, True), linear)

    def _offset(self, effects: Floats, size: int) -> float:
        floor = (len(effects) - size) * self.control["scaleOffset"] ** 2
        removable, rest = effects[:size], effects[size:]
        return np.sqrt(removable.dot(removable) / (floor + rest.dot(rest)))
