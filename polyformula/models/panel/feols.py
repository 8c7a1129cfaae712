"""fixest's `feols`: least squares with absorbed effects, instruments and clustered errors."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NoReturn, Self

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.functions.factors.crossing import row_codes
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, Level, Picked
from polyformula.models.beside import cluster_keys
from polyformula.models.likelihood import LogLikelihood
from polyformula.models.mixed.elimination import parents_of
from polyformula.models.panel.absorbing import without_singletons
from polyformula.models.panel.effects import WithEffects, crossed_factor
from polyformula.models.panel.feols_formula import (
    Indicators,
    clusters_in,
    effects_in,
    in_parts,
    indicator_names,
    with_baseline,
    with_indicators,
)
from polyformula.models.panel.feols_print import summary_text
from polyformula.models.panel.two_stage import on_rows
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, read_call
from polyformula.reports.source import Source
from polyformula.solver.rows import Floats, Integers, weighted_squares
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.values.columns import Columns
from polyformula.values.kinds import take


@r_function("feols", package="fixest", pairs=False)
def feols(
    fml: str,
    data: Data = None,
    vcov: Covariance = None,
    weights: ByRow = None,
    offset: ByRow = None,
    subset: ByRow = None,
    *,
    cluster: ByRow = None,
    se: str | None = None,
    ssc: ByName = None,
    env: ByName = None,
) -> "AbsorbedModel":
    """Fit `y ~ x | effects | endogenous ~ instruments`, where the last two parts are optional.

    `a^b` among the effects has a level for each pair, and `x^2` among the regressors is a square.
    `i(f, ref = "a")` has a dummy for each other level of f, and `i(f, x)` a slope for each level.
    As in fixest, rows that are alone in a level are left out, and so is a regressor that the others
    or the effects explain. Varying slopes and several responses are not supported.

    Parameters
    ----------
    vcov, cluster, se
        "iid" (the default), "hetero", "cluster" or "twoway" (by the first effects), a formula of
        clusters such as "~ firm + year", or a matrix. The verbs take the same choices.
    ssc
        The corrections for small samples, as `ssc` makes them.

    Examples
    --------
    >>> fit = feols("weight ~ Time | Chick", data=dataset("ChickWeight"), vcov="cluster")
    >>> tidy(fit)[["estimate", "std.error"]].round(3).to_numpy().tolist()
    [[8.715, 0.528]]
    """
    by_row = {"weights": weights, "offset": offset, "subset": subset}
    by_row = {k: x.lstrip("~ ") if isinstance(x, str) else x for k, x in by_row.items()}
    specification = read_call(
        "feols", Caller(), "~ 1", env, data=data, vcov=vcov, **by_row, cluster=cluster, se=se,
        ssc=ssc,
    )  # fmt: skip
    if not isinstance(fml, str):
        raise PolyformulaError('A formula is a string, such as "y ~ x | firm".')
    specification.spelling["formula"] = written = parse(fml)
    specification.formula = in_parts(written)
    return AbsorbedModel.fit(specification)


@r_function("ssc", package="fixest")
def ssc(
    K_adj: bool = True,
    K_fixef: Literal["nonnested", "nested", "none", "full"] = "nonnested",
    *,
    G_adj: bool = True,
    adj: bool = True,
    fixef_K: Literal["nested", "none", "full"] | None = None,
    cluster_adj: bool = True,
) -> dict[str, Any]:
    """`feols`'s corrections for small samples. The last three are the older names of the first.

    `K_adj` multiplies a covariance by (n - 1) / (n - K), and `G_adj` by G / (G - 1) for G clusters.
    K counts none of the absorbed effects, all of them, or those not nested in the clusters.
    """
    return {"K_adj": K_adj and adj, "K_fixef": fixef_K or K_fixef, "G_adj": G_adj and cluster_adj}


_USUAL_CORRECTIONS = ssc()


def _chosen(vcov: Any, cluster: Any, se: str | None = None) -> Any:
    """The three as one choice, in which vectors of clusters are a dict."""
    if sum(each is not None for each in (vcov, cluster, se)) > 1 and se != "cluster":
        raise PolyformulaError("Give only one of `vcov`, `cluster` and `se`.")
    if cluster is None:
        return se if vcov is None else vcov
    if isinstance(cluster, pd.DataFrame | dict):
        return dict(cluster.items())
    is_names = np.asarray(cluster).dtype.kind in "UO" and 0 < np.size(cluster) < 5
    names = " + ".join(map(str, np.ravel(cluster))) if is_names else ""
    return "~" + names.lstrip("~") if is_names else {"cluster": cluster}


class AbsorbedModel(WithEffects, Likelihood):
    R_CLASS = ("fixest",)
    GLANCE = "r.squared adj.r.squared within.r.squared pseudo.r.squared sigma nobs AIC BIC logLik"
    _COMPONENTS = (*WithEffects._COMPONENTS, "nobs", "coeftable", "se")

    ssc: Mapping[str, Any]
    nested: int  # the effects that the clusters make free
    _choice: Any

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        get = specification.settings.get
        choice = _chosen(get("vcov"), get("cluster"), get("se"))
        terms, indicators = with_indicators(specification.terms(Special.PARTS), specification.scope)
        # A row without a cluster is left out.
        clusters = clusters_in(choice) if isinstance(choice, str) and "~" in choice else {}
        frame = specification.frame(terms.with_parts(*clusters.values()))
        frame.terms = replace(frame.terms, parts=frame.terms.parts[: len(terms.parts)])
        if frame.chosen is not None and (frame.recipe.learned or frame.recipe.summarised):
            departs_from_r("As in lm, terms are computed before `subset`. fixest does it after.")
        fit = cls(specification, frame, indicators)
        return fit.summary("iid" if choice is None else choice, ssc=get("ssc", _USUAL_CORRECTIONS))

    def __init__(
        self, specification: Specification, frame: ModelFrame, indicators: dict[int, Indicators]
    ):
        wanted = effects_in(frame.terms)
        factors = [crossed_factor([frame.values[k] for k in term]) for term in wanted.values()]
        is_kept = np.ones(frame.count, bool) if frame.weights is None else frame.weights > 0
        if not (is_kept := without_singletons([x.codes for x in factors], is_kept)).all():
            if not is_kept.any():
                raise PolyformulaError("Every row is alone in a level of the effects.")
            frame = on_rows(frame, is_kept)
            factors = [crossed_factor([take(x, is_kept)]) for x in factors]
        super().__init__(specification, frame)
        self.groupings = dict(zip(wanted, zip(factors, wanted.values())))
        self._read(indicators)
        self.absorb(frame.weights)
        self.solve()
        if wanted and not self.target.any():
            raise PolyformulaError("The effects explain the whole response, so nothing is left.")
        if self.z is not None and not self.is_endogenous.any():
            raise PolyformulaError("The effects or the instruments explain each endogenous column.")
        if (dropped := ", ".join(self.dropped)) and not self.names:
            raise PolyformulaError(f"The effects absorb every regressor: {dropped}.")
        if dropped:
            warn(f"Left out for collinearity: {dropped}.")

    def _read(self, indicators: dict[int, Indicators]) -> None:
        """As in fixest, the endogenous columns come first after the intercept."""
        terms = replace(self.terms, intercept=self.terms.intercept or bool(self.groupings))
        self.blueprint, x = self.part(with_baseline(terms, self.frame.values, indicators))
        names, self.endogenous = indicator_names(self.blueprint, indicators), None
        names[0] = "" if self.groupings else names[0]
        if len(terms.parts) == 3:
            self.endogenous, own = self.part(replace(terms.parts[1], intercept=True))
            z = self.part(replace(terms.parts[2], intercept=True))[1]
            self.z, at = np.vstack([z[1:], x[np.flatnonzero(names)]]), int(terms.intercept)
            x = np.vstack([x[:at], own[1:], x[at:]])
            names[at:at] = (f"fit_{name}" for name in self.endogenous.names[1:])
        self.names, self.columns = list(filter(None, names)), np.flatnonzero(names)
        self.x = x[self.columns] if indicators else x[len(x) - len(self.names) :]  # with no copy

    def new_columns(self, table: Columns) -> tuple[Any, Floats]:
        rows, x = super().new_columns(table)
        if self.endogenous is None:
            return rows, x
        at = int(self.blueprint.terms.intercept)
        own = self.endogenous.new_rows(table).design.matrix()
        return rows, np.hstack([x[:, :at], own[:, 1:], x[:, at:]])

    formula = property(lambda self: Source.of(self.specification.spelling["formula"]))
    coeftable = property(lambda self: self.coefficient_tests())
    se = property(lambda self: self.coefficient_tests()["Std. Error"])

    def chosen_uncertainty(self, choice: Any) -> Uncertainty:
        word = choice.lower() if isinstance(choice, str) else ""
        factor, df = self._correction({})
        self.nested = 0
        if word in ("iid", "standard", "classical") or not self.names:
            scale = self.deviance / (self.nobs - 1) * factor
            return Uncertainty(self.root, self.root, scale, df, name="IID")
        if word in ("hetero", "hc1", "white"):
            scale = factor * (self.nobs / (self.nobs - 1)) ** self.ssc["K_adj"]
            return replace(self.white("HC0"), scale=scale, df=df, name="Heteroskedasticity-robust")
        if word.startswith("hc") and self.groupings:
            raise PolyformulaError('With absorbed effects, use "hetero" or clusters.')
        if word in ("cluster", "twoway"):
            names = list(self.groupings)[: (count := 1 + (word == "twoway"))]
            if len(names) < count:
                raise PolyformulaError(f'"{word}" needs {count} effects. Write vcov="~ firm".')
            return self._clustered({name: self.groupings[name][0].codes for name in names})
        if "~" in word:
            choice = {name: f"~ {deparse(x)}" for name, x in clusters_in(choice).items()}
        if isinstance(choice, dict) and choice:
            return self._clustered({str(name): self._codes(x) for name, x in choice.items()})
        if word and not word.startswith("hc"):
            raise PolyformulaError(
                f'`vcov` must be "iid", "hetero", "cluster", "twoway" or a formula, not {choice!r}.'
            )
        return super().chosen_uncertainty(choice)

    def _codes(self, given: object) -> Integers:
        keys = cluster_keys(self, given, Caller())
        if len(keys) > 1 and not isinstance(given, str):
            raise PolyformulaError("Give several ways of clustering as a frame, or by name.")
        return row_codes(keys, self.frame.count)

    def _correction(self, ways: dict[str, Integers]) -> tuple[float, int]:
        """(n - 1) / (n - K), and n - K. By default an effect nested in the clusters is free."""
        counted = self.ssc["K_fixef"]
        spent = self.rank + self.absorbed * (counted != "none")
        for factor, _ in self.groupings.values() if "nested" in counted else ():
            size = len(factor.levels)
            if any(parents_of(factor.codes, size, x) is not None for x in ways.values()):
                spent -= size - 1
        return ((self.nobs - 1) / (self.nobs - spent)) ** self.ssc["K_adj"], self.nobs - spent

    def _clustered(self, ways: dict[str, Integers]) -> Uncertainty:
        df = min(int(codes.max()) for codes in ways.values())
        factor, left = self._correction(ways)
        factor *= 1 + self.ssc["G_adj"] / max(df, 1)
        self.nested = left - self._correction({})[1]
        found = self.by_clusters(f"Clustered ({' & '.join(ways)})", ways, factor)
        if found.negative:
            warn("The clustered covariance is not positive definite. As in fixest, it was mended.")
            values, vectors = np.linalg.eigh(found.products(found.root))
            root = vectors * np.sqrt(np.maximum(values, 1e-16))
            found = replace(found, root=root, stable_root=root, negative=0)
        return replace(found, df=df)

    def vcovHC_method(self, *arguments: Any, **options: Any) -> NoReturn:
        raise PolyformulaError('For a fit from feols(), ask for vcov(fit, "hetero").')

    @r_method
    def vcov_method(
        self, vcov: Covariance = None, cluster: ByRow = None, *, ssc: ByName = None
    ) -> pd.DataFrame:
        """Under the fit's own errors or others."""
        choice = None if isinstance(vcov, bool) else vcov  # the verb's `complete`
        return self.summary(choice, cluster, ssc=ssc).covariance()

    def log_likelihood(self) -> tuple[float, int]:
        value, df = super().log_likelihood()
        if self.frame.weights is not None:
            departs_from_r("The likelihood counts the weights, which fixest's leaves out.")
        return value, df - 1  # fixest's AIC leaves out the variance, and its logLik counts it

    def logLik_method(self, REML: None = None) -> LogLikelihood:
        result = LogLikelihood(self.log_likelihood()[0])
        result.df, result.bic_count = super().log_likelihood()[1], self.nobs
        return result

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        if self.z is not None:
            departs_from_r("These use the endogenous columns, and fixest's their first stage.")
        values.attrs["unnamed"] = (0,)
        return values

    def residuals_method(self, type: str | None = None) -> pd.Series:
        values = self.frame.by_row(self.residual_array(type))
        values.attrs["unnamed"] = (0,)
        return values

    def measures(self) -> dict[str, Any]:
        """With instruments, the R-squareds are those of the second stage, as in fixest."""
        weights, misfit = self.frame.weights, self.deviance
        if self.z is not None:
            roots = 1 if weights is None else np.sqrt(weights)
            misfit = float(np.square(self.target * roots - self.estimates @ self._weighted).sum())
        left, df_total = misfit / self.total, self.nobs - self.blueprint.terms.intercept
        found = {"r.squared": 1 - left, "adj.r.squared": 1 - left * df_total / self.df_residual}
        if self.groupings and self.names:
            found["within.r.squared"] = 1 - misfit / weighted_squares(self.target, weights)
        rmse = math.sqrt(self.deviance / self.nobs / (1 if weights is None else weights.mean()))
        value, df = self.log_likelihood()
        if not self.blueprint.terms.intercept:
            departs_from_r("With no intercept, fixest's unadjusted R2 has a factor n / (n - 1).")
        found |= {"AIC": 2 * (df - value), "BIC": df * math.log(self.nobs) - 2 * value}
        found |= {"logLik": value, "sigma": math.sqrt(self.dispersion)}
        return found | {"rmse": rmse, "nobs": self.nobs}

    def fixef(self) -> dict[str, pd.Series]:
        """For each absorbed factor, the effect of each level."""
        self.check_effects()
        pairs = zip(self.groupings.items(), self.effects)
        return {name: pd.Series(x, factor.levels, copy=True) for (name, (factor, _)), x in pairs}

    @r_method
    def confint(
        self,
        parm: Picked = None,
        level: Level = 0.95,
        vcov: Covariance = None,
        cluster: ByRow = None,
    ) -> pd.DataFrame:
        """Confidence intervals, under the fit's own errors or others."""
        return WithEffects.confint(self, parm, level, vcov=_chosen(vcov, cluster))

    @r_method
    def summary(
        self,
        vcov: Covariance = None,
        cluster: ByRow = None,
        *,
        se: str | None = None,
        ssc: ByName = None,
    ) -> Self:
        """As in fixest, the fit itself, under the errors that are asked for."""
        fit, choice = copy.copy(self), _chosen(vcov, cluster, se)
        if choice is not None or ssc is not None:
            fit._choice = self._choice if choice is None else choice
            fit.ssc = self.ssc if ssc is None else ssc
            if not (isinstance(fit.ssc, dict) and fit.ssc.keys() == _USUAL_CORRECTIONS.keys()):
                raise PolyformulaError("`ssc` must be made by ssc().")
            fit.uncertainty = fit.chosen_uncertainty(fit._choice)
        return fit

    def to_frame(self) -> pd.DataFrame:
        return self.coefficient_tests()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return summary_text(self)
