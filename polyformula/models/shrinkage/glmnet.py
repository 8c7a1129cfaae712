"""`glmnet`: the lasso, ridge regression and the mixtures between them."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import ByName, ByRow, Data, Positive, Steps, Values
from polyformula.models.families.family import as_family
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.shrinkage.descent import Path, Penalty, elastic_net
from polyformula.models.shrinkage.inputs import Predictors, specify_either
from polyformula.models.shrinkage.sparse import SparseMatrix
from polyformula.models.specification import Specification
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.numbers import format_numbers, model_digits, round_decimals, signif
from polyformula.values.coercion import as_factor, text_vector, without_unused
from polyformula.values.columns import Columns
from polyformula.values.kinds import Array, computed, object_index
from polyformula.values.labels import rows_from_one
from polyformula.values.to_python import matrix_frame, to_python

FamilyName = Literal["gaussian", "binomial", "poisson"]
_CLASSES = {"gaussian": "elnet", "binomial": "lognet", "poisson": "fishnet"}


@r_function("glmnet", package="glmnet", pairs=False)
def glmnet(
    x: str | Values,
    y: Values | Data = None,
    family: FamilyName | None = None,
    weights: ByRow = None,
    *,
    data: Data = None,
    alpha: float | None = None,
    nlambda: Steps | None = None,
    lambda_min_ratio: Positive | None = None,
    lambda_: Numbers | None = None,
    standardize: bool | None = None,
    intercept: bool | None = None,
    thresh: Positive | None = None,
    penalty_factor: Numbers | None = None,
    maxit: Steps | None = None,
    env: ByName = None,
) -> "ElasticNet":
    """Fit a lasso, a ridge regression or an elastic net, for a whole path of penalties.

    `coef` and `predict` take `s`, the penalties wanted. To choose one, see `cv_glmnet`.

    Parameters
    ----------
    x, y
        A matrix and the response, with nothing missing; or a formula and its data.
    alpha
        1 for the lasso (the default), 0 for ridge regression, or a mixture between them.
    nlambda, lambda_min_ratio, lambda_
        How many penalties (100), and the least as a share of the greatest; or your own.
    standardize, intercept
        Unless False, the columns get one scale before they are penalised, and an intercept.
    thresh, maxit
        When the search stops. At R's 1e-7, which is the default, correlated columns can be far
        from their optimum. 1e-14 or less converges.
    penalty_factor
        A multiple of the penalty for each column. 0 leaves it free.

    Examples
    --------
    >>> fit = glmnet("mpg ~ wt + hp + qsec", data=dataset("mtcars"))
    >>> coef(fit, s=2)["s=2"].round(3).tolist()
    [30.579, -2.626, -0.014, 0.0]
    """
    specification = specify_either(
        "glmnet", Caller(), x, y, env, family=family, weights=weights, data=data, alpha=alpha,
        nlambda=nlambda, lambda_min_ratio=lambda_min_ratio, lambda_=lambda_,
        standardize=standardize, intercept=intercept, thresh=thresh, penalty_factor=penalty_factor,
        maxit=maxit,
    )  # fmt: skip
    return ElasticNet.fit(specification)


class ElasticNet(Fitted):
    INSTEAD = " Use coef() or predict() with `s`, or cv_glmnet()."
    _COMPONENTS = name_list("a0 beta df dim lambda_ dev_ratio nulldev npasses call nobs")

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.predictors = Predictors(specification, frame)
        self.family = as_family(specification.settings.get("family", "gaussian"))
        if self.family.family == "binomial":
            value = computed(frame.values[0])
            classes = without_unused(as_factor(value))
            if len(classes.levels) != 2 or len(classes) != frame.count:
                raise PolyformulaError("A binomial response for glmnet() has exactly two values.")
            self.response, self.classnames = classes.codes.astype(float), list(classes.levels)
        else:
            self.response = self.family.distribution.read(frame, True).values
        self.row_weights = np.ones(frame.count) if frame.weights is None else frame.weights
        self.path = self.path_for(slice(None))

    def path_for(self, rows: Any, lambdas: Floats | None = None) -> Path:
        """The same fit to some of the rows, or at other penalties."""
        get = self.specification.settings.get
        x, y = self.predictors.matrix[rows], self.response[rows]
        width, lambdas = x.shape[1], get("lambda_") if lambdas is None else lambdas
        factors = get("penalty_factor", np.ones(width))
        counted = np.where(np.isinf(factors), 1, factors)
        if len(factors) != width or not (counted.min() >= 0 and counted.any()):
            raise PolyformulaError(f"`penalty_factor` needs {width} numbers from 0, not all 0.")
        if lambdas is not None and not (len(lambdas) and np.isfinite(lambdas**0.5).all()):
            raise PolyformulaError("`lambda` must be finite numbers from 0 up.")
        if not 0 <= get("alpha", 1) <= 1 or get("lambda_min_ratio", 0) >= 1:
            raise PolyformulaError("`alpha` is from 0 to 1, and `lambda_min_ratio` is below 1.")
        if self.family.family == "binomial" and min(y.sum(), len(y) - y.sum()) < 2:
            raise PolyformulaError("Each class of a binomial response needs at least two rows.")
        penalty = Penalty(
            get("alpha", 1.0),
            factors / counted.mean(),
            None if lambdas is None else np.sort(lambdas)[::-1],
            int(get("nlambda", 100)),
            get("lambda_min_ratio", 0.01 if len(y) < width else 1e-4),
            get("thresh", 1e-7),
            int(get("maxit", 100_000)),
        )
        options = get("standardize", True), get("intercept", self.terms.intercept)
        return elastic_net(x, y, self.row_weights[rows], self.family.family, penalty, *options)

    R_CLASS = property(lambda self: (_CLASSES[self.family.family], "glmnet"))
    lambda_ = property(lambda self: self.path.lambdas.copy())
    dev_ratio = property(lambda self: self.path.explained.copy())
    nulldev = property(lambda self: self.path.null_deviance)
    npasses = property(lambda self: self.path.sweeps)
    nobs = property(lambda self: self.frame.count)
    df = property(lambda self: np.count_nonzero(self.path.coefficients[:, 1:], axis=1))
    dim = property(lambda self: np.array([len(self.predictors.names), len(self.path.lambdas)]))
    a0 = property(lambda self: pd.Series(self.path.coefficients[:, 0], self.steps, copy=True))
    beta = property(lambda self: SparseMatrix(self.coef_method().table.iloc[1:]))
    steps = property(lambda self: [f"s{k}" for k in range(len(self.path.lambdas))])
    deviance = property(lambda self: (1 - self.path.explained) * self.nulldev)

    @property
    def df_residual(self) -> Any:
        raise PolyformulaError("A penalised fit has no residual degrees of freedom, nor tests.")

    def summary(self) -> Report:
        raise PolyformulaError(f"A penalised fit has no summary.{self.INSTEAD}")

    def penalties(self, s: Any) -> tuple[Floats | None, list[str]]:
        """The lambdas that `s` asks for, and their names."""
        if s is None:
            return None, self.steps
        if isinstance(s, str) or not (np.ravel(s).size and (np.ravel(s) >= 0).all()):
            raise PolyformulaError("`s` must be values of lambda, from 0 up.")
        values = np.ravel(s).astype(float)
        return values, [f"s={cell}" for cell in format_numbers(values)]

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        found = interpolated(self.path, self.penalties(None)[0])
        if len(found) > 1:
            raise PolyformulaError("The fit has many penalties. Give one `lambda`, or cv_glmnet().")
        return Estimates(found[0, 0] + self.predictors.of_table(table) @ found[0, 1:])

    @r_method
    def coef_method(object, s: Any = None, exact: bool = False, **data: Any) -> SparseMatrix:
        """The coefficients at the penalties `s`: interpolated along the path, unless `exact`."""
        return object.predict(None, s, "coefficients", exact, **data)

    @r_method
    def predict(  # type: ignore[override]
        object,
        newx: Values | Data = None,
        s: Any = None,
        type: Literal["link", "response", "coefficients", "nonzero", "class"] = "link",
        exact: bool = False,
        *,
        newdata: Data = None,
        x: Values | None = None,
        y: Values | None = None,
    ) -> Any:
        """A column for each penalty in `s`. Unlike R, `exact` does not need `x` and `y`."""
        (lambdas, names), path = object.penalties(s), object.path
        if x is not None and not np.array_equal(np.asarray(x), object.predictors.matrix):
            raise PolyformulaError("`x` is not the matrix that was fitted. Leave it out.")
        if exact and lambdas is not None and not np.isin(lambdas, path.lambdas).all():
            path = object.path_for(slice(None), np.union1d(lambdas, path.lambdas))
        found = interpolated(path, lambdas)
        if type == "coefficients":
            rows = object_index(["(Intercept)", *object.predictors.names])
            return SparseMatrix(matrix_frame(found.copy(), rows, object_index(names)))
        if type == "nonzero":
            return {name: np.flatnonzero(row[1:]) + 1 for name, row in zip(names, found)}
        if newx is None and newdata is None:
            raise PolyformulaError("predict() needs the rows to predict, as `newx`.")
        matrix, labels = object.predictors.of_new(newdata if newx is None else newx)
        eta = found[:, :1] + found[:, 1:] @ matrix.T
        values: Any = object.family.linkinv(eta.ravel()) if type == "response" else eta.ravel()
        if type == "class":
            if object.family.family != "binomial":
                raise PolyformulaError('type="class" is for a binomial response.')
            values = text_vector(np.where(np.isnan(values), -1, values > 0), object.classnames)
        return to_python(Array(values, eta.T.shape, (labels, object_index(names))))

    def to_frame(self) -> pd.DataFrame:
        columns = {"Df": self.df, "%Dev": 100 * self.path.explained, "Lambda": self.lambda_}
        return pd.DataFrame(columns, rows_from_one(len(self.path.lambdas)))

    def call_heading(self) -> str:
        return f"\nCall:  {' '.join(deparse_lines(self.specification.call))} \n\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.to_frame()
        table["%Dev"] = round_decimals(table["%Dev"], 2)
        table["Lambda"] = signif(table["Lambda"], model_digits(digits))
        return AnovaTable.of(self.call_heading(), table).render()


def interpolated(path: Path, lambdas: Floats | None) -> Floats:
    """Coefficients between those of the path, in straight lines, and level beyond its ends."""
    if lambdas is None:
        return path.coefficients
    # R measures along the path in shares of its length, whose rounding shows in the seventh digit.
    count, first, length = len(path.lambdas), path.lambdas[0], np.ptp(path.lambdas) or 1
    places = np.interp((first - lambdas) / length, (first - path.lambdas) / length, range(count))
    left = places.astype(int)
    share, right = (places - left)[:, None], np.minimum(left + 1, count - 1)
    return path.coefficients[left] * (1 - share) + path.coefficients[right] * share
