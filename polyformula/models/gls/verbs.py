"""`gls`, `lme` and `intervals`, as the user calls them."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction
from polyformula.models.gls.fit import NestedModel, StructuredModel
from polyformula.models.gls.tables import ParameterIntervals, intervals_of
from polyformula.models.protocols.model import needs
from polyformula.models.specification import read_call

Method: TypeAlias = Literal["REML", "ML"] | None
NlmeFit: TypeAlias = Annotated[StructuredModel, needs(StructuredModel, "a fit from lme() or gls()")]


@r_function("gls", package="nlme", pairs=False)
def gls(
    model: str,
    data: Data = None,
    correlation: str | None = None,
    weights: str | None = None,
    subset: ByRow = None,
    method: Method = None,
    na_action: NaAction = None,
    *,
    env: ByName = None,
) -> StructuredModel:
    """Fit a linear model whose errors are correlated, or have unequal variances.

    Parameters
    ----------
    correlation
        `corAR1`, `corCAR1` or `corCompSymm`.
    weights
        `varIdent`, `varPower`, `varExp` or `varFixed`.
    method
        "REML" (the default) or "ML".
    na_action
        As in R, a missing value is an error unless this is `na_omit` or `na_exclude`.

    Examples
    --------
    >>> fit = gls("Employed ~ GNP", data=dataset("longley"), correlation=corAR1(form="~ Year"))
    >>> coef(fit).round(2).tolist()
    [51.83, 0.03]
    """
    specification = read_call(
        "gls", Caller(), model, env, data=data, correlation=correlation, weights=weights,
        subset=subset, method=method, na_action=na_action,
    )  # fmt: skip
    return StructuredModel.fit(specification)


@r_function("lme", package="nlme", pairs=False)
def lme(
    fixed: str,
    data: Data = None,
    random: str | Mapping[str, str] = "~1",
    correlation: str | None = None,
    weights: str | None = None,
    subset: ByRow = None,
    method: Method = None,
    na_action: NaAction = None,
    *,
    contrasts: ByName = None,
    env: ByName = None,
) -> NestedModel:
    """Fit a linear model with random effects for nested groups. Most arguments are as in `gls`.

    Parameters
    ----------
    random
        Such as "~ 1 | g" or "~ x | a/b"; or the effects of each group, from the outermost, as in
        `{"a": "~ x", "b": "~ 1"}`.

    Examples
    --------
    >>> fit = lme("distance ~ age", data=dataset("Orthodont"), random="~ 1 | Subject")
    >>> fixef(fit).round(2).tolist()
    [16.76, 0.66]
    """
    specification = read_call(
        "lme", Caller(), fixed, env, data=data, random=random, correlation=correlation,
        weights=weights, subset=subset, method=method, na_action=na_action, contrasts=contrasts,
    )  # fmt: skip
    return NestedModel.fit(specification)


@r_function("intervals", package="nlme")
def intervals(
    object: NlmeFit, level: Level = 0.95, which: Literal["all", "var-cov", "fixed", "coef"] = "all"
) -> ParameterIntervals:
    """Approximate intervals for the coefficients, variances and correlations of `lme` or `gls`."""
    return intervals_of(object, level, which)
