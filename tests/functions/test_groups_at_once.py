"""A lambda gives the same for all groups at once as it does for each."""

import numpy as np
import pandas as pd
import pytest

from polyformula import r, rnorm, set_seed
from polyformula.functions.tidyverse import groups
from polyformula.values.coercion import is_integer
from polyformula.values.from_python import columns_of

LIMIT = 4
rng = np.random.default_rng(3)
gaps = rng.random(150) < 0.15
FRAME = r.group_by(
    pd.DataFrame(
        {
            "g": rng.integers(40, size=150),
            "x": rng.normal(size=150).round(1),
            "y": np.where(gaps, np.nan, rng.normal(size=150)),
            "k": rng.integers(9, size=150),
            "m": r.as_integer(np.where(gaps, np.nan, rng.integers(9, size=150))),
            "s": np.where(gaps, None, rng.choice(["a", "b"], 150)),
            "f": pd.Categorical(rng.choice(["lo", "hi"], 150)),
        }
    ),
    "g",
)
SUMMARIES = [
    r.n,
    len,
    lambda d: r.sum(r.each(d["y"]) > 0, na_rm=True) / len(d),
    lambda d: r.sum(r.is_na(d["s"])),
    lambda d: r.sd(d["x"]) / r.sqrt(r.n(d)),
    lambda d: r.mean(d["f"] == "lo"),
    lambda d: r.median(d["y"]),
    lambda d: r.sum(r.is_element(d["f"], "lo")),
    lambda d: r.max(d["x"] > 0),
]


def _summary(f, name, na_rm):
    return lambda d: f(d[name], na_rm=na_rm)


def _of_column(f, name):
    return lambda d: f(d[name])


SUMMARIES += [_of_column(f, name) for f in (r.first, r.last, r.n_distinct) for name in "ysf"]
SUMMARIES += [
    _summary(f, name, na_rm)
    for f in (r.sum, r.mean, r.sd, r.var, r.max)
    for name in "ykm"
    for na_rm in (False, f is not r.max)
]
COLUMNS = [
    lambda d: d["x"] - r.mean(d["x"]),
    lambda d: d["x"] > r.mean(d["x"]),
    lambda d: 100 * d["k"] / r.max(d["k"] + 1),
    lambda d: d["m"] - r.lag(d["m"]),
    lambda d: d["m"] / 1,
    lambda d: r.each(1) - r.each(r.cumsum(d["k"])) / r.n(d),
    lambda d: r.each(r.each(d["y"]) == r.min(d["y"])) | (r.each(d.get("none", LIMIT)) > d["k"]),
    lambda d: r.lead(d["s"], 2, default="end"),
    lambda d: r.ifelse(~r.is_na(d["y"]), r.cummax(d["x"]), r.first(d["x"])),
    lambda d: r.is_element(d["k"], [1, LIMIT]) & (r.row_number(d) > 1),
]


def both_ways(monkeypatch, verb, computation):
    calls = []
    result_of = groups.result_of
    monkeypatch.setattr(groups, "result_of", lambda *x: calls.append(1) or result_of(*x))
    found = verb(FRAME, new=computation)
    count = len(calls)
    monkeypatch.setattr(groups, "MANY_GROUPS", 1000)
    expected = verb(FRAME, new=computation)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-14, atol=0)
    assert is_integer(columns_of(found)[-1]) == is_integer(columns_of(expected)[-1])
    if found["new"].dtype == float:
        assert r.is_nan(found["new"]).tolist() == r.is_nan(expected["new"]).tolist()
    return count


@pytest.mark.parametrize("computation", SUMMARIES)
def test_summaries(monkeypatch, computation):
    assert not both_ways(monkeypatch, r.summarise, computation)


@pytest.mark.parametrize("computation", COLUMNS)
def test_columns(monkeypatch, computation):
    assert not both_ways(monkeypatch, r.mutate, computation)


@pytest.mark.parametrize(
    "computation",
    [
        lambda d: d["x"] - d["x"].mean(),
        lambda d: d["x"] - d["x"][0],
        lambda d: d["x"] / np.sum(d["k"] + 1),
        lambda d: r.ifelse(r.n(d) == 1, d["x"], 0),
        lambda d: d["x"] if r.n(d) > 3 else -d["x"],
        lambda d: r.rank(d["x"]),
        lambda d: d["x"] * {1: 10, 2: 20}.get(len(d), 0),
        lambda d: r.is_element(d["k"], [r.max(d["k"]), 0]),
        lambda d: (len(d) > 1) + (len(d) > 2),
        lambda d: 1 / (10**6 + len(d)) ** 4,
        lambda d: r.lag(d["x"], default=r.first(d["x"])),
    ],
)
def test_anything_else_is_called_for_each_group(monkeypatch, computation):
    assert both_ways(monkeypatch, r.mutate, computation)


def test_effects_happen_once_for_each_group():
    seen, count = [], FRAME["g"].nunique()
    r.summarise(FRAME, m=lambda d: seen.append(1) or r.mean(d["x"]))
    assert len(seen) == count
    set_seed(1)
    found = r.summarise(FRAME, z=lambda d: 0 * r.n(d) + rnorm(1))["z"]
    set_seed(1)
    assert found.tolist() == rnorm(count).tolist()


def test_later_summaries_see_earlier_ones():
    found = r.summarise(
        FRAME,
        x=lambda d: r.mean(d["x"]),
        top=lambda d: float(d["k"].max()),
        both=lambda d: d["x"] + d["top"],
        again=lambda d: float(d["both"]),
    )
    expected = FRAME.groupby("g")["x"].mean() + FRAME.groupby("g")["k"].max()
    assert found["again"].tolist() == pytest.approx(expected.tolist())


def test_a_large_constant_group_has_no_spread():
    frame = pd.DataFrame({"g": np.arange(40).repeat(5001), "x": rng.random(40).repeat(5001)})
    found = r.summarise(
        r.group_by(frame, "g"),
        spread=lambda d: r.sd(d["x"]),
        gap=lambda d: r.mean(d["x"]) - r.first(d["x"]),
    )
    assert not found[["spread", "gap"]].to_numpy().any()
