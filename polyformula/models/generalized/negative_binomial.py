"""`glm_nb`: counts that vary more than Poisson's (Venables and Ripley 2002, section 7.4).

Scoring for the coefficients alternates with Newton's method for theta. R prints theta to ten digits
in the call, so both stop where R's do.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.errors import PolyformulaError, warn
from polyformula.models.arguments import ByName, ByRow, Data, NaAction, Positive, Steps, Values
from polyformula.models.comparison import check_comparable, nested_pairs
from polyformula.models.families.distributions import negative_binomial
from polyformula.models.families.family import Family, negative_binomial_family, poisson
from polyformula.models.generalized.anova import sequential_deviance
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.generalized.scoring import LastStep, fisher_scoring
from polyformula.models.generalized.summary import GeneralizedSummary
from polyformula.models.protocols.model import OtherFit
from polyformula.models.specification import read_call
from polyformula.models.tails import chisq_p
from polyformula.reports.report import TableReport, blanked, name_list
from polyformula.syntax.tree import Name, Number
from polyformula.text.numbers import format_number, round_decimals, signif
from polyformula.values.kinds import Floats
from polyformula.values.labels import rows_from_one

_THETA_TOLERANCE = np.finfo(float).eps ** 0.25
_OWN = name_list("theta SE_theta twologlik")


@r_function("glm.nb", pairs=False, package="MASS")
def glm_nb(
    formula: str,
    data: Data = None,
    weights: ByRow = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    start: Values | None = None,
    *,
    control: ByName = None,
    contrasts: ByName = None,
    maxit: Steps | None = None,
    epsilon: Positive | None = None,
    trace: bool | None = None,
    init_theta: Positive | None = None,
    link: Literal["log", "sqrt", "identity"] | None = None,
    env: ByName = None,
) -> "NegativeBinomialModel":
    """Fit a negative binomial `glm`, whose variance is `mu + mu^2 / theta`, and estimate `.theta`.

    Most arguments are as in `glm`. An offset goes in the formula. `anova` of several fits gives
    likelihood ratio tests.

    Examples
    --------
    >>> round(glm_nb("breaks ~ wool + tension", data=dataset("warpbreaks")).theta, 3)
    9.944
    """
    specification = read_call(
        "glm.nb", Caller(), formula, env, data=data, weights=weights, subset=subset,
        na_action=na_action, start=start, control=control, contrasts=contrasts, maxit=maxit,
        epsilon=epsilon, trace=trace, init_theta=init_theta, link=link,
    )  # fmt: skip
    return NegativeBinomialModel.fit(specification)


class NegativeBinomialSummary(GeneralizedSummary):
    R_CLASS = ("summary.negbin", "summary.glm")

    fit: "NegativeBinomialModel"
    theta = property(lambda self: self.fit.theta)
    SE_theta = property(lambda self: self.fit.SE_theta)
    twologlik = property(lambda self: self.fit.twologlik)

    def components(self) -> Iterable[str]:
        return [*super().components(), *(name.replace("_", ".") for name in _OWN)]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        error, trouble = self.SE_theta, self.fit.trouble
        places = max(2 - math.floor(math.log10(error)), 0) if 0 < error < math.inf else 0
        theta, error = (f"{x:.{places}f}" for x in (self.theta, error))
        (twice,) = round_decimals([self.twologlik], 3)
        shown = max(format_number(twice), f"{twice:.{places}f}", key=len)
        return (
            f"{super().render(digits, signif_stars)}\n              Theta:  {theta} \n"
            f"          Std. Err.:  {error} \n"
            + f"Warning while fitting theta: {trouble} \n" * bool(trouble)
            + f"\n 2 x log-likelihood:  {shown} \n"
        )


class NegativeBinomialModel(GeneralizedModel):
    SUMMARY = NegativeBinomialSummary
    R_CLASS = ("negbin", "glm", "lm")
    _COMPONENTS = (
        *GeneralizedModel._COMPONENTS[:20],
        *name_list("terms call model na_action?"),
        *_OWN,
        *name_list("contrasts xlevels method control offset?"),
    )

    def _first_family(self) -> Family:
        get = self.specification.settings.get
        return _family(get("init_theta", 1.0), get("link", "log"))

    def _last_step(self, start: Floats | None) -> LastStep:
        problem, link, spelling = self.problem, self.family.link, self.specification.spelling
        if "init_theta" not in self.specification.settings:
            counts = replace(self.outcomes, start=self.response + 0.1)
            problem = replace(problem, family=poisson(link), outcomes=counts)
        last = fisher_scoring(problem, None if start is None else problem.at(start))
        theta, likelihood = self._best_theta(last.point.means), math.inf
        scale = math.sqrt(2 * max(1, self.observations - last.qr.rank))
        for _ in range(self.control["maxit"]):
            self.problem, means = self.problem.of_family(_family(theta, link)), last.point.means
            last = fisher_scoring(self.problem, self.problem.at(*last.point[:2]))
            before, theta = (theta, likelihood), self._best_theta(means)
            distribution = negative_binomial(theta)
            likelihood = distribution.log_likelihood(self.outcomes, last.point.means, math.nan)
            change = abs(theta - before[0]) + abs(likelihood - before[1]) / scale
            if change <= self.control["epsilon"]:
                break
        else:
            self.trouble = "alternation limit reached"
        y = self.response
        if self.outcomes.all_weights @ ((y - last.point.means) ** 2 - y) <= 0:
            warn("The counts vary no more than Poisson's, so theta is infinite. Use that family.")
        elif self.trouble.startswith("iteration") or change > 1e-6 * (1 + theta):
            warn(f"theta has not settled, and stands at {theta:.4g}. Raise `maxit`.")
        self.family, self.theta, self.twologlik = self.problem.family, theta, 2 * likelihood
        self.specification.settings["init_theta"] = shown = signif([theta], 10)[0]
        spelling |= {"init_theta": Number(shown), "link": Name(link)}
        return last

    def _best_theta(self, means: Floats) -> float:
        """From the moment estimate. It also sets the standard error, and any `trouble`."""
        y, weights, (counts, shares) = self.response, self.outcomes.all_weights, self.outcomes.tally
        total = shares.sum()
        theta, self.trouble = total / (weights @ (y / means - 1) ** 2), "iteration limit reached"
        for _ in range(max(self.control["maxit"] - 1, 1)):
            theta = abs(theta)
            sums = means + theta
            excess = (means - y) / sums
            score = shares @ (special.digamma(counts + theta) - special.digamma(theta))
            score += weights @ (excess - np.log1p(means / theta))
            information = shares @ (special.zeta(2, theta) - special.zeta(2, counts + theta))
            information += weights @ ((excess - means / theta) / sums)
            theta += (step := score / information)
            if abs(step) <= _THETA_TOLERANCE:
                self.trouble = ""
                break
        if not 0 < theta < math.inf:
            raise PolyformulaError(
                "No estimate of theta was found. If the counts vary no more than Poisson's, use "
                "glm(family=poisson)."
            )
        self.SE_theta = float(information**-0.5)
        return float(theta)

    def log_likelihood(self) -> tuple[float, int]:
        return self.twologlik / 2, self.rank + 1

    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        return super().step_criterion(scale, k) - 2  # R does not count theta here

    @r_method
    def anova(self, *others: OtherFit, test: str | bool = "Chisq") -> Any:  # type: ignore[override]
        """Test the terms in sequence at this fit's theta, or compare fits, each at its own."""
        if not others:
            return sequential_deviance(self, None, test)
        given: Any = (self, *others)
        check_comparable(given)
        if test not in ("Chisq", "LRT"):
            raise PolyformulaError('Fits from glm_nb() are compared by test="Chisq" alone.')
        fits = sorted(given, key=lambda fit: -fit.df_residual)
        df, likelihoods = np.array([(fit.df_residual, fit.twologlik) for fit in fits]).T
        falls, gains = (np.diff(x, prepend=np.nan) for x in (-df, likelihoods))
        is_tested = np.not_equal(nested_pairs(fits), None) & (falls > 0)  # type: ignore[call-overload]
        columns = {
            "Model": [fit.formula.partition("~ ")[2] for fit in fits],
            "theta": [fit.theta for fit in fits],
            "Resid. df": df,
            "   2 x log-lik.": likelihoods,
            "Test": [f"{k} vs {k + 1}" if k else "" for k in range(len(fits))],
            "   df": falls,
            "LR stat.": gains,
            "Pr(Chi)": np.where(is_tested, chisq_p(np.maximum(gains, 0), falls), np.nan),
        }
        table = pd.DataFrame(columns, rows_from_one(len(fits)))
        return RatioTests(self.terms.column_names[0], table)


def _family(theta: float, link: str) -> Family:
    return replace(negative_binomial_family(theta, link), fits_dispersion=False)


@dataclass(frozen=True, repr=False, eq=False)
class RatioTests(TableReport):
    R_CLASS = ("Anova", "data.frame")

    response: str
    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        title = "Likelihood ratio tests of Negative Binomial Models"
        return f"{title}\n\nResponse: {self.response}\n{blanked(self.table, digits)}"
