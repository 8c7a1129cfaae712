"""Run seeded problems in R ($RSCRIPT) and here, and compare their numbers."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import polyformula
from polyformula import r

DRIVER = """
for (p in strsplit(commandArgs(TRUE)[2], ",")[[1]])
  suppressMessages(library(p, character.only = TRUE))
setwd(commandArgs(TRUE)[1])
found <- Map(function(code, k) {
  d <- read.csv(paste0(k, ".csv")); set.seed(k)
  tryCatch(lapply(unname(suppressWarnings(suppressMessages(eval(parse(text = code))))),
    function(x) I(as.numeric(x))), error = function(e) conditionMessage(e))
}, unname(codes <- jsonlite::fromJSON("in.json")), seq_along(codes))
jsonlite::write_json(unname(found), "out.json", digits = I(17), na = "null", auto_unbox = TRUE)
"""


class Problem(NamedTuple):
    """Both sources read the frame `d`. R's ends in a list of vectors, and Python's sets `found`."""

    kind: str
    data: pd.DataFrame
    r: str
    python: str
    tolerance: float = 1e-7  # of each vector's largest value


def in_r(problems, packages):
    with tempfile.TemporaryDirectory() as folder:
        for k, problem in enumerate(problems, 1):
            problem.data.to_csv(Path(folder, f"{k}.csv"), index=False, na_rep="NA")
        Path(folder, "in.json").write_text(json.dumps([x.r for x in problems]))
        Path(folder, "driver.R").write_text(DRIVER)
        command = [os.environ["RSCRIPT"], Path(folder, "driver.R"), folder, ",".join(packages)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "out.json").read_text())


def here(problem, seed):
    names = {name: getattr(polyformula, name) for name in polyformula.__all__}
    names |= {"d": problem.data, "np": np, "r": r}
    polyformula.set_seed(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            exec(problem.python, names)
        except polyformula.PolyformulaError as error:
            return str(error)
    return [np.ravel(np.asarray(x, float), "F") for x in names["found"]]


def distance(ours, theirs):
    theirs = np.array(theirs, float)
    if ours.shape != theirs.shape or (np.isnan(ours) != np.isnan(theirs)).any():
        return np.inf
    size = np.nanmax(np.abs(theirs), initial=0)
    return np.nanmax(np.abs(ours - theirs), initial=0) / (size or 1)


def compare(problems, packages):
    """Print each disagreement and the worst distance of each kind, and exit."""
    gaps, failures = defaultdict(list), 0
    for seed, (problem, theirs) in enumerate(zip(problems, in_r(problems, packages)), 1):
        ours = here(problem, seed)
        if isinstance(ours, str) or isinstance(theirs, str):
            refusals = [x if isinstance(x, str) else "an answer" for x in (ours, theirs)]
            print(f"{seed}: {problem.r}\n  here: {refusals[0]}\n  in R: {refusals[1]}")
            failures += not isinstance(theirs, str)
            continue
        each = [distance(*pair) for pair in zip(ours, theirs, strict=True)]
        gaps[problem.kind].append(max(each))
        if max(each) > problem.tolerance:
            print(f"{seed}: {problem.r} {problem.data.shape}\n  ", *(f"{x:.1e}" for x in each))
            failures += 1
    for kind, each in gaps.items():
        print(f"{kind}: {len(each)}, median {np.median(each):.0e}, worst {max(each):.0e}")
    sys.exit(f"{failures} of {len(problems)} disagree" if failures else 0)
