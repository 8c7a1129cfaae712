"""R's families: a distribution for the response, and a link from its mean to the predictors."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, suggestion
from polyformula.models.generalized.links import LINKS, PROBABILITY_LINKS, link_named
from polyformula.reports.report import Report
from polyformula.values.kinds import Floats


@dataclass(frozen=True, repr=False)
class Family(Report):
    """Only names are held, so that it pickles and statsmodels loads at the first fit."""

    family: str
    link: str

    def __post_init__(self) -> None:
        if not (isinstance(self.link, str) and self.link in LINKS):
            raise PolyformulaError(
                f"There is no link {self.link!r}.{suggestion(str(self.link), LINKS)} The links "
                f"are: {', '.join(LINKS)}."
            )

    @property
    def distribution(self) -> str:
        """The family whose variance and deviance this one has."""
        return self.family.removeprefix("quasi")

    @property
    def has_known_dispersion(self) -> bool:
        return self.family in ("binomial", "poisson")

    @property
    def is_least_squares(self) -> bool:
        return self.family == "gaussian" and self.link == "identity"

    @property
    def statsmodels(self) -> Any:
        """statsmodels' family for the distribution, with its own default link."""
        return _statsmodels_family(self.distribution)

    def linkfun(self, mu: Any) -> Any:
        return link_named(self.link).function(mu)

    def linkinv(self, eta: Any) -> Any:
        return link_named(self.link).inverse(eta)

    def mu_eta(self, eta: Any) -> Any:
        """The derivative of `linkinv`."""
        return link_named(self.link).slope(eta)

    def variance(self, mu: Any) -> Any:
        return mu * (1 - mu) if self.distribution == "binomial" else self.statsmodels.variance(mu)

    def allows(self, eta: Floats, mu: Floats) -> bool:
        """Whether these are possible values of the linear predictor and of the mean."""
        if self.link == "sqrt" and not eta.min() > 0:
            return False
        if self.distribution == "gaussian" or self.link in PROBABILITY_LINKS:
            return True
        return bool(mu.min() > 0 and (self.distribution != "binomial" or mu.max() < 1))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"family": [self.family], "link": [self.link]})


@r_function("gaussian")
def gaussian(link: str = "identity") -> Family:
    """The normal family for `glm`. Its usual links are "identity", "log" and "inverse".

    >>> fit = glm("mpg ~ wt", gaussian(link="log"), dataset("mtcars"))
    >>> coef(fit).round(3).tolist()
    [3.905, -0.294]
    """
    return Family("gaussian", link)


@r_function("binomial")
def binomial(link: str = "logit") -> Family:
    """The family for successes and failures: "logit", "probit", "cloglog", "cauchit" or "log".

    The response is 0 or 1, a logical, a factor (whose first level is failure), a proportion with
    the numbers of trials as `weights`, or `cbind(successes, failures)`.

    >>> fit = glm("am ~ wt", binomial(link="probit"), dataset("mtcars"))
    >>> coef(fit).round(3).tolist()
    [6.726, -2.258]
    """
    return Family("binomial", link)


@r_function("poisson")
def poisson(link: str = "log") -> Family:
    """The family for counts. Its usual links are "log", "identity" and "sqrt".

    >>> coef(glm("breaks ~ wool", poisson, dataset("warpbreaks"))).round(3).tolist()
    [3.435, -0.206]
    """
    return Family("poisson", link)


@r_function("Gamma")
def Gamma(link: str = "inverse") -> Family:
    """The family for positive amounts whose spread grows with their mean.

    Its usual links are "inverse", "identity" and "log".

    >>> coef(glm("Volume ~ Girth", Gamma(link="log"), dataset("trees"))).round(3).tolist()
    [1.139, 0.162]
    """
    return Family("Gamma", link)


@r_function("quasibinomial")
def quasibinomial(link: str = "logit") -> Family:
    """As `binomial`, with the dispersion estimated. It has no likelihood, and so no AIC.

    >>> fit = glm("cbind(ncases, ncontrols) ~ agegp", quasibinomial, dataset("esoph"))
    >>> round(summary(fit).dispersion, 2)
    4.44
    """
    return Family("quasibinomial", link)


@r_function("quasipoisson")
def quasipoisson(link: str = "log") -> Family:
    """As `poisson`, with the dispersion estimated. It has no likelihood, and so no AIC.

    >>> fit = glm("breaks ~ wool + tension", quasipoisson, dataset("warpbreaks"))
    >>> round(summary(fit).dispersion, 2)
    4.26
    """
    return Family("quasipoisson", link)


_MAKERS = {
    maker.__name__: maker
    for maker in (gaussian, binomial, poisson, Gamma, quasibinomial, quasipoisson)
}


def as_family(given: Any) -> Family:
    """A family from itself, from its function or from its name."""
    if isinstance(given, Family):
        return given
    for name, maker in _MAKERS.items():
        if given is maker or (isinstance(given, str) and given == name):
            return maker()
    if isinstance(given, str):
        problem = f"There is no family '{given}'."
    else:
        problem = f"`family` cannot be a {type(given).__name__}. Give the data by name: data=..."
    raise PolyformulaError(f"{problem} The families are: {', '.join(_MAKERS)}.")


@cache
def _statsmodels_family(distribution: str) -> Any:
    from statsmodels.genmod import families

    kind = getattr(families, distribution.capitalize())
    return kind(kind.safe_links[0]()) if distribution == "Gamma" else kind()  # its default warns
