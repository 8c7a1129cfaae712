"""Time base R's functions on a million rows, each beside the plain pandas or NumPy way.

usage: python -m benchmarks.functions [TEXT...]    only the lines of functions.txt that hold a TEXT

Each figure is the best of three. A gap is marked if we take over twice as long, and over 10 ms.
"""

import contextlib
import io
import sys
import tempfile
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.beside_r import milliseconds
from benchmarks.workloads import make_frame
from polyformula import r


def variables(count, folder):
    rng = np.random.default_rng(0)
    d = make_frame(count, 0).set_axis(pd.RangeIndex(1, count + 1))
    numbers, x = d.iloc[:, :5].copy(), d.x.to_numpy(copy=True)
    m, mask, gaps = numbers.to_numpy(copy=True), x > 9, numbers.mask(rng.random((count, 5)) < 0.01)
    k, ids = rng.integers(1, 50, count), rng.permutation(count) + 1
    rows, resample = ids[: count // 2], rng.integers(1, count, count)
    d = d.assign(k=k, id=ids, group=ids % (count // 50))
    d = d.assign(word="w" + d.k.astype(str), name="n" + d.id.astype(str))  # few and all distinct
    lookup = pd.DataFrame({"word": d.word.unique(), "score": rng.random(49)})
    twin, picked, pieces = d.copy(), d.iloc[rows - 1], np.split(x, count // 50)
    dates = pd.Timestamp("2000") + pd.to_timedelta(d.id % 5000, "D")
    days, numerals = dates.astype(str), d.x.round(3).astype(str)
    square, narrow = np.cov(x.reshape(1000, -1)) + np.eye(1000), d[["x", "y", "k", "word"]]
    files = {sep: folder / f"{ord(sep)}.txt" for sep in ",\t ;"}
    for sep, file in files.items():
        narrow.round(4).to_csv(file, sep=sep, decimal="," if sep == ";" else ".", index=False)
    return {"io": io, "np": np, "pd": pd, "stats": stats, "r": r, **locals()}


def seconds(source, known):
    timer = timeit.Timer(source, globals=known)
    with contextlib.redirect_stdout(io.StringIO()):
        first = timer.timeit(1)
        return first if first > 2 else min(first, *timer.repeat(2, 1))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = tempfile.TemporaryDirectory()
    known = variables(10**6, Path(folder.name))
    print("| Call | polyformula (ms) | pandas or NumPy (ms) | Ratio |\n|---|--:|--:|--:|")
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        call, plain = line.split(" :: ")
        if any(text in call for text in sys.argv[1:] or [""]):
            ours, theirs = seconds(call, known), seconds(plain, known)
            ratio = f"{ours / theirs:.1f}" + " (gap)" * (ours > max(2 * theirs, 0.01))
            print(
                f"| `{call}` | {milliseconds(ours)} | {milliseconds(theirs)} | {ratio} |",
                flush=True,
            )
