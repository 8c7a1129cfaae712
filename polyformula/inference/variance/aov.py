"""`aov` and `manova`: linear models that print as an analysis of variance."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError
from polyformula.inference.variance.strata import StratifiedModel
from polyformula.inference.variance.tables import (
    AovSummary,
    ManovaSummary,
    aov_summary,
    summarised,
    sums_text,
)
from polyformula.models.arguments import ByName, Data
from polyformula.models.decomposition import Decomposition
from polyformula.models.linear.fit import LinearModel
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.multivariate.fit import SeveralResponses, has_several_responses
from polyformula.models.protocols.factorised import LinearFit, least_squares
from polyformula.models.protocols.model import ALREADY_FITTED, AnyFit, Model
from polyformula.models.specification import Specification, arguments_of, specify
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Name


@r_function("aov", pairs=False, package="stats")
def aov(
    formula: str | LinearModel,
    data: Data = None,
    *,
    contrasts: ByName = None,
    env: ByName = None,
    **for_lm: Any,
) -> "AovModel":
    """Fit an analysis of variance. Without `Error()`, the result works wherever an `lm` fit does.

    Its summary has sequential sums of squares; see `Anova` for types II and III.

    Parameters
    ----------
    formula
        `Error(subject/time)` gives strata, and `cbind(y1, y2)` several responses. An `lm` fit may
        stand for it, with its own data and arguments.
    **for_lm
        `lm`'s arguments, such as `subset` and `weights`.

    Examples
    --------
    >>> fit = aov("yield ~ N + P + Error(block)", data=dataset("npk"))
    >>> summary(fit)["Within"]["F value"].round(2).tolist()
    [9.03, 0.4, nan]
    """
    return _fitted("aov", Caller(), formula, data, contrasts, env, for_lm)


@r_function("manova", pairs=False, package="stats")
def manova(
    formula: str | LinearModel,
    data: Data = None,
    *,
    contrasts: ByName = None,
    env: ByName = None,
    **for_lm: Any,
) -> "ManovaModel":
    """As `aov` of several responses, with a summary that tests them together.

    Examples
    --------
    >>> fit = manova("cbind(mpg, hp) ~ factor(cyl)", data=dataset("mtcars"))
    >>> summary(fit, test="Wilks").stats["Wilks"].round(4).tolist()
    [0.1771, nan]
    """
    fit = _fitted("manova", caller := Caller(), formula, data, contrasts, env, for_lm)
    is_named = caller.spell(None, None, "formula", "") != Name("")
    is_second = caller.spell(None, 1, None, "") != Name("")
    fit.specification.unnamed = ("formula",) * (not is_named) + ("data",) * is_second
    return fit


def _fitted(
    function: str,
    caller: Caller,
    formula: str | LinearModel,
    data: Data,
    contrasts: ByName,
    env: ByName,
    for_lm: Any,
) -> Any:
    # R shows the arguments for lm in the order in which they came.
    arguments = {"data": (data, 1), "contrasts": (contrasts, None), **arguments_of("lm", for_lm)}
    if not isinstance(formula, LinearModel | SeveralResponses):
        return AovModel.fit(specify(function, caller, formula, arguments, env))
    spelling = {"formula": caller.spell(formula, 0, "formula", "fit")}
    inherited = replace(
        formula.specification, function=function, formula=formula.terms.formula, spelling=spelling
    )
    given = {name: pair for name, pair in arguments.items() if pair[0] is not None}
    return AovModel.fit(inherited.amended(caller, None, given, env))


@r_function("summary.lm", package="stats")
def summary_lm(object: LinearFit) -> LinearSummary:
    """The summary that `lm` would give, with its table of coefficients, for an `aov` fit."""
    return LinearSummary(object)


@r_function("summary.aov", package="stats")
def summary_aov(
    object: AnyFit, intercept: bool = False, split: ByName = None, expand_split: bool = True
) -> AovSummary:
    """The sequential F tests of an `lm`, `aov` or `manova` fit, a table for each response.

    Parameters
    ----------
    split
        Lines for a term's contrasts, numbered from 1: `{"dose": {"linear": 1, "rest": [2, 3]}}`.
    expand_split
        Splits the interactions of those terms too.
    """
    if isinstance(object, SeveralResponses):
        parts = object.decomposition
    else:
        parts = Decomposition.of([least_squares(object, "object")])
    return replace(
        aov_summary(parts, intercept, split, expand_split), footnote=_omitted_line(object)
    )


def _omitted_line(fit: Model) -> str:
    return fit.omitted_note().lstrip(" (").replace(")", "")


class _PrintedAsAov(Model):
    decomposition: Decomposition

    def summary(self, *arguments: Any, **options: Any) -> AovSummary:
        """The table of sequential sums of squares; see `polyformula.summary_aov`."""
        return summary_aov(self, *arguments, **options)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        sums = sums_text(self.decomposition, digits)
        return f"Call:\n   {wrapped(self.specification.call)}\n{sums}{_omitted_line(self)}"


class AovModel(_PrintedAsAov, LinearModel):  # type: ignore[misc]
    R_CLASS = ("aov", "lm")
    SHOWS_ALIASED = False

    @classmethod
    def fit(cls, specification: Specification | None = None, **options: object) -> Any:
        if specification is None:
            raise PolyformulaError(ALREADY_FITTED)
        terms = specification.terms(Special.STRATA)
        frame, is_manova = specification.frame(terms), specification.function == "manova"
        fit: Model
        if has_several_responses(frame):
            fit = (ManovaModel if is_manova else _SeveralAov)(specification, frame, cls)
        elif is_manova:
            raise PolyformulaError("manova() needs several responses, as in cbind(y1, y2) ~ x.")
        else:
            fit = cls(specification, frame)
        return StratifiedModel(fit, terms.strata, is_manova) if terms.strata else fit

    @cached_property
    def decomposition(self) -> Decomposition:  # type: ignore[override]
        return Decomposition.of([self])


class _SeveralAov(_PrintedAsAov, SeveralResponses):  # type: ignore[misc]
    R_CLASS: tuple[str, ...] = ("maov", "aov", "mlm", "lm")


class ManovaModel(_SeveralAov):
    R_CLASS = ("manova", *_SeveralAov.R_CLASS)

    def summary(self, *arguments: Any, **options: Any) -> ManovaSummary:  # type: ignore[override]
        """`test` is "Pillai", "Wilks", "Hotelling-Lawley" or "Roy"; `intercept` tests that too."""
        return summarised(True, self.decomposition, *arguments, **options)
