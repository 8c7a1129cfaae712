import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from polyformula import *

FORMULA = "breaks ~ wool * poly(x, 2) + tension + flag"
KINDS = {
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=True),
    "dict": lambda frame: frame.to_dict("list"),
}


@pytest.fixture
def looms():
    frame = dataset("warpbreaks").astype({"wool": str, "tension": str})
    frame = frame.assign(x=rnorm(54), flag=runif(54) > 0.5, w=runif(54))
    frame.loc[3, "breaks"] = np.nan
    return frame


def counted(frame, runs):
    def note(batch):
        runs.append(batch.columns)
        return batch

    return pl.from_pandas(frame).lazy().map_batches(note, projection_pushdown=True)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_table_gives_the_fit_of_pandas(looms, kind):
    expected = lm(FORMULA, looms, subset="x < 1.5", weights="w")
    fit = lm(FORMULA, KINDS[kind](looms), subset="x < 1.5", weights="w")
    pd.testing.assert_series_equal(coef(fit), coef(expected))
    pd.testing.assert_series_equal(fitted(fit), fitted(expected))
    restored = pickle.loads(pickle.dumps(fit))
    new = looms.head(2)
    pd.testing.assert_series_equal(predict(restored, KINDS[kind](new)), predict(expected, new))
    assert nobs(update(restored, ". ~ wool")) == nobs(fit)


@pytest.mark.parametrize("kind", KINDS)
def test_the_dot_is_the_other_columns(kind):
    fit = lm("Volume ~ .", KINDS[kind](dataset("trees")))
    assert fit.names == ["(Intercept)", "Girth", "Height"]


@pytest.mark.parametrize("kind", KINDS)
def test_mistakes_are_named(looms, kind):
    with pytest.raises(PolyformulaError, match="Did you mean 'wool'"):
        lm("breaks ~ wol", KINDS[kind](looms))
    with pytest.raises(PolyformulaError, match="no column 'x'"):
        predict(lm("breaks ~ x", looms), KINDS[kind](looms[["wool"]]))
    with pytest.raises(PolyformulaError, match="empty"):
        lm("breaks ~ x", KINDS[kind](looms.head(0)))


def test_unused_columns_are_not_read():
    frame = pl.DataFrame({"^y$": [1.0, 3, 2], "*": [1, 2, 3], "nested": [[1], [2, 3], []]})
    for table in (frame, frame.to_arrow()):
        assert coef(lm("`^y$` ~ `*`", table)).tolist() == pytest.approx([1, 0.5])


def test_a_lazy_frame_runs_once_for_the_columns_used(looms):
    runs = []
    fit = lm("breaks ~ log(w) + wool", counted(looms, runs), subset="x > -1")
    predict(fit, counted(looms, runs))
    assert list(map(set, runs)) == [{"breaks", "w", "wool", "x"}, {"w", "wool"}]


def test_columns_of_different_runs_are_never_paired(looms):
    seeds = iter(range(9))

    def shuffled(batch):
        return batch.sample(fraction=1, shuffle=True, seed=next(seeds))

    fit = lm("breaks ~ x", pl.from_pandas(looms).lazy().map_batches(shuffled))
    np.testing.assert_allclose(coef(fit), coef(lm("breaks ~ x", looms)))
    with pytest.raises(PolyformulaError, match=r"\.collect\(\)"):
        update(fit, ". ~ . + w")
    steady = update(lm("breaks ~ x", KINDS["lazy"](looms)), ". ~ . + w")
    np.testing.assert_allclose(coef(steady), coef(lm("breaks ~ x + w", looms)))


@pytest.mark.parametrize("view", [lambda frame: frame, pl.DataFrame.lazy])
def test_later_edits_do_not_reach_the_fit(looms, view):
    frame = pl.from_pandas(looms)
    fit = lm("breaks ~ x", view(frame))
    frame[0, "x"] = frame[0, "w"] = 100.0
    frame.drop_in_place("wool")
    expected = lm("breaks ~ x + w + wool", looms)
    np.testing.assert_allclose(coef(update(fit, ". ~ . + w + wool")), coef(expected))


def test_a_frame_can_be_a_variable(looms):
    d = pl.from_pandas(looms)
    np.testing.assert_allclose(coef(lm("d$breaks ~ d$x")), coef(lm("breaks ~ x", looms)))


def test_the_errors_of_other_libraries_become_ours():
    with pytest.raises(PolyformulaError, match="cannot be read"):
        lm("y ~ x", pa.table([[1, 2], [3, 4]], names=["x", "x"]))
    with pytest.raises(PolyformulaError, match="cannot be read"):
        lm("y ~ x", pl.LazyFrame({"x": ["a"]}).with_columns(y=pl.col("x").cast(int)))
