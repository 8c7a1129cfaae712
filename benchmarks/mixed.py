"""Time mixed models beside lme4, on the same rows in one run.

usage: python -m benchmarks.mixed [--seed N] [--scale FACTOR] [TASK...]

Needs R ($RSCRIPT). Each time is the least of three, for a fit and its printed summary. A task
counts only if the slope of x and its standard error are R's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import timeit
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import polyformula


class Task(NamedTuple):
    function: str
    formula: str
    rows: int
    levels: tuple[int, int]  # of g and h
    needed: float
    fits: int = 1


TASKS = {
    "small": Task("lmer", "y ~ x + (x | g)", 180, (18, 2), 2, fits=30),
    "slopes": Task("lmer", "y ~ x + z + (x | g)", 200_000, (5_000, 2), 20),
    "nested": Task("lmer", "y ~ x + (1 | h/g)", 60_000, (12_000, 4_000), 4),
    "crossed": Task("lmer", "y ~ x + (1 | g) + (1 | h)", 70_000, (3_000, 1_100), 2),
    "binary": Task("glmer", "b ~ x + z + (1 | g)", 30_000, (1_000, 2), 5),
}
EXTRA = {"lmer": {}, "glmer": {"family": "binomial"}}
IN_R = """suppressMessages(library(lme4))
d <- read.csv("{file}", colClasses = c(g = "factor", h = "factor"))
job <- function() for (i in 1:{fits})
  capture.output(print(summary(fit <<- {function}({formula}, d{extra}))))
cat(min(replicate(3, system.time(job())[[3]])), coef(summary(fit))["x", 1:2])"""


def make_frame(name: str, seed: int, scale: float) -> pd.DataFrame:
    rng, task = np.random.default_rng(seed), TASKS[name]
    rows, many, few = (max(2, round(count * scale)) for count in (task.rows, *task.levels))
    g = rng.integers(0, many, rows)
    h = g % few if name == "nested" else rng.integers(0, few, rows)
    x, z = rng.normal(size=(2, rows))
    y = (
        (1 + rng.normal(0, 0.5, many)[g]) * x
        + z / 2
        + rng.normal(size=many)[g]
        + rng.normal(size=few)[h]
    )
    y += rng.normal(size=rows)
    return pd.DataFrame(
        {"y": y, "b": (y > 0) * 1, "x": x, "z": z, "g": pd.Categorical(g), "h": pd.Categorical(h)}
    )


def lead(name: str, d: pd.DataFrame, folder: str) -> float:
    task = TASKS[name]
    d.to_csv(file := Path(folder, "data.csv"), index=False)
    extra = "".join(f', {key} = "{value}"' for key, value in EXTRA[task.function].items())
    command = [
        os.environ.get("RSCRIPT", "Rscript"),
        "-e",
        IN_R.format(file=file, extra=extra, **task._asdict()),
    ]
    theirs, *numbers = map(
        float, subprocess.run(command, check=True, capture_output=True).stdout.split()
    )

    def fit():
        return getattr(polyformula, task.function)(task.formula, data=d, **EXTRA[task.function])

    row = polyformula.tidy(fit()).set_index("term").loc["x"]
    if not np.allclose([row["estimate"], row["std.error"]], numbers, rtol=2e-3, atol=0):
        print(f"{name}: {row['estimate']}, {row['std.error']} where R has {numbers}")
        return 0
    ours = min(timeit.repeat(lambda: str(polyformula.summary(fit())), number=task.fits, repeat=3))
    print(f"{name}: polyformula {ours:.3f} s, R {theirs:.3f} s")
    return theirs / ours


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(TASKS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows and the levels")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        leads = {
            name: lead(name, make_frame(name, args.seed, args.scale), folder) for name in args.names
        }
    print(
        "lead:",
        *(f"{name} {ratio:.1f}x (needs {TASKS[name].needed})" for name, ratio in leads.items()),
    )
    sys.exit(any(ratio < TASKS[name].needed for name, ratio in leads.items()))
