"""Time dplyr's verbs over 20,000 groups beside the same work in pandas.

usage: python benchmarks/verbs.py
"""

import time

import numpy as np
import pandas as pd

from polyformula import r

ROWS, GROUPS = 200_000, 20_000
rng = np.random.default_rng(1)
frame = pd.DataFrame({"g": rng.integers(GROUPS, size=ROWS), "x": rng.normal(size=ROWS)})
frame["s"] = rng.choice(["low", "mid", "high"], ROWS)
frame["f"] = frame["s"].astype("category")


def ours(verb, *arguments, **named):
    return lambda: verb(r.group_by(frame, "g"), *arguments, **named)


def column(name):
    return frame.groupby("g")[name]


TASKS = {
    "count": (ours(r.count), lambda: frame.groupby("g").size()),
    "summarise n, mean, sd": (
        ours(r.summarise, n=r.n, m=lambda d: r.mean(d["x"]), s=lambda d: r.sd(d["x"])),
        lambda: column("x").agg(["size", "mean", "std"]),
    ),
    "summarise first text": (
        ours(r.summarise, s=lambda d: r.first(d["s"])),
        lambda: column("s").first(),
    ),
    "summarise n_distinct": (
        ours(r.summarise, k=lambda d: r.n_distinct(d["f"])),
        lambda: column("f").nunique(),
    ),
    "mutate x - mean": (
        ours(r.mutate, z=lambda d: d["x"] - r.mean(d["x"])),
        lambda: frame.assign(z=frame["x"] - column("x").transform("mean")),
    ),
    "mutate lag": (
        ours(r.mutate, z=lambda d: r.lag(d["x"])),
        lambda: frame.assign(z=column("x").shift()),
    ),
    "mutate cumsum / sum": (
        ours(r.mutate, z=lambda d: r.cumsum(d["x"]) / r.sum(d["x"])),
        lambda: frame.assign(z=column("x").cumsum() / column("x").transform("sum")),
    ),
    "filter x == max": (
        ours(r.filter, lambda d: d["x"] == r.max(d["x"])),
        lambda: frame[frame["x"] == column("x").transform("max")],
    ),
    "slice_head": (ours(r.slice_head, n=2), lambda: frame.groupby("g").head(2)),
    "slice_max": (
        ours(r.slice_max, "x", n=2),
        lambda: frame.sort_values(["g", "x"], ascending=[True, False]).groupby("g").head(2),
    ),
    "nest": (ours(r.nest), lambda: list(frame.groupby("g"))),
}


def seconds(task):
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        task()
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    for name, tasks in TASKS.items():
        own, theirs = map(seconds, tasks)
        print(f"{name:24}{own * 1000:8.0f} ms{theirs * 1000:8.0f} ms{own / theirs:8.1f}x")
