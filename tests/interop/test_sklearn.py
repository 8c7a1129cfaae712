import importlib
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from polyformula import *
from polyformula.interop.sklearn import FormulaRegressor

pytestmark = pytest.mark.filterwarnings("ignore::polyformula.PolyformulaWarning")

TREES = dataset("trees")
X, Y = TREES[["Girth", "Height"]], TREES["Volume"]
FOLDS = KFold(4, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    ("formula", "features", "y"),
    [
        ("~ .", X, Y),
        ("~ .", TREES, Y),
        ("~ .", TREES, Y.to_numpy()),
        ("y ~ .", TREES, Y),
        ("Volume ~ .", TREES, Y),
        ("Volume ~ .", TREES, None),
        ("Volume ~ Girth + Height", X, Y.tolist()),
        ("y ~ x0 + x1", X.to_numpy(), Y),
        ("~ .", X.set_axis([0, 1], axis=1), Y),
        ("~ y + Height", X.rename(columns={"Girth": "y"}), Y),
        ("Volume ~ .", pl.from_pandas(TREES), None),
        ("~ .", pl.from_pandas(TREES), Y),
    ],
)
def test_scores_are_those_of_linear_regression(formula, features, y):
    scores = cross_val_score(FormulaRegressor(formula), features, y, cv=FOLDS, error_score="raise")
    np.testing.assert_allclose(scores, cross_val_score(LinearRegression(), X, Y, cv=FOLDS))


@estimator_checks.parametrize_with_checks([FormulaRegressor()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_the_dot_takes_columns_as_scikit_learn_does():
    estimator_checks.check_dataframe_column_names_consistency("lm", FormulaRegressor())
    model = FormulaRegressor("Volume ~ .").fit(TREES)
    np.testing.assert_array_equal(model.predict(X.assign(other=1)), model.predict(TREES))


@pytest.mark.parametrize("features", [X, X.to_numpy(), pl.from_pandas(X), X.to_dict("list")])
def test_one_weight_stands_for_every_row(features):
    model = FormulaRegressor().fit(features, Y, sample_weight=2.5)
    assert model.model_.weights.tolist() == [2.5] * 31
    assert model.score(features, Y, 2) == pytest.approx(LinearRegression().fit(X, Y).score(X, Y))


def test_a_pipeline_passes_weights():
    weights = runif(31)
    pipeline = make_pipeline(StandardScaler(), FormulaRegressor("~ poly(x0, 2) + x1"))
    pipeline.fit(X, Y, formularegressor__sample_weight=weights)
    expected = lm("Volume ~ poly(Girth, 2) + Height", TREES, weights=weights)
    np.testing.assert_allclose(pipeline.predict(X), fitted(expected))


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (FormulaRegressor(), {"formula": ["~ x", "~ poly(x, 3)"]}),
        (FormulaRegressor("~ poly(x, degree)"), {"degree": list(np.array([1, 3]))}),
        (FormulaRegressor("~ poly(x, k)"), {"env": [{"k": 1}, {"k": 3}]}),
    ],
)
def test_a_grid_finds_the_cubic(model, grid):
    x = seq(-2, 2, length_out=40)
    search = GridSearchCV(model, grid, cv=FOLDS).fit(data_frame(x=x), x**3 + rnorm(40) / 10)
    assert search.best_index_ == 1


def test_clone_and_pickle():
    model = FormulaRegressor("Volume ~ poly(Girth, degree)", degree=2).fit(TREES)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


def test_columns_go_by_name_and_arrays_by_position():
    model = FormulaRegressor("~ Girth + Height").fit(X, Y)
    np.testing.assert_array_equal(model.predict(X.iloc[:, ::-1]), model.predict(X.to_numpy()))
    with pytest.raises(PolyformulaError, match="3 features"):
        model.predict(TREES.to_numpy())


def test_factors_and_missing_values():
    penguins = dataset("penguins")
    model = FormulaRegressor("body_mass ~ species + sex").fit(penguins)
    expected = predict(lm("body_mass ~ species + sex", penguins), penguins)
    np.testing.assert_allclose(model.predict(penguins), expected)


def test_a_transformed_response_is_scored_on_its_own_scale():
    model = FormulaRegressor("log(Volume) ~ .")
    expected = summary(lm("log(Volume) ~ .", TREES)).r_squared
    assert model.fit(TREES).score(TREES) == pytest.approx(expected)
    assert model.fit(TREES, np.log(Y)).score(TREES, np.log(Y)) == pytest.approx(expected)
    for features in (TREES, X):
        with pytest.raises(PolyformulaError, match="wrong scale"):
            model.fit(features, Y)


def test_mistakes_are_named():
    k = 2
    for model, y, message in [
        (FormulaRegressor("~ Girth"), None, "no response"),
        (FormulaRegressor("~ Girth", degree=2), Y, "no effect"),
        (FormulaRegressor("~ poly(Girth, k)"), Y, "'k'"),
        (FormulaRegressor("~ Grith"), Y, "Did you mean 'Girth'"),
        (FormulaRegressor("~ Girth"), Y[:5], "differ in length"),
    ]:
        with pytest.raises(PolyformulaError, match=message):
            model.fit(X, y)


def test_the_package_does_not_import_scikit_learn():
    code = "import sys; from polyformula import *; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "polyformula.interop.sklearn")
    with pytest.raises(ImportError, match=r'pip install "\.\[sklearn\]"'):
        importlib.import_module("polyformula.interop.sklearn")


def test_a_transformed_response_is_not_its_own_predictor():
    from sklearn.compose import TransformedTargetRegressor

    cars = dataset("mtcars")[["mpg", "wt", "hp"]]

    def fitted_on_logs(formula, X):
        model = TransformedTargetRegressor(
            FormulaRegressor(formula), func=np.log, inverse_func=np.exp
        )
        return model.fit(X, cars["mpg"]).regressor_.model_.coefficients.index.tolist()[1:]

    with pytest.raises(PolyformulaError, match='"mpg ~ ."'):
        fitted_on_logs("~ .", cars)
    assert (
        fitted_on_logs("mpg ~ .", cars) == fitted_on_logs("~ .", cars[["wt", "hp"]]) == ["wt", "hp"]
    )
    assert fitted_on_logs("~ . + mpg", cars) == ["mpg", "wt", "hp"]
