"""Time subsets, shrinkage, splines and panels beside R ($RSCRIPT), by the least CPU time of three.

usage: python benchmarks/choosing.py [WORD...]
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from polyformula import r

# Each call is written so that it is R and Python at once, once its formula is in quotes.
TASKS = [
    ("regsubsets(`y ~ .`, d, nvmax=19)", 260, 19),
    ("regsubsets(`y ~ .`, d, nvmax=35)", 2_000, 35),
    ("regsubsets(`y ~ .`, d, nvmax=100, method='forward')", 20_000, 200),
    ("glmnet(x, y)", 260, 19),
    ("glmnet(x, y)", 100_000, 100),
    ("glmnet(x, y)", 200, 5_000),
    ("glmnet(x, y, alpha=0)", 200, 2_000),
    ("glmnet(x, b, 'binomial')", 260, 19),
    ("glmnet(x, b, 'binomial')", 20_000, 100),
    ("cv.glmnet(x, y)", 260, 19),
    ("cv.glmnet(x, y, alpha=0)", 260, 19),
    ("cv.glmnet(x, b, family='binomial')", 260, 19),
    ("pcr(`y ~ .`, data=d, validation='CV')", 260, 19),
    ("plsr(`y ~ .`, data=d, validation='CV')", 20_000, 100),
    ("plsr(`y ~ x`, ncomp=10, validation='CV')", 200, 2_000),
    ("smooth.spline(z, y)", 100, 2),
    ("smooth.spline(z, y)", 200_000, 2),
    ("gam(`y ~ s(x0) + s(x1)`, data=d)", 3_000, 2),
    ("gam(`y ~ s(x0) + s(x1)`, data=d)", 100_000, 2),
    ("gam(`b ~ s(x0) + x1`, 'binomial', d)", 20_000, 2),
    ("gam(`y ~ lo(x0) + x1`, data=d)", 5_000, 2),
    ("lm_robust(`y ~ x0 + x1`, d, clusters=g)", 20_000, 2),
    ("ivreg(`y ~ x0 | x1`, data=d)", 200_000, 2),
    ("plm(`y ~ x0 + x1`, cbind(d, g=g), model='random', index='g')", 50_000, 2),
]
IN_R = """suppressMessages(for (p in c("leaps", "glmnet", "pls", "gam", "estimatr", "AER", "plm"))
library(p, character.only = TRUE)); d <- read.csv("{file}"); x <- as.matrix(d[-ncol(d)]); y <- d$y
b <- 1 * (y > 0); z <- d$x0; g <- (seq_along(y) - 1) %/% 10
seconds <- function(n) system.time(for (k in 1:n) {call}, gcFirst = FALSE)[[1]] / n
n <- if (seconds(1) < 0.1) 10 else 1; cat(min(replicate(3, seconds(n))))"""


def times(call, rows, columns, folder):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    y = x[:, :10] @ np.cos(np.arange(min(10, columns))) + 2 * rng.normal(size=rows)
    d = pd.DataFrame(x).add_prefix("x").assign(y=y)
    d.to_csv(file := Path(folder, "d.csv"), index=False)
    command = [os.environ["RSCRIPT"], "-e", IN_R.format(file=file, call=call.replace("`", ""))]
    theirs = float(subprocess.run(command, check=True, capture_output=True).stdout)
    name, rest = call.replace("`", '"').split("(", 1)
    names = {"r": r, "d": d, "x": x, "y": y, "b": 1 * (y > 0), "z": x[:, 0]}
    names |= {"g": np.arange(rows) // 10, "cbind": r.cbind}
    source = f"r.{name.replace('.', '_')}({rest}"
    return min(
        timeit.repeat(lambda: eval(source, names), number=1, repeat=3, timer=time.process_time)
    ), theirs


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for call, rows, columns in TASKS:
            if not sys.argv[1:] or any(word in call for word in sys.argv[1:]):
                ours, theirs = times(call, rows, columns, folder)
                print(
                    f"{call:62} {rows:7} x {columns:<5} {ours:7.3f} s, R {theirs:7.3f} s",
                    flush=True,
                )
