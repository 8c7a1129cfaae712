"""What goes back to a fit's data refuses a change that it was not told of, with sound advice."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import *

GOING_BACK = {
    "update": lambda fit, **given: deviance(update(fit, ". ~ . + hp", **given)),
    "add1": lambda fit, **given: add1(fit, "~ . + hp", **given)["RSS"].iloc[1],
    "step": lambda fit, **given: deviance(step(fit, "~ . + hp", trace=0, **given)),
    "aov": lambda fit, **given: deviance(aov(fit, **given)),
    "model_frame": lambda fit, **given: model_frame(fit, subset="hp > 99", **given)["wt"].sum(),
    "vcovCL": lambda fit, **given: vcovCL(fit, "~ cyl", **given).iloc[0, 0],
    "NeweyWest": lambda fit, **given: NeweyWest(fit, order_by="~ hp", **given).iloc[0, 0],
    "bptest": lambda fit, **given: bptest(fit, "~ hp", **given).p_value,
    "ncvTest": lambda fit, **given: ncvTest(fit, "~ hp", **given).p,
}
CHANGES = {
    "fewer rows": lambda d: d[d["wt"] < 5],
    "sorted": lambda d: d.sort_values("qsec"),
    "sorted and relabelled": lambda d: d.sort_values("qsec").set_axis(d.index),
    "a used column": lambda d: d.assign(wt=np.log(d["wt"])),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("verb", GOING_BACK)
def test_each_reading_that_is_offered_works(verb, change):
    d, call = dataset("mtcars"), GOING_BACK[verb]
    fit = lm("mpg ~ wt", d)
    before = call(fit)
    d = CHANGES[change](d)
    with pytest.raises(PolyformulaError, match="data=fit.data") as refusal:
        call(fit)
    assert call(fit, data=fit.data) == pytest.approx(before)
    if "data=d." in str(refusal.value):
        assert np.isfinite(call(fit, data=d))
    else:
        with pytest.raises(PolyformulaError, match="rows"):
            call(fit, data=d)


def test_rows_taken_from_a_frame_follow_that_frame():
    d = dataset("mtcars")
    fit = lm("mpg ~ wt", d[d["am"] == 1])
    d["hp"], d["z"] = np.log(d["hp"]), d["qsec"]
    expected = lm("mpg ~ wt + hp + z", d[d["am"] == 1])
    assert_allclose(coef(update(fit, ". ~ . + hp + z")), coef(expected))
    d["wt"] = 2 * d["wt"]
    with pytest.raises(PolyformulaError, match="column 'wt'"):
        update(fit, ". ~ . + hp")


def test_a_new_column_does_not_join_a_dot_unasked():
    d = dataset("trees")
    fit = lm("Volume ~ .", d)
    d["miss"] = residuals(fit)
    with pytest.raises(PolyformulaError, match="'miss' is new"):
        update(fit, subset="Girth > 9")
    assert formula(step(fit, "~ . + I(Girth^2)", trace=0, steps=0)) == "Volume ~ Girth + Height"


def test_a_vector_of_weights_is_watched_and_keeps_to_its_rows():
    d = dataset("mtcars").reset_index(drop=True)
    w = d["hp"] * 1.0
    fit = lm("mpg ~ wt", d, weights=w)
    with pytest.raises(PolyformulaError, match="order of its own rows"):
        update(fit, data=d.sort_values("qsec", ignore_index=True))
    w = 1 / w
    with pytest.raises(PolyformulaError, match="weights=w"):
        update(fit)
    assert deviance(update(fit, env={})) == deviance(fit)


def test_the_env_that_is_offered_is_complete():
    x, y, z = np.arange(9.0), np.sin(np.arange(9.0)), np.cos(np.arange(9.0))
    fit, old = lm("y ~ x"), deviance(lm("y ~ x + z"))
    x, y = x**2, y**2
    with pytest.raises(PolyformulaError) as refusal:
        update(fit, ". ~ . + z")
    present, own = (
        eval(env, None, {"x": x, "y": y, "z": z}) for env in re.findall("{.*?}", str(refusal.value))
    )
    assert deviance(update(fit, ". ~ . + z", env=present)) == deviance(lm("y ~ x + z"))
    assert deviance(update(fit, ". ~ . + z", env=own)) == old


def test_data_given_to_update_is_watched_where_it_was_given():
    def made():
        return lm("mpg ~ wt", dataset("mtcars"))

    e = dataset("mtcars")
    fit = update(made(), data=e)
    e = e.head(9)
    with pytest.raises(PolyformulaError, match="data=e"):
        update(fit, ". ~ . + hp")


def test_data_beside_a_fit_must_be_its_rows():
    d = dataset("cars")
    fit, shuffled = glm("dist ~ speed", data=d), d.iloc[::-1].set_axis(d.index)
    for call in (lambda: augment(fit, shuffled), lambda: cv_glm(d.assign(speed=d.speed**2), fit)):
        with pytest.raises(PolyformulaError, match="another order"):
            call()
    assert_allclose(boxcox(fit, data=d.head(30)).y, boxcox("dist ~ speed", data=d.head(30)).y)


def test_cv_glm_splits_vectors_of_weights():
    d = dataset("mtcars")
    given, named = (glm("mpg ~ wt", data=d, weights=w) for w in (d["hp"], "hp"))
    assert_allclose(cv_glm(d, given).delta, cv_glm(d, named).delta)
