"""A family, and the functions that make one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value, choice, text
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Positive
from polyformula.models.families.distributions import (
    BINOMIAL,
    GAMMA,
    INVERSE_GAUSSIAN,
    NORMAL,
    POISSON,
    QUASI,
    Distribution,
    negative_binomial,
)
from polyformula.models.families.links import IDENTITY, Link, OwnLink, link_named
from polyformula.reports.report import Report, name_list
from polyformula.text.numbers import format_rounded
from polyformula.values.coercion import as_floats
from polyformula.values.from_python import from_python
from polyformula.values.kinds import Floats, List
from polyformula.values.recycling import shaped
from polyformula.values.to_python import as_scalar

LinkName: TypeAlias = Literal[
    "logit", "probit", "cloglog", "cauchit", "identity", "log", "sqrt", "inverse", "1/mu^2"
]
_LINK_PARTS = name_list("linkfun linkinv mu.eta")


def _as_link(given: Any, name: str) -> str:
    """A link's name, or that of a list of its functions, such as `make_link` gives."""
    if not isinstance(parts := from_python(given), List):
        return choice(given, name, get_args(LinkName))
    own = dict(zip((x.replace("_", ".") for x in parts.tags), parts))
    if not ("name" in own and all(callable(own.get(x)) for x in _LINK_PARTS)):
        raise PolyformulaError("A link of your own needs linkfun, linkinv, mu.eta and a name.")
    link, functions = OwnLink(text(own["name"], "name")), [own[x] for x in _LINK_PARTS]
    if link in get_args(LinkName) and functions == [*link_named(link[:])[:3]]:
        return link[:]
    link.functions = Link(*(partial(_in_floats, x) for x in functions))  # type: ignore[arg-type]
    return link


def _in_floats(function: Callable[[Floats], object], x: Floats) -> Floats:
    return np.asarray(function(x), float) + np.zeros(np.shape(x))


def _with_labels(function: Callable[[Floats], Floats], given: Any) -> Any:
    """A fit's own arrays go straight in. The user's values keep their names, as in R."""
    if type(given) is np.ndarray:
        return function(given)
    value = as_value(given, "x")
    return as_scalar(shaped(function(as_floats(value)), value))


LinkLike: TypeAlias = Annotated[Any, _as_link]


@dataclass(frozen=True, repr=False)
class Family(Report):
    """`family` and `link` are the names that R prints. The other fields do the work."""

    R_CLASS = ("family",)
    _COMPONENTS = name_list("family link linkfun linkinv variance mu_eta")

    family: str
    link: str
    distribution: Distribution
    is_quasi: bool = False
    fits_dispersion: bool = False  # although the distribution has none

    @property
    def functions(self) -> Link:
        """The link's. They are made on first use, since that loads statsmodels."""
        return link_named(self.link)

    @property
    def has_known_dispersion(self) -> bool:
        return self.distribution.is_discrete and not (self.is_quasi or self.fits_dispersion)

    @property
    def is_fixed_by_mean(self) -> bool:
        """Binomial or Poisson: nothing else was estimated, not even a theta."""
        return self.has_known_dispersion and not self.distribution.options

    @property
    def is_least_squares(self) -> bool:
        return self.distribution is NORMAL and self.functions is IDENTITY

    def linkfun(self, mu: Any) -> Floats:
        return _with_labels(self.functions.function, mu)

    def linkinv(self, eta: Any) -> Floats:
        return _with_labels(self.functions.inverse, eta)

    def mu_eta(self, eta: Any) -> Floats:
        """The derivative of `linkinv`."""
        return _with_labels(self.functions.slope, eta)

    def variance(self, mu: Any) -> Floats:
        return _with_labels(self.distribution.variance, mu)

    def allows(self, eta: Floats, mu: Floats) -> bool:
        """Whether these are possible values of the linear predictor and of the mean."""
        (low, high), link = self.distribution.limits, self.functions
        if link.at_zero == 0 and not eta.min() > 0:
            return False
        is_sure = low <= link.limits[0] and link.limits[1] <= high
        return is_sure or bool(low < mu.min() and mu.max() < high)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"family": [self.family], "link": [self.link]})

    def __reduce__(self) -> tuple[Any, ...]:
        if self.family == "quasi":
            return quasi, (self.link, next(x for x, y in QUASI.items() if y is self.distribution))
        if self.family not in _MAKERS:
            return Family, (self.family, self.link, self.distribution, False, self.fits_dispersion)
        return _MAKERS[self.family], (self.link,)


@r_function("gaussian", package="stats")
def gaussian(link: LinkLike = "identity") -> Family:
    """The normal family for `glm`. Its usual links are "identity", "log" and "inverse"."""
    return Family("gaussian", link, NORMAL)


@r_function("binomial", package="stats")
def binomial(link: LinkLike = "logit") -> Family:
    """The family for successes and failures: "logit", "probit", "cloglog", "cauchit" or "log".

    The response is 0 or 1, a logical, a factor (whose first level is failure), a proportion with
    the numbers of trials as `weights`, or `cbind(successes, failures)`.
    """
    return Family("binomial", link, BINOMIAL)


@r_function("poisson", package="stats")
def poisson(link: LinkLike = "log") -> Family:
    """The family for counts. Its usual links are "log", "identity" and "sqrt"."""
    return Family("poisson", link, POISSON)


@r_function("Gamma", package="stats")
def Gamma(link: LinkLike = "inverse") -> Family:
    """The family for amounts whose spread grows with their mean: "inverse", "identity", "log"."""
    return Family("Gamma", link, GAMMA)


@r_function("inverse.gaussian", package="stats")
def inverse_gaussian(link: LinkLike = "1/mu^2") -> Family:
    """The family for amounts whose variance is as their mean cubed: "1/mu^2", "inverse", "log"."""
    return Family("inverse.gaussian", link, INVERSE_GAUSSIAN)


@r_function("quasibinomial", package="stats")
def quasibinomial(link: LinkLike = "logit") -> Family:
    """As `binomial`, with the dispersion estimated. It has no likelihood, and so no AIC."""
    return Family("quasibinomial", link, BINOMIAL, is_quasi=True)


@r_function("quasipoisson", package="stats")
def quasipoisson(link: LinkLike = "log") -> Family:
    """As `poisson`, with the dispersion estimated. It has no likelihood, and so no AIC."""
    return Family("quasipoisson", link, POISSON, is_quasi=True)


@r_function("quasi", package="stats")
def quasi(
    link: LinkLike = "identity",
    variance: Literal["constant", "mu(1-mu)", "mu", "mu^2", "mu^3"] = "constant",
) -> Family:
    """A family of only a link and a variance. "mu^3" needs a response above 0."""
    return Family("quasi", link, QUASI[variance], is_quasi=True)


@r_function("negative.binomial", package="MASS")
def negative_binomial_family(theta: Positive, link: LinkLike = "log") -> Family:
    """The family of `glm_nb` with a known theta. As in R, a summary estimates the dispersion."""
    name = f"Negative Binomial({format_rounded(theta, 4)})"
    return Family(name, link, negative_binomial(theta), fits_dispersion=True)


@r_function("make.link", package="stats")
def make_link(link: LinkName) -> dict[str, Any]:
    """A link's functions and its name. A family takes a dict like this as a link of your own."""
    return dict(zip(_LINK_PARTS, link_named(link))) | {"name": link}


_USUAL = gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson, quasi
_MAKERS = {maker().family: maker for maker in _USUAL}
FamilyLike: TypeAlias = Family | Callable[[], Family] | str | None


def as_family(given: object) -> Family:
    """A family from itself, from its function or from its name."""
    if isinstance(given, Family):
        return given
    for name, maker in _MAKERS.items():
        if given is maker or (isinstance(given, str) and given.replace("_", ".") == name):
            return maker()
    if isinstance(given, str):
        problem = f"There is no family '{given}'."
    else:
        problem = f"`family` cannot be a {type(given).__name__}. Give the data by name: data=..."
    raise PolyformulaError(f"{problem} The families are: {', '.join(_MAKERS)}.")
