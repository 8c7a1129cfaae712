import pickle

import numpy as np
import pandas as pd
import pytest

from polyformula import *

NPK = dataset("npk")


def subjects(count, seed=0):
    """Unequal groups, each subject under every a and b."""
    d = expand_grid(a=gl(3, 1), b=gl(2, 1), s=gl(count, 1))
    d["g"] = factor(d["s"].cat.codes < count / 3)
    rng = np.random.default_rng(seed)
    return d.assign(y=rng.normal(size=len(d)) + rng.normal(size=count)[d["s"].cat.codes])


def test_strata_add_up_and_the_last_is_the_fit_with_fixed_subjects():
    d = subjects(12).drop([3, 8, 20, 21, 50])
    table = tidy(aov("y ~ g * a * b + Error(s/(a + b))", data=d))
    assert table["df"].sum() == len(d) - 1
    assert table["sumsq"].sum() == pytest.approx(d["y"].var() * (len(d) - 1))
    fixed = lm("y ~ s * (a + b) + g * a * b", data=d)
    assert table[["df", "sumsq"]].iloc[-1].tolist() == pytest.approx(
        [df_residual(fixed), deviance(fixed)]
    )


def test_more_subjects_than_a_design_may_have_columns():
    table = tidy(aov("y ~ a * b + Error(s/(a * b))", data=subjects(6000)))
    assert table["df"][table["term"] == "Residuals"].tolist() == [5999, 11998, 5999, 11998]


def test_units_and_origins_change_no_test():
    d = subjects(9).assign(x=lambda d: np.cos(np.arange(len(d))))
    plain = tidy(aov("y ~ x + a + Error(s)", data=d))
    moved = tidy(aov("I(y + 1e6) ~ I(x / 1e9) + a + Error(s)", data=d))
    assert moved["statistic"].tolist() == pytest.approx(plain["statistic"].tolist(), nan_ok=True)


def test_an_offset_is_taken_from_the_response():
    given = tidy(aov("yield ~ N + offset(as.numeric(P)) + Error(block)", data=NPK))
    pd.testing.assert_frame_equal(
        given, tidy(aov("I(yield - as.numeric(P)) ~ N + Error(block)", data=NPK))
    )


def test_means_of_unequal_groups_are_those_of_the_subjects():
    d = subjects(10)
    found = emmeans(aov("y ~ g * a * b + Error(s/(a * b))", data=d), "g")
    each = d.groupby(["s", "g"], observed=True)["y"].mean().reset_index()
    pd.testing.assert_frame_equal(found.to_frame(), emmeans(lm("y ~ g", each), "g").to_frame())


def test_update_and_pickle_keep_the_strata():
    fit = pickle.loads(pickle.dumps(aov("yield ~ N + P + Error(block)", data=NPK)))
    fewer = aov("yield ~ N + Error(block)", data=NPK)
    assert str(summary(update(fit, ". ~ . - P"))) == str(summary(fewer))
    assert "| Within" in fit.to_markdown()


def test_a_numbered_subject_is_warned_of():
    with pytest.warns(PolyformulaWarning, match=r"factor\(id\)"):
        aov("y ~ a + Error(id)", data=subjects(5).assign(id=lambda d: d["s"].cat.codes))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: aov("yield ~ N + Error(block) + Error(P)", NPK), "one Error"),
        (lambda: aov("yield ~ N * Error(block)", NPK), "by itself"),
        (lambda: aov("yield ~ N + Error(block)", NPK, weights="yield"), "no weights"),
        (lambda: lm("yield ~ N + Error(block)", NPK), r"aov\(\)"),
        (lambda: TukeyHSD(aov("yield ~ N + Error(block)", NPK)), "emmeans"),
        (lambda: model_tables(aov("yield ~ N + Error(block)", NPK[1:])), "unbalanced"),
        (lambda: model_tables(aov("yield ~ N + as.numeric(block)", NPK)), "emmeans"),
        (lambda: summary(aov("yield ~ N", NPK), split={"N": {"second": 2}}), "1 to 1"),
        (lambda: summary(aov("yield ~ block", NPK), split={"blok": [1]}), "mean 'block'"),
        (lambda: lm("yield ~ N + (1 | block)", NPK), "lmer"),
        (lambda: aov("yield ~ N | block", NPK), "feols.*ivreg"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises(PolyformulaError, match=message):
        mistake()
