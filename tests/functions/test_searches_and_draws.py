"""What the recorded scripts cannot show: refusals, departures, and results as Python's numbers."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from polyformula import PolyformulaError, dataset, lm, nls, r, rnorm, runif, set_seed, t_test, vcov
from polyformula.errors import DEPARTURES, RError
from polyformula.functions.random.stream import random_seed, restore_random_seed

cars = dataset("cars")


def test_a_statistic_and_its_degrees_of_freedom_are_plain_numbers():
    tested = t_test([1, 2, 3, 6])
    assert f"t({tested.parameter:g}) = {tested.statistic:.3f}" == "t(3) = 2.777"
    assert isinstance(tested.statistic, float)
    assert tested.parameter["df"] == pickle.loads(pickle.dumps(tested)).parameter == 3


@pytest.mark.parametrize("taken", [0, 3, 624, 1000])
def test_a_saved_state_repeats_the_draws(taken):
    set_seed(3)
    runif(taken)
    state = random_seed()
    expected = rnorm(700)
    restore_random_seed(state)
    assert_array_equal(rnorm(700), expected)
    set_seed(3)
    runif(taken)
    assert_array_equal(rnorm(700), expected)


def test_a_shortcut_gives_what_the_checked_call_gives():
    set_seed(1)
    quick = [runif(3), rnorm(2), rnorm(9)]
    set_seed(1)
    assert_array_equal(np.hstack(quick), np.hstack([runif(3, 0, 1), rnorm(11, 0, 1)]))
    matrix = np.array([[2.0, 1], [4, 3]])
    assert_array_equal(r.solve(matrix), r.solve(a=matrix, tol=1e-9))
    assert not np.shares_memory(r.t(matrix), matrix)


def test_draws_that_could_differ_from_rs_are_refused_before_any_is_taken():
    covariance = vcov(lm("dist ~ speed + I(speed^2)", cars))
    set_seed(1)
    with pytest.raises(PolyformulaError, match="rmvnorm"):
        r.mvrnorm(5, [0, 0, 0], covariance)
    assert runif(1).round(7) == 0.2655087
    assert_allclose(np.cov(r.rmvnorm(20_000, sigma=covariance).T), covariance, 0.05)


@pytest.mark.parametrize(
    "search",
    [
        lambda: r.optim([1, 1], lambda p: ((p - 3) ** 2).sum(), method="L-BFGS-B"),
        lambda: nls("dist ~ a * speed^b", cars, {"a": 1, "b": 1}),
        lambda: r.eigen(r.cor(dataset("trees"))),
    ],
)
def test_digits_that_may_not_be_rs_are_declared(search):
    token = DEPARTURES.set(heard := [])
    search()
    DEPARTURES.reset(token)
    assert len(heard) == 1


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: r.uniroot(lambda x: x + 9, [0, 1]), RError, "opposite signs"),
        (lambda: r.optim([0, 0], lambda p: np.inf), RError, "not finite"),
        (lambda: r.optim([0, 0], lambda p: p), RError, "one number"),
        (lambda: r.optim([0, 0], sum, control={"trace": 1}), PolyformulaError, "control"),
        (lambda: r.optimize(abs, [1, 1]), PolyformulaError, "interval"),
        (lambda: r.solve(np.ones((2, 2))), RError, "singular"),
        (lambda: r.solve(np.full((2, 2), np.nan)), PolyformulaError, "finite"),
        (lambda: r.qr_coef(np.eye(2), [1, 2]), PolyformulaError, "from qr"),
        (lambda: r.prop_test(5, 4), PolyformulaError, "successes"),
        (lambda: r.fisher_test(np.full((7, 7), 40)), PolyformulaError, "simulate_p_value"),
        (
            lambda: r.dummy_coef(lm("dist ~ poly(speed, 2) + gl(2, 25)", cars)),
            ValueError,
            "columns",
        ),
    ],
)
def test_a_refusal_names_its_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()
