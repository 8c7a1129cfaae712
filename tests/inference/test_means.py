import pickle

import numpy as np
import pytest

from polyformula import *
from polyformula import r

CARS, LOOMS = dataset("mtcars"), dataset("warpbreaks")
FIT = lm("breaks ~ wool + tension", LOOMS)
MEANS = emmeans(FIT, "tension")


def test_a_mean_is_the_mean_of_predictions_even_for_raw_powers_of_years():
    d = CARS.assign(year=1990 + CARS["wt"] * 4)
    fit = lm("mpg ~ factor(cyl) * poly(year, 3, raw = TRUE) + factor(am)", d)
    new = expand_grid(am=[0, 1], cyl=[4, 6, 8], year=[2002])
    expected = predict(fit, new).to_numpy().reshape(3, 2).mean(axis=1)
    assert emmeans(fit, "cyl", at={"year": 2002})["emmean"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("response", ["log(y, 2)", "log(1 + y)", "I(1/y)", "1/y", "I(log10(y))"])
def test_the_written_transformation_is_undone(response):
    d = data_frame(y=[3.0, 3.0001, 7, 7.0001], g=gl(2, 2))
    means = emmeans(lm(f"{response} ~ g", d), "g", type="response")
    assert means["response"].tolist() == pytest.approx([3, 7], abs=1e-3)
    assert (means["lower.CL"] < means["upper.CL"]).all()


def test_an_interval_that_reaches_zero_under_an_inverse_is_open():
    fit = lm("1/y ~ 1", data_frame(y=[1, 50, 100]))
    assert emmeans(fit, "1", type="response")["upper.CL"].item() == np.inf


def test_an_offset_argument_counts_by_its_mean():
    fit = glm("carb ~ factor(am)", poisson, CARS, offset="log(wt)")
    expected = coef(fit).iloc[0] + np.log(CARS["wt"]).mean()
    assert emmeans(fit, "am")["emmean"].iloc[0] == pytest.approx(expected)


def test_mvt_of_all_pairs_of_a_balanced_factor_is_tukeys():
    exact, found = (summary(pairs(MEANS), infer=True, adjust=x) for x in ("tukey", "mvt"))
    assert found["p.value"].tolist() == pytest.approx(exact["p.value"].tolist(), abs=5e-4)
    assert found["lower.CL"].tolist() == pytest.approx(exact["lower.CL"].tolist(), abs=0.03)


def test_slopes_that_the_model_makes_equal_differ_by_nothing():
    steps = pairs(emtrends(lm("mpg ~ factor(cyl) + wt", CARS), "cyl", var="wt"))
    assert steps["estimate"].tolist() == [0, 0, 0] and steps["p.value"].isna().all()


def test_a_covariate_that_is_balanced_leaves_tukey_as_it_is_in_r():
    teeth = dataset("ToothGrowth")
    found = TukeyHSD(aov("len ~ supp * dose", teeth), "supp").supp["diff"].item()
    assert found == pytest.approx(teeth.groupby("supp", observed=True)["len"].mean().diff().iloc[1])


def test_means_pickle_and_share_no_memory_with_their_frames():
    table = summary(pickle.loads(pickle.dumps(MEANS)))
    frame = table.to_frame()
    frame.loc[1, "emmean"] = 0.0
    assert str(table) == str(MEANS)
    assert "L - M" in emmeans(FIT, "pairwise ~ tension").contrasts.to_latex()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: emmeans(FIT, "tensoin"), "mean 'tension'"),
        (lambda: emmeans(FIT, "wool", at={"tension": "X"}), "L, M, H"),
        (lambda: emmeans(FIT, "wool", weights=[1, 2]), "3 number"),
        (lambda: emmeans(FIT, "wool", adjsut="holm"), "adjust"),
        (lambda: contrast(MEANS, {"short": [1, -1]}), "3 coefficients"),
        (lambda: pairs(emmeans(FIT, "1")), "nothing to contrast"),
        (lambda: emtrends(FIT, "wool", var="tension"), "numeric"),
        (lambda: r.regrid(emmeans(lm("abs(breaks) ~ wool", LOOMS), "wool")), "cannot undo"),
        (lambda: emmeans(lm("cbind(mpg, hp) ~ am", CARS), "am"), "responses"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises(PolyformulaError, match=message):
        mistake()
