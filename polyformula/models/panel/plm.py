"""`plm`: linear models for individuals that are each seen in several periods."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, NaAction, Picked
from polyformula.models.covariances import with_kind
from polyformula.models.panel.effects import WithEffects
from polyformula.models.panel.index import Panel, read_panel, within_panel
from polyformula.models.panel.random_effects import group_means, shrinkage, variances, whitened
from polyformula.models.panel.two_stage import on_rows, wald_words
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.robust import leverage_inflation
from polyformula.models.specification import Specification, read_call
from polyformula.models.tails import chisq_p
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.coefficients import coefficient_table
from polyformula.text.layout import named_vector
from polyformula.text.numbers import (
    format_number,
    format_numbers,
    model_digits,
    round_decimals,
    significant,
)
from polyformula.values.kinds import object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import with_attributes

WAYS = {"individual": [0], "time": [1], "twoways": [0, 1]}
_TITLES = {
    "within": "Within Model",
    "random": "Random Effect Model \n   (Swamy-Arora's transformation)",
    "between": "Between Model",
    "fd": "First-Difference Model",
}
_SPREAD = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]


@r_function("plm", package="plm", pairs=False)
def plm(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    effect: Literal["individual", "time", "twoways"] | None = None,
    model: Literal["within", "random", "between", "pooling", "fd"] | None = None,
    *,
    random_method: Literal["swar"] | None = None,
    index: Picked = None,
    env: ByName = None,
) -> "PanelModel":
    """Fit a linear model to a panel. See also `phtest`, `pFtest`, `fixef` and `vcovHC`.

    In the formula, `lag(x, k)`, `lead`, `diff`, `Between` and `Within` work within each individual,
    and the columns of the index are factors. Instruments follow a `|`, as in `ivreg`. Rows stay in
    the order of the data, where R sorts them by the index.

    Parameters
    ----------
    model
        Fixed effects ("within", the default), random effects by Swamy and Arora's method, the
        means of groups ("between"), no effects ("pooling") or first differences ("fd").
    index
        The columns that say who each row is and when; by default the first two. With one name,
        each individual's rows are periods in turn.

    Examples
    --------
    >>> chicks = dataset("ChickWeight").assign(age=lambda d: d["Time"])
    >>> coef(plm("weight ~ age", data=chicks, index=["Chick", "Time"])).round(3).tolist()
    [8.715]
    """
    specification = read_call(
        "plm", Caller(), formula, env, data=data, subset=subset, weights=weights,
        na_action=na_action, effect=effect, model=model, random_method=random_method, index=index,
    )  # fmt: skip
    return PanelModel.fit(specification)


class PanelModel(WithEffects):
    R_CLASS, HAS_NORMAL_INTERVALS = ("plm", "panelmodel"), True
    GLANCE = "r.squared adj.r.squared statistic p.value deviance df.residual nobs"
    _COMPONENTS = (*WithEffects._COMPONENTS, "vcov", "formula")

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        panel = read_panel(specification.scope.data, specification.settings.get("index"))
        terms = within_panel(specification.terms(Special.PARTS), specification.scope, panel)
        frame = specification.frame(terms)
        frame.terms = replace(terms, parts=terms.parts[:-1])
        rows = frame.positions
        return cls(specification, frame, panel if rows is None else panel.on(rows))

    def sigma_method(self) -> float:
        if self.kind == "within":
            departs_from_r("The degrees of freedom count the effects, which R's sigma() does not.")
        return self.dispersion**0.5

    def __init__(self, specification: Specification, frame: ModelFrame, panel: Panel):
        super().__init__(specification, frame)
        get, self.panel, self.index = specification.settings.get, panel, [panel.who, panel.when]
        self.kind, self.effect = get("model", "within"), get("effect", "individual")
        chosen, is_within = WAYS[self.effect], self.kind == "within"
        if frame.offset is not None or frame.weightless:
            raise PolyformulaError("plm() takes no offset, and no weights of zero.")
        if (self.kind == "fd" and chosen != [0]) or (self.kind == "between" and len(chosen) > 1):
            raise PolyformulaError(f'model="{self.kind}" does not take effect="{self.effect}".')
        if is_within:
            frame.terms = replace(frame.terms, intercept=True)
        self.read_parts()
        self.untransformed = self.x
        if is_within:
            places = range(len(frame.values) - 2, len(frame.values))
            self.groupings = {panel.names[k]: (self.index[k], [places[k]]) for k in chosen}
            self.x = self.x.copy()
            self.absorb(None)
        elif self.kind != "pooling":
            transform = self._transformation([self.index[k].codes for k in chosen])
            self.target, self.x = transform(self.target[None])[0], transform(self.x)
            self.z = None if self.z is None else transform(self.z)
            for each in (self.x, self.z) if self.kind == "fd" and self.terms.intercept else ():
                if each is not None:
                    each[0] = 1  # a trend
        self.response, self._varies = self.target, self.x.any(axis=1)
        self.solve()
        if not self.names:
            raise PolyformulaError("No regressor varies once the effects are taken out.")

    def _transformation(self, factors: list[Any]) -> Any:
        """For columns by rows. Where it has fewer rows, so has the frame from now on."""
        frame, codes = self.frame, factors[0]
        if (frame.weights is not None or self.z is not None) and self.kind == "random":
            raise PolyformulaError("Random effects take neither weights nor instruments here.")
        if self.kind == "random":
            self.variances = variances(self.target, self.x, factors)
            if len(factors) > 1 and not self.panel.balanced:
                departs_from_r("For unbalanced two-way random effects, R inflates the errors.")
            return lambda x: whitened(x, factors, self.variances[1:] / self.variances[0])
        if frame.weights is not None:
            raise PolyformulaError(f'model="{self.kind}" takes no weights.')
        before, order = np.full(frame.count, -1), np.lexsort((self.panel.when.codes, codes))
        before[order[1:]] = np.where(np.diff(codes[order]), -1, order[:-1])
        rows = (before < 0) == (self.kind == "between")
        if not rows.any():
            raise PolyformulaError("No individual has two rows, so there are no differences.")
        self.frame, own = on_rows(frame, rows), self.panel.on(rows)
        self.index = [own.who, own.when]
        if self.kind == "fd":
            return lambda x: x[:, rows] - x[:, before[rows]]
        levels = (self.panel.who, self.panel.when)[self.effect == "time"].levels
        self.frame.labels = object_index(levels).take(codes[rows])
        return lambda x: group_means(x, codes)[:, codes[rows]]

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        if self.kind == "fd" and self.terms.intercept and is_own:
            departs_from_r("R's fitted differences leave out the intercept.")
        return super().as_named_in_r(values, is_own)

    has_normal_tests = property(lambda self: self.kind == "random" or self.z is not None)

    def measures(self) -> dict[str, Any]:
        found, test = super().measures(), self.slopes_test()
        if test and self.has_normal_tests:
            found |= {"statistic": test.chisq, "p.value": chisq_p(test.chisq, test.count)}
        return found

    def tidy_columns(self) -> dict[str, Any]:
        table = self.summary().coefficients
        names = "estimate", "std.error", "statistic", "p.value"
        return {"term": self.names, **dict(zip(names, table.to_numpy().T))}

    def linearised(self, table: Any) -> tuple[Floats, Floats]:
        if table is None and self.kind in ("within", "random"):  # R predicts the response itself
            x = self.untransformed[self.columns].T
            found = zip(self.effects if self.groupings else (), self.groupings.values())
            return x @ self.estimates + sum(each[factor.codes] for each, (factor, _) in found), x
        if self.groupings:
            departs_from_r("New rows get their own effects, which R needs a pdata.frame for.")
        return super().linearised(table)

    def explained_share(self, has_intercept: bool) -> tuple[float, float]:
        """As in plm, the squared correlation of the transformed response and its fit."""
        y, fitted = (x - x.mean() for x in (self.target, self.fitted_array))
        share = float((y @ fitted) ** 2 / (y @ y) / (fitted @ fitted))
        return share, 1 - (1 - share) * (self.observations - 1) / self.df_residual

    @r_method
    def vcovHC_method(
        x,
        type: Literal["HC0", "sss", "HC1", "HC2", "HC3", "HC4"] | None = None,
        *,
        method: Literal["arellano", "white1"] = "arellano",
        cluster: Literal["group", "time"] = "group",
    ) -> pd.DataFrame:
        """As in plm, clustered by individual, unless `method` is "white1"."""
        if x.kind == "between" or x.frame.weights is not None:
            raise PolyformulaError("As in R, a between or weighted fit has no vcovHC. Use feols().")
        codes, count = x.index[cluster == "time"].codes, x.observations
        codes = codes if method == "arellano" else np.arange(count)
        residuals, groups = x.working_residuals, int(codes.max()) + 1
        if type in ("HC2", "HC3", "HC4"):
            residuals = residuals * leverage_inflation(x.leverages, x.rank / count, type) ** 0.5
        sizes = {"HC1": count, "sss": (count - 1) * groups / max(groups - 1, 1)}
        factor = sizes[type] / (count - x.rank) if type in sizes else 1
        way = x.panel.names[cluster == "time"]
        name = f"Clustered by {way}" if method == "arellano" else "White"
        found = x.by_clusters(name, {way: codes}, factor, (x.score_basis(), residuals))
        matrix = x.kept_matrix(found.products(found.root))
        matrix = with_kind(matrix, name + f" ({type})" * bool(type))
        matrix.attrs["cluster"] = cluster
        return with_attributes(matrix, {"cluster": cluster})

    @r_method
    def fixef(
        self,
        effect: Literal["individual", "time"] | None = None,
        type: Literal["level", "dmean"] = "level",
    ) -> "PanelEffects":
        """The effects of a within fit: as they are, or less their mean over the rows."""
        self.check_effects()
        chosen = WAYS[self.effect]
        if effect and WAYS[effect][0] not in chosen:
            raise PolyformulaError(f'The model has no "{effect}" effects.')
        is_uneven = self.frame.weights is not None or (effect == "time" and not self.panel.balanced)
        if len(chosen) > 1 and is_uneven:
            departs_from_r("With weights or gaps, R's two-way effects can be wrong or mislabelled.")
        k = chosen.index(WAYS[effect][0]) if effect else 0
        values = self.effects[k] + (self.effects[1 - k][0] if len(chosen) > 1 else 0)
        factor = self.index[chosen[k]]
        values = values - (type == "dmean") * values[factor.codes].mean()
        return PanelEffects(pd.Series(values, factor.levels))

    @r_method
    def summary(self, vcov: Covariance = None) -> "PanelSummary":
        """As in R, random effects and instruments have normal tests."""
        given = vcov(self) if callable(vcov) else vcov
        fit, cluster = self.with_errors(given), getattr(given, "attrs", {}).get("cluster")
        if self.has_normal_tests:
            fit = fit.under(replace(fit.uncertainty, df=np.inf))
        named = getattr(vcov, "__name__", None) or Caller().variable_name(vcov, 1, "vcov")
        named = named or fit.uncertainty.name
        df = len(self.index[cluster == "time"].levels) - 1 if cluster else self.df_residual
        return PanelSummary(fit, "" if vcov is None else named, df)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        formula = "\n".join(deparse_lines(self.terms.formula))
        cells = format_numbers(self.estimates, model_digits(digits, 2))
        return f"\nModel Formula: {formula}\n\nCoefficients:\n{named_vector(self.names, cells)}\n"


@dataclass(repr=False, eq=False)
class PanelEffects(Report):
    """`.to_frame()` gives the numbers."""

    values: pd.Series

    def as_value(self) -> pd.Series:
        return self.values.copy()

    def to_frame(self) -> pd.DataFrame:
        return self.values.to_frame("Estimate")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.values, model_digits(digits, 2))


class PanelSummary(ModelSummary):
    R_CLASS = ("summary.plm", "plm", "panelmodel")
    _COMPONENTS = name_list("coefficients residuals call r_squared df")

    fit: PanelModel

    def __init__(self, fit: PanelModel, errors: str, df: int):
        super().__init__(fit)
        self._errors, self._df = errors, df
        self.r_squared = pd.Series(fit.explained_share(fit.terms.intercept), ["rsq", "adjrsq"])

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.fit.coefficient_tests().rename(columns=lambda x: x.replace(" value", "-value"))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits, table = self.fit, model_digits(digits, 2), self.coefficients
        ways = "Twoways effects" if fit.effect == "twoways" else f"Oneway ({fit.effect}) effect"
        text = "Pooling Model\n" if fit.kind == "pooling" else f"{ways} {_TITLES[fit.kind]}\n"
        if fit.z is not None:
            note = "   (Balestra-Varadharajan-Krishnakumar's transformation)\n"
            text += "Instrumental variable estimation\n" + note * (fit.kind != "within")
        if self._errors:
            text += f"\nNote: Coefficient variance-covariance matrix supplied: {self._errors}\n"
        text += f"\nCall:\n{wrapped(fit.specification.call)}\n\n{fit.panel.render()}"
        if fit.kind in ("fd", "between"):
            text += f"Observations used in estimation: {fit.frame.count}\n"
        text += f"\nEffects:\n{self._variances()}" if fit.kind == "random" else ""
        spread = _spread(fit.weighted_residuals)
        if abs(spread["Mean"]) < 1e-10 * max(1, np.ptp(spread.to_numpy())):
            del spread["Mean"]
        cells = format_numbers(spread, 3 if "Mean" in spread else digits)
        text += f"\nResiduals:\n{named_vector(spread.index, cells)}"
        lost = int(fit._varies.sum()) - fit.rank
        text += "\nCoefficients:" + f" ({lost} dropped because of singularities)" * bool(lost)
        text += "\n" + coefficient_table(table.index, table, table, digits, signif_stars)
        sums = np.square(fit.target - fit.target.mean()).sum(), fit.deviance, *self.r_squared
        text += (
            "\nTotal Sum of Squares:    {}\nResidual Sum of Squares: {}\nR-Squared:      {}\n"
            "Adj. R-Squared: {}\n".format(*(significant(x, digits) for x in sums))
        )
        if not (test := fit.slopes_test()):
            return text
        df = np.inf if fit.has_normal_tests else self._df
        value, sizes, p = wald_words(test, df, digits)
        name = "Chisq" if fit.has_normal_tests else "F-statistic"
        return f"{text}{name}: {significant(value, 6)} on {sizes} DF, p-value: {p}\n"

    def _variances(self) -> str:
        fit, values = self.fit, self.fit.variances
        names = ["individual", "time"] if fit.effect == "twoways" else [fit.effect]
        numbers = np.transpose([values, np.sqrt(values), round_decimals(values / values.sum(), 3)])
        rows, headers = ["idiosyncratic", *names], ["var", "std.dev", "share"]
        text = coefficient_table(rows, headers, numbers, 4, has_p=False)
        codes = [fit.index[name == "time"].codes for name in names]
        sizes = [np.bincount(x)[x] * ratio for x, ratio in zip(codes, values[1:] / values[0])]
        thetas = {name: shrinkage(1, x) for name, x in zip(("id", "time"), sizes)}
        if len(sizes) > 1:
            thetas["total"] = sum(thetas.values()) - shrinkage(1, np.add(*sizes))
        if fit.panel.balanced:
            labels = [f" ({name})" * (len(sizes) > 1) for name in thetas]
            cells = (format_number(x[0], 4) + label for x, label in zip(thetas.values(), labels))
            return f"{text}theta: {' '.join(cells)}\n"
        table = pd.DataFrame({name: _spread(x) for name, x in thetas.items()}).T
        return f"{text}theta:\n{printed(table) if len(sizes) > 1 else printed(table.iloc[0], 4)}"


def _spread(values: Any) -> pd.Series:
    return pd.Series(np.insert(quantiles(values, np.linspace(0, 1, 5)), 3, values.mean()), _SPREAD)
