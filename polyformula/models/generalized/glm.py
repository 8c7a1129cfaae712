"""`glm`, as the user calls it."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.models.generalized.families import Family, as_family
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.model import Model, required_model
from polyformula.models.specification import specify
from polyformula.syntax.tree import Call, Name, Node, String


@r_function("glm", pairs=False)
def glm(
    formula: str,
    family: Any = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    start: Any = None,
    *,
    offset: Any = None,
    control: Mapping[str, Any] | None = None,
    singular_ok: bool | None = None,
    contrasts: Mapping[str, Any] | None = None,
    maxit: int | None = None,
    epsilon: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> GeneralizedModel:
    """Fit a generalized linear model to an R formula.

    `family` is `gaussian` (the default), `binomial`, `poisson`, `Gamma`, `quasibinomial` or
    `quasipoisson`: the function, its name, or a call such as `binomial(link="probit")`. `start`
    has a value for each coefficient. `maxit` and `epsilon`, or `control`, are as in `glm_control`.
    The other arguments are as in `lm`.

    `predict` takes `type="link"`, `"response"` or `"terms"`, and `se_fit`. `anova` takes
    `test="Chisq"`, `"LRT"`, `"F"`, `"Cp"` or False. `confint` profiles the likelihood.

    A fit warns if it has not converged, or if separation leaves a coefficient with no finite
    estimate, which R often misses. Where R stops to ask for `start`, it starts from the mean.

    >>> fit = glm("am ~ wt", family=binomial, data=dataset("mtcars"))
    >>> coef(fit).round(3).tolist()
    [12.04, -4.024]
    >>> predict(fit, data_frame(wt=3), type="response").round(3).tolist()
    [0.492]
    """
    arguments = {
        "family": (family, 1),
        "data": (data, 2),
        "weights": (weights, 3),
        "subset": (subset, 4),
        "na_action": (na_action, 5),
        "start": (start, 6),
        "offset": (offset, None),
        "control": (control, None),
        "singular_ok": (singular_ok, None),
        "contrasts": (contrasts, None),
        "maxit": (maxit, None),
        "epsilon": (epsilon, None),
    }
    if family is not None:
        as_family(family)  # before the formula, since the data may have been given in its place
    caller = Caller()
    specification = specify("glm", caller, formula, arguments, env)
    spelling = specification.spelling
    if spelling.get("family") == Name("family") and not caller.variable_name(family, 1, "family"):
        spelling["family"] = _spelt_from_value(family)
    written = spelling.get("control")
    if isinstance(written, Call) and written.function == "glm_control":
        spelling["control"] = Call("glm.control", written.arguments, written.keywords)
    return GeneralizedModel.fit(specification)


@r_function("confint.default")
def confint_default(object: Model, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Wald intervals: each estimate, plus and minus a normal quantile times its standard error.

    >>> fit = glm("am ~ wt", binomial, dataset("mtcars"))
    >>> confint_default(fit, "wt").round(2).to_numpy().tolist()
    [[-6.84, -1.21]]
    """
    return required_model(object, "confint_default").wald_intervals(parm, level, math.inf)


def _spelt_from_value(given: Any) -> Node:
    """How a family was probably written, where the caller's source cannot be read."""
    if isinstance(given, Family):
        is_default = given == as_family(given.family)
        return Call(given.family, *(((),) if is_default else ((String(given.link),), ("link",))))
    return String(given) if isinstance(given, str) else Name(as_family(given).family)
