"""Time each feature beside R, from the paired snippets in width/. Needs R ($RSCRIPT).

usage: python -m benchmarks.beside_r [TEXT]    only the cases whose "file: name" holds TEXT

A snippet's last line is timed, and the lines before it set it up. `make_data(n)` gives the same
random frame in both languages. Each figure is the median of five rounds.
"""

import contextlib
import io
import json
import linecache
import statistics
import sys
import timeit
import warnings
from pathlib import Path

from tests.conformance.casefile import read_cases
from tests.tools.record import run_r

ROUNDS, ROUND_SECONDS, LONG_SECONDS = 5, 0.1, 5

R_PRELUDE = f"""
make_data <- function(n) {{
  set.seed(1)
  d <- data.frame(x = runif(n, 5, 15), z1 = rnorm(n), z2 = rnorm(n), w = runif(n, 1, 9),
                  g = factor(sample(c("a", "b", "c", "d", "e"), n, replace = TRUE)))
  d$y <- 50 + d$x^3 / 150 + d$z1 - d$z2 + as.integer(d$g) + rnorm(n, 0, 3)
  d
}}
seconds <- function(job) {{
  sink(nullfile()); on.exit(sink())
  once <- function(count) {{
    start <- Sys.time()
    for (i in seq_len(count)) job()
    as.numeric(Sys.time() - start, units = "secs") / count
  }}
  first <- once(1)
  if (first > {LONG_SECONDS}) return(first)
  count <- ceiling({ROUND_SECONDS} / min(first, once(1), once(1)))
  median(replicate({ROUNDS}, once(count)))
}}
"""
PYTHON_PRELUDE = """
import numpy as np
from polyformula import *
def make_data(n):
    set_seed(1)
    d = data_frame(x=runif(n, 5, 15), z1=rnorm(n), z2=rnorm(n), w=runif(n, 1, 9),
                   g=factor(sample(["a", "b", "c", "d", "e"], n, replace=True)))
    d["y"] = 50 + d.x**3 / 150 + d.z1 - d.z2 + (d.g.cat.codes + 1) + rnorm(n, 0, 3)
    return d
"""


def r_seconds(snippet):
    *setup, job = snippet.strip().split("\n")
    lines = [R_PRELUDE, *setup, f"cat('\\n', seconds(function() {{ {job} }}))"]
    return json.loads(run_r(["\n".join(lines)])[0].strip().split("\n")[-1])


def python_seconds(snippet):
    *setup, job = snippet.strip().split("\n")
    source, variables = "\n".join([PYTHON_PRELUDE, *setup, "def job():", f"    {job}\n"]), {}
    linecache.cache["<case>"] = (len(source), None, source.splitlines(True), "<case>")
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(source, "<case>", "exec"), variables)
        return median_seconds(variables["job"])


def median_seconds(job):
    if (first := timeit.timeit(job, number=1)) > LONG_SECONDS:
        return first
    count = int(ROUND_SECONDS / min(first, timeit.timeit(job, number=1))) + 1
    return statistics.median(timeit.repeat(job, number=count, repeat=ROUNDS)) / count


def milliseconds(seconds):
    return f"{1000 * seconds:,.0f}" if seconds > 0.1 else f"{1000 * seconds:.3g}"


def row(name, ours, theirs):
    cells = (
        name,
        milliseconds(ours),
        milliseconds(theirs),
        f"{theirs / ours:.{1 + (theirs < ours)}f}x",
    )
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Task | polyformula (ms) | R (ms) | Lead |\n|---|--:|--:|--:|")
    for path in sorted(Path(__file__).with_name("width").glob("*.txt")):
        for case in read_cases(path):
            if "".join(sys.argv[1:]) in f"{path.stem}: {case['name']}":
                theirs = r_seconds(case["R"])
                row(case["name"], python_seconds(case["Python"]), theirs)
