"""Time fit + summary for polyformula and its peers on the same rows, in one run.

usage: python -m benchmarks.peers [--seed N] [WORKLOAD...]

Needs pyfixest, and R with fixest ($RSCRIPT). Each figure is a median of three, in milliseconds.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import timeit
import warnings
from pathlib import Path

import formulaic
import pyfixest
import statsmodels.api as sm

from benchmarks.beside_r import milliseconds
from benchmarks.workloads import WORKLOADS, fit_and_summarise, make_frame

PEERS = ("R lm", "R fixest", "statsmodels", "pyfixest")


def with_statsmodels(formula, data):
    result = sm.OLS(*formulaic.model_matrix(formula.replace("^", "**"), data)).fit()
    return result.pvalues, result.rsquared, result.f_pvalue


def with_pyfixest(formula, data):
    return pyfixest.feols(formula.replace("^", "**"), data, vcov="iid").tidy()


def seconds(job, formula, data):
    job(formula, data)
    number = max(1, 20000 // max(len(data), 100))
    times = timeit.repeat(lambda: job(formula, data), number=number, repeat=3)
    return statistics.median(times) / number


def r_seconds(name, formula, data):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        data.to_csv(file.name, index=False)
        script = Path(__file__).with_name("peers.R")
        command = [os.environ.get("RSCRIPT", "Rscript"), script, file.name, name, formula]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = (line.split("\t") for line in lines.splitlines())
    return {row[0]: float(row[2]) / 1000 for row in rows}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Formula | Rows | polyformula |", " | ".join(PEERS), "| Lead |")
    print("|---" + "|--:" * 7 + "|")
    leads = []
    for name in options.names:
        formula, rows = WORKLOADS[name]["formula"], WORKLOADS[name]["rows"]
        data = make_frame(rows, options.seed)
        peers = r_seconds(name, formula, data)
        peers["statsmodels"] = seconds(with_statsmodels, formula, data)
        peers["pyfixest"] = seconds(with_pyfixest, formula, data)
        own = seconds(fit_and_summarise, formula, data)
        leads.append(min(peers.values()) / own)
        times = [milliseconds(peers[peer]) if peer in peers else "fails" for peer in PEERS]
        cells = f"`{formula}`", f"{rows:,}", milliseconds(own), *times, f"{leads[-1]:.1f}x"
        print("|", " | ".join(cells), "|", flush=True)
    print(f"\nGeometric mean of the leads: {statistics.geometric_mean(leads):.1f}x")
