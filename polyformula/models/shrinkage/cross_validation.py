"""`cv.glmnet`: the penalty whose fits predict held-out rows best."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, match_choice
from polyformula.functions.random.sampling import sample
from polyformula.models.arguments import ByName, ByRow, Data, Values, number_array
from polyformula.models.shrinkage.descent import deviances
from polyformula.models.shrinkage.glmnet import ElasticNet, interpolated
from polyformula.models.shrinkage.inputs import specify_either
from polyformula.models.specification import Specification, arguments_of
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats
from polyformula.text.numbers import model_digits
from polyformula.text.progress import progress
from polyformula.values.to_python import matrix_frame

_OWN = ("type_measure", "nfolds", "foldid", "grouped")
_MEASURES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
}


@r_function("cv.glmnet", package="glmnet", pairs=False, effects=Effect.DRAWS)
def cv_glmnet(
    x: str | Values,
    y: Values | Data = None,
    weights: ByRow = None,
    *,
    data: Data = None,
    lambda_: Numbers | None = None,
    type_measure: Literal["default", "mse", "deviance", "class", "auc", "mae"] | None = None,
    nfolds: int | None = None,
    foldid: Values | None = None,
    grouped: bool | None = None,
    env: ByName = None,
    **options: Any,
) -> "ValidatedNet":
    """Choose `glmnet`'s penalty by cross-validation. After `set_seed`, the folds are R's.

    `.lambda_min` has the least error, and `.lambda_1se` is the largest penalty within one standard
    error of that. `coef`, `predict` and `plot_fit` use the latter unless given `s="lambda.min"`.

    Parameters
    ----------
    type_measure
        By default the deviance. "class" and "auc" are for a binomial response.
    nfolds, foldid
        The number of folds (10), or each row's fold, from 1.
    **options
        Those of `glmnet`.

    Examples
    --------
    >>> fit = cv_glmnet("mpg ~ .", data=dataset("mtcars"), foldid=[1, 2, 3, 4] * 8)
    >>> round(fit.lambda_min, 3)
    0.606
    """
    specification = specify_either(
        "cv.glmnet", Caller(), x, y, env, weights=weights, data=data, lambda_=lambda_,
        type_measure=type_measure, nfolds=nfolds, foldid=foldid, grouped=grouped,
        **{name: value for name, (value, _) in arguments_of("glmnet", options).items()},
    )  # fmt: skip
    if foldid is not None:
        specification.scope.check_labels(foldid, "foldid")
        specification.settings["foldid"] = number_array(foldid, "foldid").ravel()
    return ValidatedNet.fit(specification)


class ValidatedNet(ElasticNet):
    R_CLASS = ("cv.glmnet",)
    _COMPONENTS = name_list(
        "lambda_ cvm cvsd cvup cvlo nzero call name glmnet_fit lambda_min lambda_1se index"
    )

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        get = specification.settings.get
        folds, family = self._folds(), self.family.family
        self.measure = get("type_measure", "default")
        if self.measure == "auc" and frame.count < 10 * len(folds):
            raise PolyformulaError('type_measure="auc" needs at least 10 rows in each fold.')
        if self.measure == "default":
            self.measure = "mse" if family == "gaussian" else "deviance"
        if self.measure in ("class", "auc") and family != "binomial":
            raise PolyformulaError(f'type_measure="{self.measure}" is for a binomial response.')
        errors = [self._errors(rows) for rows in progress(folds, "Folds")]
        weights = [self.row_weights[rows] for rows in folds]
        if self.measure == "auc" or (get("grouped", True) and frame.count >= 3 * len(folds)):
            errors = [np.average(e, 0, w, keepdims=True) for e, w in zip(errors, weights)]
            weights = [w.sum(keepdims=True) for w in weights]
        error, weight = np.concatenate(errors), np.concatenate(weights)
        self.cvm = np.average(error, 0, weight)
        self.cvsd = np.sqrt(np.average((error - self.cvm) ** 2, 0, weight) / (len(weight) - 1))
        losses = -self.cvm if self.measure == "auc" else self.cvm
        best = int(np.isclose(losses, losses.min(), 1e-13, 0).argmax())  # the first of any ties
        self.places = [best, int(np.argmax(losses <= losses[best] + self.cvsd[best]))]
        self.lambda_min, self.lambda_1se = self.path.lambdas[self.places].tolist()

    def _folds(self) -> list[Any]:
        """A mask of each fold's rows."""
        get, count = self.specification.settings.get, self.frame.count
        if len(self.path.lambdas) < 2:
            raise PolyformulaError("cv_glmnet() needs more than one value of `lambda`.")
        if (labels := get("foldid")) is None:
            labels = (np.asarray(sample(count)) - 1) % min(max(get("nfolds", 10), 1), count)
        elif len(labels) == self.frame.source_count and self.frame.positions is not None:
            labels = labels[self.frame.positions]
        if len(labels) != count or np.isnan(labels).any() or len(np.unique(labels)) < 3:
            raise PolyformulaError(f"Each of the {count} rows needs a fold, of at least 3 folds.")
        return [labels == label for label in np.unique(labels)]

    def _errors(self, rows: Any) -> Floats:
        """Of each held-out row at each penalty."""
        found = interpolated(self.path_for(~rows), self.path.lambdas)
        eta = found[:, 0] + self.predictors.matrix[rows] @ found[:, 1:].T
        y, family = self.response[rows, None], self.family.family
        if self.measure == "deviance":
            return deviances(family, y, eta, 1e-5)
        if self.measure == "class":
            return 1.0 * ((eta > 0) != y)
        if self.measure == "auc":
            from scipy.stats import rankdata

            if self.frame.weights is not None or not np.ptp(y):
                raise PolyformulaError("The AUC needs both classes in each fold, and no weights.")
            ones, ranks = y.sum(), (rankdata(eta, axis=0) * y).sum(axis=0)
            return 0 * eta + (ranks - ones * (ones + 1) / 2) / ones / (len(y) - ones)
        misses = np.abs(y - self.family.linkinv(eta.ravel()).reshape(eta.shape))
        return (1 + (family == "binomial")) * misses ** (1 + (self.measure == "mse"))

    cvup = property(lambda self: self.cvm + self.cvsd)
    cvlo = property(lambda self: self.cvm - self.cvsd)
    nzero = property(lambda self: pd.Series(self.df, self.steps))

    @property
    def name(self) -> pd.Series:
        family = self.family.family.title()
        own = "Mean-squared Error" if family == "Gaussian" else f"{family} Deviance"
        return pd.Series({self.measure: _MEASURES.get(self.measure, own)})

    @property
    def index(self) -> pd.DataFrame:
        places = np.array([self.places]) + 1
        return matrix_frame(places, pd.Index(["min", "1se"]), pd.Index(["Lambda"]))

    @property
    def glmnet_fit(self) -> ElasticNet:
        fit = ElasticNet.__new__(ElasticNet)
        vars(fit).update(vars(self))
        fit.specification = self.specification.amended(arguments=dict.fromkeys(_OWN, (None, None)))
        fit.specification.function = "glmnet"
        return fit

    def penalties(self, s: object) -> tuple[Floats | None, list[str]]:
        if not isinstance(s, str | None):
            return super().penalties(s)
        names = "lambda.1se", "lambda.min"
        name = match_choice((s or names[0]).replace("_", "."), names, "s")
        return np.array([self.component(name)]), [name]

    def to_frame(self) -> pd.DataFrame:
        columns = {"Lambda": self.lambda_, "Index": np.arange(len(self.cvm)) + 1}
        return pd.DataFrame(columns | {"Measure": self.cvm, "SE": self.cvsd, "Nonzero": self.df})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        heading = f"{self.call_heading()}Measure: {self.name.iloc[0]} \n\n"
        columns = {**self.to_frame().iloc[self.places]}
        return AnovaTable(heading, ["min", "1se"], columns).render(model_digits(digits))
