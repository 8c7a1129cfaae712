"""`optim`: the minimum of a function of several numbers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from polyformula.calls.arguments import ArrayLike, Numbers, as_value
from polyformula.calls.function import r_function
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError, RError, departs_from_r, match_choice, warn
from polyformula.functions.numerics.callbacks import one_number, with_arguments
from polyformula.functions.numerics.one_variable import EPSILON, optimize
from polyformula.functions.numerics.searches import Found, nelder_mead, variable_metric
from polyformula.values.coercion import as_floats, whole_if_complete
from polyformula.values.kinds import Floats, matrix_of, names_of, with_names
from polyformula.values.to_python import as_scalar, to_python

_CONTROLS = {
    "fnscale": 1,
    "parscale": 1,
    "ndeps": 1e-3,
    "maxit": 100,
    "abstol": -math.inf,
    "reltol": EPSILON**0.5,
    "lmm": 5,
    "factr": 1e7,
    "pgtol": 0,
    "trace": 0,
    "warn.1d.NelderMead": 1,
}


@r_function("optim", package="stats", pairs=False)
def optim(
    par: ArrayLike,
    fn: FunctionLike,
    gr: FunctionLike | None = None,
    *more: object,
    method: Literal["Nelder-Mead", "BFGS", "L-BFGS-B", "Brent"] = "Nelder-Mead",
    lower: Numbers = -math.inf,
    upper: Numbers = math.inf,
    control: Mapping[str, object] | None = None,
    hessian: bool = False,
    **named: object,
) -> dict[str, object]:
    """Search from `par` for the least value of `fn`, which also gets any further arguments.

    Parameters
    ----------
    gr
        The gradient of `fn`; by default, central differences.
    method
        "L-BFGS-B" takes bounds, and may stop a little apart from R's. The others stop where R's do.
    control
        R's fnscale (-1 maximises), parscale, ndeps, maxit, abstol, reltol, lmm, factr or pgtol.
    """
    if method in ("Nelder-Mead", "BFGS") and np.isfinite(np.append(lower, upper)).any():
        warn('Only "L-BFGS-B" takes bounds, so that is the method used.')
        method = "L-BFGS-B"
    settings: dict[str, Any] = _CONTROLS | ({"maxit": 500} if method == "Nelder-Mead" else {})
    for name, value in dict(control or {}).items():
        settings[match_choice(name, [*_CONTROLS], "control")] = as_scalar(
            as_floats(as_value(value, name))
        )
    if settings["maxit"] < 1 or settings["trace"]:
        raise PolyformulaError("`control` needs a maxit of 1 or more, and takes no trace.")
    scales = np.resize(settings["parscale"], len(start := as_floats(par)))
    bounds = np.array([np.resize(end, len(start)) / scales for end in (lower, upper)])
    height, slope = (each and with_arguments(each, more, named) for each in (fn, gr))
    problem = _Scaled(height, slope, names_of(par), scales, settings["fnscale"], settings["ndeps"])
    found = _search(problem, method, (start / scales).clip(*bounds), bounds, settings)
    counts = whole_if_complete(np.array([found.calls, found.gradients], float))
    result = {
        "par": problem.unscaled(found.point),
        "value": found.value * problem.size,
        "counts": to_python(with_names(counts, ["function", "gradient"])),
        "convergence": np.int64(found.convergence),
        "message": found.message,
    }
    return result | ({"hessian": problem.hessian(found.point)} if hessian else {})


@dataclass(frozen=True)
class _Scaled:
    """The function over `size`, of the parameters over their `scales`."""

    function: Any
    slope: Any
    names: Any
    scales: Floats
    size: float
    steps: Floats

    def unscaled(self, point: Floats) -> object:
        return as_scalar(with_names(point * self.scales, self.names))

    def height(self, point: Floats) -> float:
        return one_number(self.function(self.unscaled(point)), "fn") / self.size

    def gradient(self, point: Floats, bounds: Any = (-math.inf, math.inf)) -> Floats:
        if self.slope:
            found = as_floats(as_value(self.slope(self.unscaled(point)), "gr"))
            if len(found) != len(point):
                raise RError(f"`gr` gave {len(found)} numbers for {len(point)} parameters.")
            return found * self.scales / self.size
        found = _differences(self.height, point, self.steps, bounds)
        if not np.isfinite(found).all():
            raise RError(f"`fn` is not finite near {point * self.scales}, so it has no gradient.")
        return found

    def hessian(self, point: Floats) -> object:
        bends = _differences(self.gradient, point, self.steps / self.scales)
        bends *= self.size / np.outer(self.scales, self.scales)
        return to_python(matrix_of((bends + bends.T) / 2, self.names, self.names))


def _differences(
    function: Callable[[Floats], Any], point: Floats, steps: Floats, bounds: Any = (-np.inf, np.inf)
) -> Floats:
    shifts = np.diag(steps := np.resize(steps, len(point)))
    above, below = (point + shifts).clip(*bounds), (point - shifts).clip(*bounds)
    is_cut = (point + steps > bounds[1]) | (point - steps < bounds[0])
    widths = np.where(is_cut, np.diag(above - below), 2 * steps)
    return np.array([(function(a) - function(b)) / w for a, b, w in zip(above, below, widths)])


def _search(
    problem: _Scaled, method: str, start: Floats, bounds: Floats, settings: dict[str, Any]
) -> Found:
    from scipy.optimize import fmin_l_bfgs_b

    def finite(point: Floats) -> float:
        if not math.isfinite(found := problem.height(point)):
            raise RError(f"`fn` is not finite at {point * problem.scales}. Try other values.")
        return found

    stops = settings["maxit"], settings["abstol"], settings["reltol"]
    if method == "Brent":
        if len(start) != 1:
            raise RError('The method "Brent" is for one parameter.')
        best, value = optimize(
            lambda x: problem.height(np.array([x])), bounds, tol=stops[2]
        ).values()
        return Found(np.array([best]), value, math.nan, math.nan, 0)
    if method == "L-BFGS-B":
        departs_from_r("This search is SciPy's, whose last digits and counts may differ from R's.")
        options = {name: settings[name] for name in ("factr", "pgtol")}
        options |= {"m": int(settings["lmm"]), "maxiter": int(stops[0]) + 1, "bounds": bounds.T}
        point, value, work = fmin_l_bfgs_b(
            finite, start, lambda x: problem.gradient(x, bounds), **options
        )
        code, calls = (0, 1, 52)[work["warnflag"]], work["funcalls"]
        message = work["task"].replace("RELATIVE REDUCTION OF F", "REL_REDUCTION_OF_F")
        return Found(point, value, calls, calls, code, message)
    finite(start)
    if method == "BFGS":
        return variable_metric(problem.height, problem.gradient, start, *stops)
    return nelder_mead(problem.height, start, *stops)
