"""fixest's `feols`: least squares with absorbed effects, instruments and clustered errors."""

import math
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.factors.crossing import row_codes
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, Level, Picked
from polyformula.models.beside import cluster_keys
from polyformula.models.panel.absorbing import without_singletons
from polyformula.models.panel.effects import WithEffects, crossed_factor
from polyformula.models.panel.feols_formula import clusters_in, effects_in, in_parts
from polyformula.models.panel.feols_print import summary_text
from polyformula.models.panel.two_stage import on_rows
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.robust import cluster_meat
from polyformula.models.specification import Specification, read_call
from polyformula.reports.source import Source
from polyformula.solver.rows import Floats, Integers, weighted_squares
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.values.columns import Columns

_HETERO = ("hetero", "hc1", "white")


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
    env: ByName = None,
) -> "AbsorbedModel":
    """Fit `y ~ x | effects | endogenous ~ instruments`, where the last two parts are optional.

    `a^b` among the effects has a level for each pair, and `x^2` among the regressors is a square.
    As in fixest, rows that are alone in a level are left out, and so is a regressor that the others
    or the effects explain. Varying slopes, `i()` and several responses are not supported.

    Parameters
    ----------
    vcov, cluster, se
        "iid" (the default), "hetero", "cluster" or "twoway" (by the first effects), a formula of
        clusters such as "~ firm + year", or a matrix. The corrections for small samples are those
        of fixest. The verbs take the same choices.

    Examples
    --------
    >>> fit = feols("weight ~ Time | Chick", data=dataset("ChickWeight"), vcov="cluster")
    >>> tidy(fit)[["estimate", "std.error"]].round(3).to_numpy().tolist()
    [[8.715, 0.528]]
    """
    given = {"data": data, "vcov": vcov, "weights": weights, "offset": offset, "subset": subset}
    given = {
        k: x.lstrip("~ ") if isinstance(x, str) and k != "vcov" else x for k, x in given.items()
    }
    specification = read_call("feols", Caller(), "~ 1", env, **given, cluster=cluster, se=se)
    if not isinstance(fml, str):
        raise PolyformulaError('A formula is a string, such as "y ~ x | firm".')
    specification.spelling["formula"] = written = parse(fml)
    specification.formula = in_parts(written)
    return AbsorbedModel.fit(specification)


class _Vectors(NamedTuple):
    clusters: Any


def _chosen(*choices: Any) -> Any:
    """`vcov`, `cluster` or `se` as one choice."""
    vcov, cluster, se = choices
    if sum(each is not None for each in choices) > 1 and se != "cluster":
        raise PolyformulaError("Give only one of `vcov`, `cluster` and `se`.")
    if cluster is None:
        return se if vcov is None else vcov
    if isinstance(cluster, str) or (
        np.ndim(cluster) == 1 and 0 < len(cluster) < 5 and np.asarray(cluster).dtype.kind in "UO"
    ):
        return "~" + " + ".join(map(str, np.ravel(cluster))).lstrip("~")
    return _Vectors(cluster)


class AbsorbedModel(WithEffects, Likelihood):
    R_CLASS = ("fixest",)
    GLANCE = "r.squared adj.r.squared within.r.squared pseudo.r.squared sigma nobs AIC BIC logLik"
    _COMPONENTS = (*WithEffects._COMPONENTS, "nobs", "coeftable", "se")

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        terms, settings = specification.terms(Special.PARTS), specification.settings
        choice = _chosen(*map(settings.get, ("vcov", "cluster", "se")))
        joined = terms
        if isinstance(choice, str) and "~" in choice:  # a row without a cluster is left out
            joined = terms.with_parts(*clusters_in(choice).values())
        frame = specification.frame(joined)
        frame.terms = replace(joined, parts=joined.parts[: len(terms.parts)])
        fit = cls(specification, frame)
        fit.uncertainty = fit.chosen_uncertainty("iid" if choice is None else choice)
        return fit

    def __init__(self, specification: Specification, frame: ModelFrame):
        wanted = effects_in(frame.terms)
        factors = [crossed_factor([frame.values[k] for k in term]) for term in wanted.values()]
        is_kept = np.ones(frame.count, bool) if frame.weights is None else frame.weights > 0
        if not (is_kept := without_singletons([x.codes for x in factors], is_kept)).all():
            if not is_kept.any():
                raise PolyformulaError("Every row is alone in a level of the effects.")
            frame = on_rows(frame, is_kept)
            factors = [crossed_factor([frame.values[k] for k in term]) for term in wanted.values()]
        super().__init__(specification, frame)
        self.groupings = dict(zip(wanted, zip(factors, wanted.values())))
        self._read(bool(wanted))
        centred = self.target - np.average(self.target, weights=frame.weights)
        self.total = weighted_squares(centred, frame.weights)
        if wanted:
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

    def _read(self, has_effects: bool) -> None:
        terms = replace(self.terms, intercept=self.terms.intercept or has_effects)
        self.blueprint, x = self.part(terms)
        first, names, self.endogenous = int(has_effects), self.blueprint.names, None
        if len(terms.parts) == 3:
            self.endogenous, own = self.part(replace(terms.parts[1], intercept=True))
            z = self.part(replace(terms.parts[2], intercept=True))[1]
            self.z, at = np.vstack([z[1:], x[first:]]), int(terms.intercept)
            x, added = np.vstack([x[:at], own[1:], x[at:]]), self.endogenous.names[1:]
            names = [*names[:at], *(f"fit_{name}" for name in added), *names[at:]]
        self.x, self.names, self.columns = x[first:], names[first:], np.arange(first, len(x))

    def new_columns(self, table: Columns) -> tuple[Any, Floats]:
        rows, x = super().new_columns(table)
        if self.endogenous is None:
            return rows, x
        at = int(self.blueprint.terms.intercept)
        own = self.endogenous.new_rows(table).design.matrix()
        return rows, np.hstack([x[:, :at], own[:, 1:], x[:, at:]])

    formula = property(lambda self: Source.of(self.specification.spelling["formula"]))
    nobs = property(lambda self: self.observations)
    coeftable = property(lambda self: self.coefficient_tests())
    se = property(lambda self: self.coefficient_tests()["Std. Error"])

    def chosen_uncertainty(self, choice: Any) -> Uncertainty:
        word = choice.lower() if isinstance(choice, str) else ""
        if word in ("iid", "standard", "classical") or not self.names:
            return Uncertainty(self.root, self.root, self.dispersion, self.df_residual, name="IID")
        if word in _HETERO:
            return replace(self.white("HC1"), name="Heteroskedasticity-robust")
        if word.startswith("hc") and self.groupings:
            raise PolyformulaError('With absorbed effects, use "hetero" or clusters.')
        if word in ("cluster", "twoway"):
            names = list(self.groupings)[: (count := 1 + (word == "twoway"))]
            if len(names) < count:
                raise PolyformulaError(f'"{word}" needs {count} effects. Write vcov="~ firm".')
            return self._clustered({name: self.groupings[name][0].codes for name in names})
        if "~" in word:
            ways = clusters_in(choice).items()
            return self._clustered({k: self._codes(f"~ {deparse(x)}") for k, x in ways})
        if isinstance(choice, _Vectors):
            is_several = isinstance(choice.clusters, pd.DataFrame | dict)
            ways = (choice.clusters if is_several else {"cluster": choice.clusters}).items()
            return self._clustered({str(k): self._codes(x) for k, x in ways})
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

    def _clustered(self, ways: dict[str, Any]) -> Uncertainty:
        """An effect that is nested in the clusters costs no degrees of freedom."""
        if not ways:
            raise PolyformulaError("`cluster` names no variable.")
        count, fewest = self.observations, min(int(codes.max()) + 1 for codes in ways.values())
        spent = self.rank + self.absorbed
        for factor, _ in self.groupings.values():
            owners = np.zeros(len(factor.levels), np.intp)
            for codes in ways.values():
                owners[factor.codes] = codes
                if (owners[factor.codes] == codes).all():
                    spent -= len(owners) - 1
                    break
        keys = list(ways.values())
        meat = cluster_meat(self.score_basis(), self.score_residuals, keys, "HC0", False)
        meat *= fewest / (fewest - 1) * (count - 1) / (count - spent)
        found = self.uncertainty_from_meat(meat, f"Clustered ({' & '.join(ways)})")
        self.clusters[found.name] = {name: int(codes.max()) + 1 for name, codes in ways.items()}
        if found.negative:
            warn("The clustered covariance is not positive definite. As in fixest, it was mended.")
            values, vectors = np.linalg.eigh(found.products(found.root))
            root = vectors * np.sqrt(np.maximum(values, 1e-16))
            found = replace(found, root=root, stable_root=root, negative=0)
        return replace(found, df=fewest - 1)

    def vcovHC_method(self, *arguments: Any, **options: Any) -> NoReturn:
        raise PolyformulaError('For a fit from feols(), ask for vcov(fit, "hetero").')

    @r_method
    def vcov_method(self, vcov: Covariance = None, cluster: ByRow = None) -> pd.DataFrame:
        """Under the fit's own errors or others."""
        return self.summary(vcov, cluster).covariance()

    def log_likelihood(self) -> tuple[float, int]:
        value, df = super().log_likelihood()
        return value, df - 1

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        values.attrs["unnamed"] = (0,)
        return values

    def residuals_method(self, type: str | None = None) -> pd.Series:
        return self.as_named_in_r(self.frame.by_row(self.residual_array(type)), True)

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
        return WithEffects.confint(self, parm, level, vcov=_chosen(vcov, cluster, None))

    @r_method
    def summary(
        self, vcov: Covariance = None, cluster: ByRow = None, *, se: str | None = None
    ) -> Self:
        """As in fixest, the fit itself, under the errors that are asked for."""
        return self.with_errors(_chosen(vcov, cluster, se))

    def to_frame(self) -> pd.DataFrame:
        return self.coefficient_tests()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return summary_text(self)
