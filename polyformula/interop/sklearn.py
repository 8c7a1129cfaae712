"""A scikit-learn regressor that takes an R formula. It needs the `sklearn` extra."""

from itertools import filterfalse
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from polyformula.design.evaluation.scope import Scope
from polyformula.design.terms.terms import has_dot, sides
from polyformula.errors import PolyformulaError
from polyformula.interop.augment import new_response
from polyformula.models.arguments import ByName
from polyformula.models.linear.fit import LinearModel
from polyformula.models.specification import Specification, parse_formula
from polyformula.models.typical import predictor_columns
from polyformula.syntax.tree import Call, Name, Node, variable_names
from polyformula.values.columns import Columns, PandasColumns, as_columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Floats, Logical, Value, numbers

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(
        "FormulaRegressor needs scikit-learn. In polyformula's folder, run: "
        'pip install ".[sklearn]"'
    ) from error


class FormulaRegressor(RegressorMixin, BaseEstimator):
    """`lm` as a scikit-learn regressor.

    Give the response as `y`, or leave `y` out and name a column on the formula's left side. As in
    `lm`, rows with missing values are left out of the fit and predicted as NaN. After `fit`,
    `model_` is the `lm` fit.

    Parameters
    ----------
    formula
        It names a frame's columns; an array's are x0, x1 and so on. The dot omits the response.
    degree
        The value of that name in the formula, for a grid to vary.
    env
        Any other variables. They never come from the caller.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> cars = dataset("cars")
    >>> model = FormulaRegressor("dist ~ poly(speed, degree)")
    >>> rows = list(range(50))
    >>> search = GridSearchCV(model, {"degree": [1, 2, 3]}, cv=[(rows[::2], rows[1::2])])
    >>> search.fit(cars[["speed"]], cars["dist"]).best_params_
    {'degree': 2}
    """

    def __init__(self, formula: str = "~ .", *, degree: int | None = None, env: ByName = None):
        self.formula = formula
        self.degree = degree
        self.env = env

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = False
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit by least squares. `y` and `sample_weight` pair with the rows of `X` by position."""
        formula = parse_formula(self.formula)
        table = _named_table(X)
        self.__dict__.pop("feature_names_in_", None)
        if table is not None:
            self.feature_names_in_ = np.array(table.names, dtype=object)
        table = table or _numbered_table(X)
        self.n_features_in_ = len(table.names)
        weights = np.asarray(sample_weight)
        if sample_weight is not None and not weights.ndim:
            weights = weights.repeat(table.rows or len(table.frame()))
        variables = self._variables(formula, table)
        response = None if y is None else value_of(column_or_1d(y, warn=True), "y")
        is_transformed = isinstance(sides(formula)[0], Call)
        if response is not None and not is_transformed:
            formula, table = self._with_response(formula, table, response)
        elif not set(variable_names(sides(formula)[0] or Name(""))) & set(table.names):
            raise PolyformulaError(_TRANSFORMED if y is not None else _NO_RESPONSE)

        spelling: dict[str, Node] = {"formula": formula, "data": Name("X")}
        settings = {}
        if sample_weight is not None:
            settings["weights"] = value_of(weights, "sample_weight")
            spelling["weights"] = Name("sample_weight")
        scope = Scope(table, variables)
        model = LinearModel.fit(Specification("lm", formula, scope, settings, spelling))
        if response is not None and is_transformed:
            _check_scale(model, table, numbers(response))
        self.model_ = model
        return self

    def predict(self, X: Any) -> Floats:
        """Predictions of the formula's left side."""
        table = self._new_rows(X)
        return self.model_.predict(table).to_numpy(copy=True)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The R-squared of the predictions; against the response in `X` if `y` is left out."""
        table = self._new_rows(X)
        if y is None:
            y = new_response(self.model_, table)
            if y is None:
                raise PolyformulaError("score() needs `y`, or the response among the columns of X.")
        return float(super().score(X, y, None if np.isscalar(sample_weight) else sample_weight))

    def _variables(self, formula: Call, table: Columns) -> dict[str, Any]:
        variables = dict(self.env or {})
        if self.degree is None:
            return variables
        if "degree" not in variable_names(formula) or "degree" in table.names:
            raise PolyformulaError(
                '`degree` would have no effect. Name it in the formula, as in "y ~ poly(x, '
                'degree)", and give no column that name.'
            )
        return variables | {"degree": self.degree}

    def _with_response(self, formula: Call, table: Columns, y: Value) -> tuple[Call, Columns]:
        """The formula and the columns that it reads, with `y` as its left side."""
        left, right = sides(formula)
        named = variable_names(right)
        wanted = [name for name in table.names if name in named or has_dot(formula)]
        table.expect(wanted)
        # The other columns keep only their names, for a message to suggest.
        columns: dict[str, Any] = dict.fromkeys(table.names)
        columns |= {name: table.column(name) for name in wanted}
        if hasattr(self, "feature_names_in_"):
            columns = {
                name: column
                for name, column in columns.items()
                if name in named or not _is_copy(column, y)
            }
            others = [name for name in wanted if name in columns and name not in named]
            if left is None and len(table.names) > 1:
                _refuse_disguised({name: columns[name] for name in others}, y)
        response = left.name if isinstance(left, Name) else "y"
        while left is None and response in (*columns, *named):
            response += "."
        columns[response] = y
        return Call("~", (left or Name(response), right)), Columns(columns, table.labels)

    def _new_rows(self, X: Any) -> Columns:
        check_is_fitted(self, "model_")
        names: Any = getattr(self, "feature_names_in_", None)
        table = None if names is None else _named_table(X)
        if table is None:
            table = _numbered_table(X)
            if len(table.names) != self.n_features_in_:
                raise PolyformulaError(
                    f"X has {len(table.names)} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            if names is not None:
                return Columns({new: table.column(old) for new, old in zip(names, table.names)})
        elif has_dot(parse_formula(self.formula)):
            read = predictor_columns(self.model_)
            if [x for x in table.names if x in read] != [x for x in names if x in read]:
                validate_data(self, X, reset=False, skip_check_array=True)  # scikit-learn's error
        return table


class CellError(PolyformulaError, TypeError):
    """scikit-learn expects a TypeError for a cell that is neither text nor a number."""


_NO_RESPONSE = "There is no response. Give `y`, or name a column of X on the formula's left side."
_TRANSFORMED = (
    "The formula's left side is not `y` as given, so predictions would be scored on the wrong "
    "scale. Transform `y` itself, or use scikit-learn's TransformedTargetRegressor."
)


def _named_table(X: object) -> Columns | None:
    if isinstance(X, pd.DataFrame) and not any(isinstance(name, str) for name in X.columns):
        return None
    return None if issparse(X) else as_columns(X)  # one sparse format is a dict


def _numbered_table(X: Any) -> Columns:
    if not isinstance(X, pd.DataFrame):
        cells = check_array(X, dtype=None, ensure_all_finite=False)
        for odd in filterfalse(pd.api.types.is_scalar, cells.flat if cells.dtype == object else ()):
            raise CellError(
                f"A cell of the X argument must be a string or a number, not {type(odd).__name__}."
            )
        X = pd.DataFrame(cells)
    frame = X.set_axis([f"x{place}" for place in range(X.shape[1])], axis=1)
    return PandasColumns(frame)


def _is_copy(column: Value, y: Value) -> bool:
    if not (isinstance(column, np.ndarray | Logical) and isinstance(y, np.ndarray | Logical)):
        return False
    return np.array_equal(numbers(column), numbers(y), equal_nan=True)


def _refuse_disguised(columns: dict[str, Value], y: Value) -> None:
    """TransformedTargetRegressor hands on a `y` that no longer equals its own column."""
    for name, column in columns.items():
        if isinstance(column, np.ndarray) and isinstance(y, np.ndarray) and len(column) == len(y):
            known = ~np.isnan(column + y)
            steps = np.sign(np.diff(y[known][np.argsort(column[known])]))
            rises = np.count_nonzero(np.diff(np.sort(column[known])))
            if 0.9 * rises < abs(steps.sum()) == np.count_nonzero(steps) <= rises:
                raise PolyformulaError(
                    f"`y` rises or falls exactly with the column '{name}', which may be the "
                    f'response itself. If so, write "{name} ~ .". If it is a predictor, write '
                    f'"~ . + {name}".'
                )


def _check_scale(model: LinearModel, table: Columns, y: Floats) -> None:
    own = new_response(model, table)
    if own is None or own.shape != y.shape or not np.allclose(own, y, 1e-9, 0, equal_nan=True):
        raise PolyformulaError(_TRANSFORMED)
