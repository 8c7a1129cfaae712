"""What is made ahead for a loop must be what each call would have made by itself."""

import gc

import numpy as np
import pandas as pd
import pytest

from polyformula import r, rnorm, runif, set_seed
from polyformula.functions.random.normal import next_normal
from polyformula.functions.random.stream import random_seed
from polyformula.values import row_names
from polyformula.values.labels import unique_names


def test_small_draws_follow_the_stream_at_any_place_in_it():
    sizes = np.random.default_rng(1).integers(0, 60, (400, 2)).tolist()
    set_seed(7)
    uniform = iter(runif(100_000).tolist()).__next__
    set_seed(7)
    for uniforms, normals in sizes:
        drawn = runif(uniforms)
        assert drawn.tolist() == [uniform() for _ in range(uniforms)]
        drawn[:] = 0
        assert rnorm(normals).tolist() == [next_normal(uniform) for _ in range(normals)]


@pytest.mark.parametrize("labels", [list("abcd"), ["a", "a.1", "b", "b.2"], range(1, 5), "aabc"])
def test_repeated_rows_are_named_alike_at_every_visit(labels):
    frame = pd.DataFrame(np.eye(4), labels if isinstance(labels, range) else list(labels))
    rng = np.random.default_rng(2)
    for size in [6] * 30 + [80]:
        rows = rng.integers(1, 5, size)
        expected = unique_names(str(frame.index[row - 1]) for row in rows)
        assert r.at(frame)[rows, :].index.tolist() == expected


def test_no_row_names_outlive_their_frame():
    frame = pd.DataFrame(np.eye(3), list("xyz"))
    r.at(frame)[np.array([1, 1, 2]), :]
    key = id(frame.index)
    assert key in row_names._known
    del frame
    gc.collect()
    assert key not in row_names._known


@pytest.mark.parametrize(
    ("generator", "parameters"),
    [(r.rpois, [10]), (r.rpois, [2.5]), (r.rbinom, [100, 0.4]), (r.rexp, [2])],
)
def test_draws_made_ahead_leave_the_stream_where_single_ones_would(generator, parameters):
    def drawn(given):
        set_seed(3)
        found = []
        for turns in (5, 9, 40, 300):
            found += [generator(7 + turn % 3, *given).tolist() for turn in range(turns)]
            found.append(runif(2).tolist() if turns != 40 else random_seed().tolist())
        return found

    # A parameter in a list is never drawn ahead.
    assert drawn(parameters) == drawn([[x] for x in parameters])


@pytest.mark.parametrize(
    ("generator", "given", "named"),
    [
        (rnorm, [4, 6, 2], {}),
        (rnorm, [4, 3], {"mean": 2}),
        (rnorm, [3], {"n": 4}),
        (rnorm, [], {"n": 4.5, "sd": 0}),
        (runif, [4, -1], {}),
        (runif, [4, 5], {"min": 2}),
        (r.rpois, [3], {"n": 4}),
    ],
)
def test_single_parameters_are_matched_and_used_as_vectors_of_one_are(generator, given, named):
    set_seed(2)
    found = generator(*given, **named).tolist(), runif(1).item()
    set_seed(2)
    drawn = generator(*([x] for x in given), **{key: [x] for key, x in named.items()})
    assert found == (drawn.tolist(), runif(1).item())


@pytest.mark.parametrize(
    "x", [[0.1, 0.2, 0.7], [1, 2], [], [np.inf, -np.inf], [1e308] * 2, [np.nan]]
)
def test_a_bare_vector_is_summed_and_joined_as_a_list_is(x):
    for function in r.sum, r.mean, lambda x: r.c(x, 0.5, x):
        found, expected = function(np.array(x)), function(pd.Index(np.array(x)))
        assert type(found) is type(expected)
        assert np.asarray(found).tobytes() == np.asarray(expected).tobytes()
