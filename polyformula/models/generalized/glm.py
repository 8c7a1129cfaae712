"""`glm`, as the user calls it."""

from typing import Literal

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Positive, Steps, Values
from polyformula.models.families.family import Family, FamilyLike, as_family
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.specification import read_call
from polyformula.syntax.tree import Call, Name, Node, String


@r_function("glm", pairs=False, package="stats")
def glm(
    formula: str,
    family: FamilyLike = None,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    start: Values | None = None,
    *,
    offset: ByRow = None,
    control: ByName = None,
    model: bool | None = None,
    method: Literal["glm.fit"] | None = None,
    x: bool | None = None,
    y: bool | None = None,
    singular_ok: bool | None = None,
    contrasts: ByName = None,
    maxit: Steps | None = None,
    epsilon: Positive | None = None,
    trace: bool | None = None,
    env: ByName = None,
) -> GeneralizedModel:
    """Fit a generalized linear model to an R formula. Most arguments are as in `lm`.

    A fit warns if it has not converged, or if separation leaves a coefficient with no finite
    estimate, which R often misses.

    Parameters
    ----------
    family
        `gaussian` (the default), `binomial`, `poisson`, `Gamma`, `inverse_gaussian`,
        `quasibinomial` or `quasipoisson`: the function, its name, or a call of it with a `link`.
    start
        A value for each coefficient. Where R stops to ask for these, the fit starts from the mean.
    control, maxit, epsilon
        See `glm_control`.

    Examples
    --------
    >>> fit = glm("am ~ wt", family=binomial, data=dataset("mtcars"))
    >>> predict(fit, data_frame(wt=3), type="response").round(3).tolist()
    [0.492]
    """
    if family is not None:
        as_family(family)  # before the formula, since the data may have been given in its place
    caller = Caller()
    specification = read_call(
        "glm", caller, formula, env, family=family, data=data, weights=weights, subset=subset,
        na_action=na_action, start=start, offset=offset, control=control, model=model,
        method=method, x=x, y=y, singular_ok=singular_ok, contrasts=contrasts, maxit=maxit,
        epsilon=epsilon, trace=trace,
    )  # fmt: skip
    spelling = specification.spelling
    is_unknown = not caller.variable_name(family, 1, "family")
    if spelling.get("family") in (Name("inverse_gaussian"), is_unknown and Name("family")):
        spelling["family"] = _spelt_from_value(family)
    return GeneralizedModel.fit(specification)


def _spelt_from_value(given: object) -> Node:
    """How a family was probably written, where the caller's source cannot be read."""
    if isinstance(given, Family):
        is_default = given == as_family(given.family)
        return Call(given.family, *(((),) if is_default else ((String(given.link),), ("link",))))
    return String(given) if isinstance(given, str) else Name(as_family(given).family)
