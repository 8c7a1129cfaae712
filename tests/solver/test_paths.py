"""Every solver path prints what R prints, and fits are safe in threads."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from polyformula import coef, dataset, deviance, lm, predict
from tests.conformance.casefile import read_cases, same_print
from tests.conformance.test_cases import FOLDER, run

SAMPLE = [*read_cases(FOLDER / "formulas.txt")[::3], *read_cases(FOLDER / "arguments.txt")]


@pytest.mark.filterwarnings("ignore::polyformula.PolyformulaWarning")
def test_recorded_cases(solver_path, capsys):
    for case in SAMPLE:
        run(case)
        assert same_print(capsys.readouterr().out, case["prints"]), case["name"]


def test_a_submodel_needs_no_refit(solver_path):
    longley = dataset("longley")
    fit = lm("Employed ~ poly(Year, 4, raw = TRUE) + GNP", data=longley)
    for columns, right in [
        ([0, 1, 2, 3, 4], "poly(Year, 4)"),
        ([0, 5, 2], "GNP + I(Year^2)"),
        ([5], "0 + GNP"),
        ([], "0"),
    ]:
        rss = deviance(fit) + fit.factorisation.submodel(columns).unexplained
        assert rss == pytest.approx(deviance(lm(f"Employed ~ {right}", data=longley)), rel=1e-10)


def large_frame(rows):
    rng = np.random.default_rng(0)
    site = rng.integers(0, 300, rows)
    return pd.DataFrame(
        {
            "x": rng.uniform(5, 15, rows),
            "y": rng.normal(size=rows) + site / 100,
            "site": pd.Categorical(site),
            "region": pd.Categorical(site // 30),
        }
    )


def test_the_design_is_never_held_whole():
    data = large_frame(200_000)
    tracemalloc.start()
    fit = lm("y ~ poly(x, 3) * region + site", data=data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.rank == len(coef(fit)) - 9
    assert peak < len(data) * len(coef(fit)) * 8 / 10


def test_fits_in_threads():
    frames = [large_frame(rows) for rows in (400, 3000, 20_000)] * 6

    def work(data):
        return predict(lm("y ~ region * (x + I(x^2))", data=data), data, interval="confidence")

    with ThreadPoolExecutor(4) as pool:
        for threaded, data in zip(pool.map(work, frames), frames):
            assert_allclose(threaded, work(data), rtol=1e-11)
