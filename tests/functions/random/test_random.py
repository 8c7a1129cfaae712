"""The draws themselves are compared with R's in tests/conformance/cases/random.txt."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from polyformula.errors import PolyformulaError, PolyformulaWarning
from polyformula.functions.random.distributions import rbinom, rexp, rnorm, rpois, runif
from polyformula.functions.random.sampling import sample
from polyformula.functions.random.stream import RNGkind, set_seed


@pytest.mark.parametrize("draw", [runif, rnorm, rexp, lambda n: sample(1000, n, replace=True)])
def test_one_large_call_equals_many_small_ones(draw):
    set_seed(3)
    at_once = np.append(draw(40_000), runif(1))
    set_seed(3)
    assert np.array_equal(np.concatenate([*(draw(100) for _ in range(400)), runif(1)]), at_once)


@pytest.mark.parametrize("n", [257, 300, 1024, 1025, 4097, 70_000])
def test_a_shuffle_equals_drawing_one_value_at_a_time(n):
    steps = min(n, 1500)
    set_seed(n)
    shuffled = sample(n, steps).tolist()
    set_seed(n)
    pool, expected = list(range(1, n + 1)), []
    for _ in range(steps):
        place = sample(len(pool), 1, replace=True)[0] - 1
        expected.append(pool[place])
        pool[place] = pool[-1]
        pool.pop()
    assert shuffled == expected


def test_threads_share_the_stream_without_losing_or_repeating_draws():
    set_seed(1)
    expected = np.sort(rnorm(64 * 3000))
    set_seed(1)
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(rnorm, [3000] * 64)))
    assert np.array_equal(np.sort(drawn), expected)


def test_without_a_seed_the_draws_differ():
    set_seed(None)
    first = runif(4)
    set_seed(None)
    assert not np.array_equal(first, runif(4))


def test_sample_keeps_labels_and_levels():
    assert sample(pd.Series([1, 2], ["a", "b"])).to_dict() == {"a": 1, "b": 2}
    assert list(sample(pd.Categorical(["a"], ["b", "a"])).categories) == ["b", "a"]
    assert sample([5]).tolist() == [5]


def test_a_missing_parameter_gives_nan_and_uses_no_draw():
    set_seed(1)
    expected = rpois(2, 4)
    set_seed(1)
    with pytest.warns(PolyformulaWarning, match="missing values in lambda_"):
        np.testing.assert_equal(rpois(3, [4, None, 4]), [expected[0], np.nan, expected[1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: set_seed("1"), "whole number"),
        (lambda: set_seed(2**31), "whole number"),
        (lambda: RNGkind("L'Ecuyer-CMRG"), "Mersenne-Twister"),
        (lambda: set_seed(1, normal_kind="Box-Muller"), "Inversion"),
        (lambda: rnorm(-1), "from 0 to"),
        (lambda: rnorm(1e12), "from 0 to"),
        (lambda: rnorm(2, sd=[1, -1]), "sd of 0 or more"),
        (lambda: rnorm(2, "a"), "numbers as mean"),
        (lambda: runif(2, 1, 0), "at most max"),
        (lambda: rexp(2, 0), "above 0"),
        (lambda: rbinom(2, 2.5, 0.5), "whole number"),
        (lambda: rbinom(2, 1, 1.5), "between 0 and 1"),
        (lambda: rpois(2, np.inf), "finite"),
        (lambda: sample(3, 4), "replace=True"),
        (lambda: sample([], 1, replace=True), "1 values from 0"),
        (lambda: sample(3, 2, [1, 1, 1]), "'replace' must be TRUE or FALSE"),
        (lambda: sample(3, prob=[1, 1]), "2 weights"),
        (lambda: sample(3, prob=[1, 1, 0]), "at least 3"),
        (lambda: sample(pd.DataFrame({"x": [1]})), "rows of a frame"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(PolyformulaError, match=message):
        call()


@pytest.mark.parametrize("mean", [10, 10.7, 250])
def test_many_poisson_draws_from_one_mean_equal_those_from_a_vector_of_it(mean):
    set_seed(8)
    at_once = np.append(rpois(70_000, mean), runif(1))
    set_seed(8)
    assert np.array_equal(np.append(rpois(70_000, [mean, mean]), runif(1)), at_once)
