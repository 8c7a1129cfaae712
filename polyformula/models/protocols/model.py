"""`Model`: whatever was fitted to a formula."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.matching import unknown_argument
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.rewrite import update_formula
from polyformula.design.terms.terms import Special, Terms
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Covariance
from polyformula.models.specification import Specification
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import Source, wrapped
from polyformula.syntax.tree import Call
from polyformula.values.to_python import with_attributes

P = ParamSpec("P")
T = TypeVar("T")

# What users of statsmodels type, and how it is spelt here.
_FROM_STATSMODELS = {
    "params": "coef(fit), or fit.coefficients",
    **dict.fromkeys(["bse", "tvalues", "pvalues"], "a column of summary(fit).coefficients"),
    "conf_int": "confint(fit)",
    "cov_params": "vcov(fit)",
    "rsquared": "summary(fit).r_squared",
    "rsquared_adj": "summary(fit).adj_r_squared",
    **dict.fromkeys(["fvalue", "f_pvalue"], "summary(fit).fstatistic, or glance(fit)"),
    "fittedvalues": "fitted(fit)",
    "df_resid": "fit.df_residual",
    "nobs": "nobs(fit)",
    "llf": "logLik(fit)",
    "aic": "AIC(fit)",
    "bic": "BIC(fit)",
    "ssr": "deviance(fit)",
    "mse_resid": "sigma(fit) ** 2",
    "get_prediction": 'predict(fit, newdata, interval="confidence")',
    "get_influence": "influence_measures(fit)",
    "get_robustcov_results": 'summary(fit, vcov="HC3")',
    **dict.fromkeys(["f_test", "t_test", "wald_test"], 'linearHypothesis(fit, "x = 0")'),
}
ALREADY_FITTED = (
    "The model is fitted already: there is no .fit() to call. Go on to summary(fit), and for "
    'cov_type= write summary(fit, vcov="HC3").'
)


class Model(Report):
    """A fit. Its arrays are private to it: each pandas component is a fresh copy."""

    FITTER = ""  # the function whose arguments `update` may change, if not the one in the call
    INSTEAD = ""  # advice for one who gives it to a verb whose protocol it lacks
    ACCEPTS = Special.NONE
    _COMPONENTS = name_list("na_action? call terms model")
    _EXTRAS = name_list("data formula summary anova")

    def __init__(self, specification: Specification, frame: ModelFrame):
        self.specification, self.frame = specification, frame

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        return cls(specification, specification.frame(specification.terms(cls.ACCEPTS)))

    @abstractmethod
    def summary(self) -> Report: ...

    def anova(self, *others: Any, **options: Any) -> AnovaTable:
        raise PolyformulaError(
            f"A fit from {self.specification.function}() has no anova.{self.INSTEAD}"
        )

    def with_errors(self, choice: Covariance) -> Self:
        """The fit under the user's `vcov=`, which every verb then follows."""
        if choice is not None:
            raise PolyformulaError(
                f"A fit from {self.specification.function}() takes no `vcov`.{self.INSTEAD}"
            )
        return self

    @property
    def terms(self) -> Terms:
        return self.frame.terms

    @property
    def formula(self) -> Source:
        return Source.of(self.terms.formula)

    def updated_formula(self, change: Call) -> Call:
        return update_formula(self.terms.formula, change)

    @property
    def call(self) -> Source:
        return Source.of(self.specification.call)

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.frame.to_frame()

    @property
    def data(self) -> pd.DataFrame | None:
        """The data as it was at the fit."""
        data = self.specification.scope.data
        return None if data is None else data.frame()

    @property
    def na_action(self) -> pd.Index:
        """The labels of the rows that were dropped for missing values."""
        labels, complete = self.frame.labels_at(self.frame.chosen), self.frame.complete
        return labels[:0] if complete is None else labels[~complete]

    def components(self) -> Iterable[str]:
        return [*super().components(), *{"anova"} & vars(self).keys()]  # `step` leaves its path

    def component(self, name: str) -> Any:
        if name != "na.action":
            return super().component(name)
        if (complete := self.frame.complete) is None:
            return None
        rows = pd.Series(np.flatnonzero(~complete) + 1, self.na_action)
        return with_attributes(rows, {"class": "exclude" if self.frame.pads else "omit"})

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            if name in _FROM_STATSMODELS:
                raise AttributeError(f"For statsmodels' .{name}, write {_FROM_STATSMODELS[name]}.")
            return super().__getattr__(name)

    def call_heading(self) -> str:
        return f"\nCall:\n{wrapped(self.specification.call)}\n\n"

    def omitted_note(self) -> str:
        """The line about dropped rows; empty if there were none."""
        count = self.frame.omitted
        note = f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)\n"
        return note if count else ""


def generic(verb: Callable[P, T]) -> Callable[P, T]:
    """As in R, a model may answer a verb itself: by a method such as `residuals_method`.

    Only such a method takes the verb's `**options`.
    """
    name, known = verb.__name__, inspect.signature(verb).parameters.keys() - {"options"}
    method = f"{name}_method"

    @wraps(verb)
    def dispatch(*arguments: P.args, **options: P.kwargs) -> T:
        if own := getattr(type(arguments[0]), method, None):
            return own(*arguments, **options)
        for keyword in options:
            if keyword not in known:
                raise unknown_argument(name, keyword, sorted(known))
        return verb(*arguments, **options)

    return dispatch


def needs(protocol: type | tuple[type, ...], wanted: str) -> Callable[[Any, str], Any]:
    """The check of an argument that must meet a protocol."""

    def check(given: object, name: str) -> Any:
        if isinstance(given, protocol):
            return given
        found = f"of type {type(given).__name__}."
        if isinstance(given, Model):
            found = f"from {given.specification.function}().{given.INSTEAD}"
        raise PolyformulaError(f"`{name}` must be {wanted}, but it is {found}")

    return check


any_fit = needs(Model, "a fitted model")
AnyFit: TypeAlias = Annotated[Model, any_fit]
OtherFit: TypeAlias = Annotated[Model, needs(Model, 'fits (options go by name, as in test="F")')]
