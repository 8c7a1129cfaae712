"""`emmeans`, `emtrends` and `contrast`, and the reference grid that they start from."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from polyformula.calls.arguments import Strings, text
from polyformula.calls.function import r_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.families import degree_names, family_title
from polyformula.inference.means.lists import MeansList
from polyformula.inference.means.scales import scale_of
from polyformula.inference.means.summary import SummaryOptions
from polyformula.inference.means.table import MeansTable
from polyformula.inference.variance.strata import StratifiedModel
from polyformula.models.arguments import ByName, Covariance, Positive, Values
from polyformula.models.grid import Points, design_at, reference_grid
from polyformula.models.linear.fit import lm
from polyformula.models.protocols.linear_predictor import with_design
from polyformula.models.protocols.model import Model, any_fit, needs
from polyformula.models.specification import parse_formula
from polyformula.models.typical import predictor_columns, term_columns
from polyformula.reports.report import name_list
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, variable_names
from polyformula.values.coercion import labelled, text_of
from polyformula.values.columns import Columns
from polyformula.values.from_python import from_python
from polyformula.values.indexing import as_list
from polyformula.values.kinds import List, numbers
from polyformula.values.to_python import to_python

Specs: TypeAlias = str | Sequence[str]
Reducer: TypeAlias = bool | Callable[..., Any] | str | Sequence[str]
_GRID_OPTIONS = name_list(
    "at cov_reduce vcov_ vcov offset regrid lmer_df mode tran nuisance wt_nuis "
    "pbkrtest_limit lmerTest_limit"
)
_CONTRAST_OPTIONS = ("adjust", "ref", "reverse", "exclude", "include", "max_degree")


def first_grid(given: object) -> MarginalMeans:
    given = next(iter(given.parts.values())) if isinstance(given, MeansList) else given
    return needs(MarginalMeans, "a result of emmeans()")(given, "object")


@r_function("ref_grid", pairs=False, package="emmeans")
def ref_grid(
    object: Model,
    at: ByName = None,
    cov_reduce: Reducer = True,
    *,
    vcov_: Covariance = None,
    offset: float | None = None,
    regrid: str | None = None,
    nuisance: Strings = (),
    wt_nuis: Literal["equal", "proportional"] = "equal",
    **options: Any,
) -> MarginalMeans:
    """The predictions that `emmeans` averages, with its arguments."""
    fit = with_design(object.pooled if isinstance(object, StratifiedModel) else object, "object")
    if not isinstance(at, Mapping | None):
        raise PolyformulaError("`at` must be a dict.")
    is_simple = isinstance(cov_reduce, bool) or callable(cov_reduce)
    reduce, formulas = (cov_reduce, ()) if is_simple else (True, as_list(from_python(cov_reduce)))
    grid = reference_grid(fit, dict(at or {}), reduce)
    predicted: Points = {}
    for formula in formulas:
        predicted |= _predicted(fit, grid.points | predicted, text(formula, "cov_reduce"), at or {})
    for name, shift in options.pop("moved", {}).items():  # for the differences of `emtrends`
        predicted[name] = numbers((grid.points | predicted)[name]) + shift
    if not all(isinstance(x, Name) for x in fit.terms.variables):  # R then goes back to the data
        fit.specification.note_stale(reads_data=True)
    design, offsets = design_at(fit, grid.points | predicted)
    functions, estimates, remarks = design.matrix(), fit.stable_estimates, []
    if isinstance(object, StratifiedModel):
        estimates, uncertainty = object.with_errors(vcov_).estimates_by_stratum()
        if not object.is_balanced:
            departs_from_r(
                "With unequal groups and Error(), emmeans' means are biased. These are not."
            )
        remarks = ["Warning: EMMs are biased unless design is perfectly balanced"]
    else:
        uncertainty = fit.with_errors(vcov_).uncertainty_for_means(options)
        remarks = [f"Standard errors: {uncertainty.name}"] * isinstance(vcov_, str)
    values = functions @ estimates + (offsets if offset is None else offset)
    found = MarginalMeans(
        grid, values, functions, fit.under(uncertainty), "prediction", scale_of(fit)
    )
    found = replace(found, remarks=remarks, predicted=predicted).with_settings("emmeans", options)
    # As in R, one that interacts with a variable of interest is no nuisance.
    terms = term_columns(fit.frame)
    nuisance = [x for x in grid.checked(nuisance) if all(y <= {*nuisance} for y in terms if x in y)]
    if nuisance:
        others = [x for x in grid.points if x not in nuisance]
        rest, matrix = grid.averaged(others, "equal" if wt_nuis == "equal" else "outer")
        found = found.combined(matrix, rest, averaged=[f"{len(nuisance)} nuisance factors"])
    return found if regrid is None else regrid_(found, regrid)


def _predicted(fit: Any, points: Points, formula: str, at: Mapping[str, Any]) -> Points:
    """A covariate at each point, by its regression on other predictors."""
    name = deparse(parse_formula(formula).arguments[0])
    if name in at or not isinstance(points.get(name), np.ndarray):
        raise PolyformulaError(f"`cov_reduce` needs a covariate that is not in `at`, not {name}.")
    columns = {x: to_python(y.value) for x, y in predictor_columns(fit).items()}
    found = lm(formula, columns, env={}).predict({x: to_python(y) for x, y in points.items()})
    return {name: np.asarray(found)}


@r_function("regrid", package="emmeans")
def regrid_(object: MarginalMeans, transform: str = "response") -> MarginalMeans:
    """Carry estimates back to the response, so that later contrasts are differences there."""
    grid = first_grid(object)
    if transform != "response":
        raise PolyformulaError('regrid goes only to "response".')
    if (scale := grid.scale) is None:
        return grid
    return replace(
        grid,
        grid=replace(grid.grid, points=grid.grid.points | grid.ratio_points),
        values=scale.back(grid.values),
        functions=grid.functions * scale.slope(grid.values)[:, None],
        name=scale.label,
        scale=None,
    )


@r_function("emmeans", ignores=("trend",), pairs=False, package="emmeans")
def emmeans(
    object: Model | MarginalMeans,
    specs: Specs,
    by: Strings = None,
    *,
    contr: str | ByName = None,
    weights: str | Values = "equal",
    **options: Any,
) -> MarginalMeans:
    """Estimated marginal means: a fit's predictions, averaged over its other factors.

    Covariates are held at their means. A mean that the data do not determine prints as nonEst.

    Parameters
    ----------
    specs, by
        Names, or a formula: "~ a * b", or "~ a | b" for a table in each level of b. With a family
        of contrasts, as in "pairwise ~ a" or `contr`, the result has `.emmeans` and `.contrasts`.
        "." gives a table for each term, and so does a list of formulas.
    weights
        "equal", "proportional", "outer", "cells", "flat", or a number for each level averaged over.
    **options
        For the grid: `at`, a dict of values; `cov_reduce`, a function or formulas such as "x ~ g";
        `offset`; `vcov`; `regrid="response"`; `nuisance` and `wt_nuis`; `tran`, such as "log" if
        the response is a column of logs.
        For the table, here or in `summary`: `type="response"`, `level`, `adjust`, `infer`, `null`,
        `side` and `df`; `delta`, the threshold of a test of equivalence; `cross_adjust`, across
        the `by` groups; `scheffe_rank`; and `calc={"n": ".wgt."}` for a column of sample sizes.

    Examples
    --------
    >>> fit = lm("mpg ~ factor(cyl) + wt", data=dataset("mtcars"))
    >>> emmeans(fit, "cyl")["emmean"].round(1).tolist()
    [23.7, 19.4, 17.6]
    """
    if "nuisance" in options and isinstance(weights, str):
        options.setdefault("wt_nuis", "equal" if "equal".startswith(weights) else "proportional")
    return _means(starting_grid(object, options), specs, by, contr, weights, options)


@r_function("lsmeans", ignores=("trend",), pairs=False, package="emmeans")
def lsmeans(object: Model, specs: Specs, *arguments: Any, **options: Any) -> MarginalMeans:
    """`emmeans`, under its older name of least-squares means."""
    return emmeans(
        replace(starting_grid(object, options), name="lsmean"), specs, *arguments, **options
    )


@r_function("emtrends", pairs=False, package="emmeans")
def emtrends(
    object: Model,
    specs: Specs | None = None,
    var: str = "",
    delta_var: Positive | None = None,
    max_degree: int = 1,
    *,
    by: Strings = None,
    weights: str | Values = "equal",
    **options: Any,
) -> MarginalMeans:
    """As `emmeans`, for the slope of the linear predictor in the numeric column `var`.

    `var` may be an expression in one column, such as "log(x)". With a `max_degree` above 1, the
    variable "degree" also has the higher coefficients of the local polynomial.

    As in R, it is the rise over `delta_var`, by default a thousandth of the range. `slopes` gives
    the exact derivative.

    Examples
    --------
    >>> fit = lm("mpg ~ factor(am) * wt", data=dataset("mtcars"))
    >>> emtrends(fit, "am", var="wt")["wt.trend"].round(2).tolist()
    [-3.79, -9.08]
    """
    given: Any = {x: options[x] for x in _GRID_OPTIONS if x in options}
    start = starting_grid(any_fit(object, "object"), options)
    columns = predictor_columns(start.fit)
    node = Name(var) if var in columns or not var else parse(var)
    name, *others = [x for x in variable_names(node) if x in columns] or [""]
    column = columns.get(name)
    if others or column is None or column.is_factor or not isinstance(column.value, np.ndarray):
        raise PolyformulaError(f"`var` must be a numeric column that the model uses, not '{var}'.")
    step = delta_var or np.ptp(column.value) / 1000
    if not 1 <= max_degree <= (5 if node == Name(name) else 1):
        raise PolyformulaError("`max_degree` must be from 1 to 5, and 1 for an expression.")
    shifts = range(-(max_degree // 2), (max_degree + 1) // 2 + 1)
    grids = {k: ref_grid(object, **given, moved={name: k * step}) for k in shifts}
    if node != Name(name):
        points = (grids[k].grid.points | grids[k].predicted for k in (1, 0))
        step = np.subtract(
            *(numbers(Evaluator(Scope(Columns(x))).vector(node).value) for x in points)
        )
    parts = []
    for degree in range(1, max_degree + 1):
        own = [grids[k] for k in shifts[(max_degree - degree) // 2 :][: degree + 1]]
        rises = np.diff([np.column_stack([x.values, x.functions]) for x in own], degree, 0)[0]
        rises[:, 1:][np.abs(rises[:, 1:]) < 1e-14 * np.abs(start.functions)] = 0
        parts.append((rises.T / step**degree / math.factorial(degree)).T)
    slopes = start.rows(np.tile(np.arange(len(start.grid)), max_degree))
    degrees = labelled(np.repeat(range(max_degree), len(start.grid)), degree_names(max_degree))
    grid = replace(slopes.grid, points=slopes.grid.points | {"degree": degrees})
    slopes = replace(slopes, grid=grid) if max_degree > 1 else start
    values, functions = np.vstack(parts)[:, 0], np.vstack(parts)[:, 1:]
    slopes = replace(slopes, values=values, functions=functions, name=f"{var}.trend", scale=None)
    if (
        max_degree > 1
        and specs is not None
        and "degree" not in sum(_read_specs(specs)[1:], by or [])
    ):
        raise PolyformulaError('With `max_degree`, `specs` must name "degree".')
    if specs is None:
        return slopes.with_settings("emtrends", options)
    return _means(slopes, specs, by, None, weights, options)


def starting_grid(object: Any, options: dict[str, Any]) -> MarginalMeans:
    """The grid to average. Its options are taken out of the others."""
    if isinstance(object, MarginalMeans | MeansList):
        return first_grid(object)
    return ref_grid(object, **{x: options.pop(x) for x in _GRID_OPTIONS if x in options})


def _read_specs(specs: Any) -> tuple[str | None, list[str], list[str]]:
    """A family of contrasts, the variables, and those that group them."""
    names = list(np.ravel(np.array(specs, object)))
    if not names or not all(isinstance(name, str) for name in names):
        raise PolyformulaError('`specs` must be names, or a formula such as "~ a | b".')
    if len(names) > 1 or "~" not in names[0]:
        return None, [name for name in names if name != "1"], []
    *left, right = parse_formula(names[0]).arguments
    family = deparse(left[0]) if left else None
    sides = right.arguments if isinstance(right, Call) and right.function == "|" else [right]
    own, *by = (list(variable_names(side)) for side in sides)
    return family, own, by[0] if by else []


def _several_specs(start: MarginalMeans, specs: object) -> list[Any]:
    """Those of a list, or for a dot those of the model's terms; none if there is one table."""
    if (
        isinstance(specs, List)
        or isinstance(specs, list)
        and any("~" in x for x in map(str, specs))
    ):
        return list(specs)
    family, own, by = _read_specs(specs)
    if own != ["."]:
        return []
    factors = [x for x in start.grid.points if x not in by and start.grid.groups([x]).any()]
    terms = term_columns(start.fit.frame)
    sets = (" * ".join(f"`{x}`" for x in factors if x in term) for term in terms)
    within = "".join(f" {'*' if k else '|'} `{x}`" for k, x in enumerate(by))
    return [f"{family or ''} ~ {x}{within}" for x in dict.fromkeys(sets) if x]


def _titled(
    start: MarginalMeans, specs: Any, by: Any, contr: Any, weights: Any, options: Any
) -> dict[str, MarginalMeans]:
    """One of several tables, and any contrasts of it, under the names that R gives them."""
    means = first_grid(_means(start, specs, by, contr, weights, options))
    grouping, family = means.settings.by, _read_specs(specs)[0] or contr
    own = [x for x in means.grid.points if x not in grouping]
    label = " | ".join(", ".join(names) for names in (own, grouping) if names)
    parts = {f"emmeans of {label}": means}
    if family:
        kind = family_title(family)
        parts[f"{kind} of {label}"] = means.contrast(family, name=str(len(grouping) + 1), **options)
    return parts


def _means(
    start: MarginalMeans, specs: Any, by: Any, contr: Any, weights: Any, options: Any
) -> Any:
    if sets := _several_specs(start, specs):
        parts = (_titled(start, each, by, contr, weights, options) for each in sets)
        return MeansList({title: x for each in parts for title, x in each.items()})
    family, own, grouping = _read_specs(specs)
    by, contr, grid = grouping or by or [], family or contr, start.grid
    names = grid.checked(dict.fromkeys([*own, *by]))
    if start.predicted.keys() & names:
        raise PolyformulaError("A covariate that `cov_reduce` predicts has no means of its own.")
    nested = [name for name in names if name in grid.nests]
    names.sort(key=by.__contains__)
    names = list(dict.fromkeys([*nested, *(x for y in nested for x in grid.nests[y]), *names]))
    means, matrix = grid.averaged(names, weights)
    if set(names) <= set(by):
        means = replace(means, points={"1": text_of(["overall"] * len(means))} | means.points)
    kept = start.settings
    found = start.combined(
        matrix,
        means,
        name="emmean" if start.name == "prediction" else start.name,
        settings=SummaryOptions(by=by, type=kept.type, df=kept.df, calc=kept.calc),
        averaged=[*start.averaged, *grid.varying(names)],
        ratio_points={},
    )
    if contr is None:
        return found.with_settings("emmeans", options)
    shared = {x: options[x] for x in options if x not in _CONTRAST_OPTIONS}
    found = found.with_settings("emmeans", shared)
    title = "emtrends" if "." in found.name else "lsmeans" if found.name == "lsmean" else "emmeans"
    return MeansList({title: found, "contrasts": found.contrast(contr, **options)})


@r_function("contrast", pairs=False, package="emmeans")
def contrast(
    object: MarginalMeans, method: str | ByName | Values = "eff", *arguments: Any, **options: Any
) -> MarginalMeans:
    """Contrasts of marginal means, within each `by` group. `pairs` gives all differences.

    Parameters
    ----------
    method
        A dict of coefficients, or a family: "pairwise", "revpairwise", "trt.vs.ctrl", "consec",
        "poly", "eff", "del.eff", "mean_chg", "helmert" or "identity".
    **options
        `ref`, `reverse`, `include`, `exclude` and `max_degree` shape a family. `simple` names the
        variables to contrast, or is "each", and `combine` then makes one family of them all.
        `interaction` gives a family for each variable. Each contrast is multiplied by `scale`, and
        `offset` is added. `ratios=False` keeps differences of logs, and `enhance_levels` lists the
        variables whose names go into the labels. The rest are `summary`'s.

    Examples
    --------
    >>> means = emmeans(aov("weight ~ group", data=dataset("PlantGrowth")), "group")
    >>> contrast(means, {"treated": [-1, 0.5, 0.5]})["p.value"].round(3).tolist()
    [0.801]
    """
    return (object if isinstance(object, MeansList) else first_grid(object)).contrast(
        method, *arguments, **options
    )


@r_function("test", pairs=False, package="emmeans")
def test_(object: MarginalMeans, null: Values = 0, **options: Any) -> MeansTable:
    """Tests of marginal means or contrasts against `null`, on the scale of the link.

    With `joint=True`, each `by` group gets one F test of all its rows.
    """
    return (object if isinstance(object, MeansList) else first_grid(object)).test(null, **options)
