"""Compare summary, anova and predictions with R's on random formulas and data. Needs R ($RSCRIPT).

usage: python -m tests.tools.differential [--cases N] [--seed N] [--show N]
"""

import argparse
import contextlib
import difflib
import io
import random
import re
import sys
import warnings
from collections import Counter

from polyformula import PolyformulaError
from tests.conformance.casefile import same_print
from tests.tools.random_models import random_case
from tests.tools.record import run_r

SEPARATOR = "#####\n"
FAILED = "R FAILED"
NOT_ESTIMABLE = 'attr(,"non-estim")'


def run_python(source):
    """What the source prints, the warnings that it gives, and its variables."""
    output, variables = io.StringIO(), {"__name__": "__main__"}
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(output):
        warnings.simplefilter("always")
        try:
            exec("from polyformula import *\n" + source, variables)
        except PolyformulaError as error:
            print(FAILED, error)
    return output.getvalue(), [str(warning.message) for warning in caught], variables


def verdict(ours, theirs, said, variables):
    if ours == theirs:
        return "identical"
    parts = list(zip(ours.split(SEPARATOR), theirs.split(SEPARATOR)))
    if FAILED in ours or FAILED in parts[0][1]:
        return "both refuse" if all(FAILED in text for text in parts[0]) else "DIFFERENT"
    if all(same_print(*map(with_long_decimals, pair)) for pair in parts):
        return "rounding tie"
    fit = variables["fit"]
    if fit.rank > int(parts[0][1].split()[1]):
        return "departure: we fit a column that R drops"
    if not fit.rank and same_print(*parts[-2]):
        return "departure: no coefficients, where R miscounts rows and ignores new data"
    if fit.df_residual and any(re.search("perfect fit|is constant", text) for text in said):
        return "departure: perfect fit or constant response, where R prints rounding noise"
    found = "rounding noise in a listed residual that is exactly zero"
    if lists_a_zero_residual(fit):
        parts = [tuple(map(without_residuals, pair)) for pair in parts]
    our_rows, their_rows = parts[-1]
    if FAILED in their_rows:
        found, parts = "departure: we predict where R fails", parts[:-1]
    elif NOT_ESTIMABLE in their_rows:
        found = "departure: R calls a row of the fit itself not estimable"
        parts[-1] = our_rows, their_rows.partition(NOT_ESTIMABLE)[0]
    return found if all(same_print(*pair) for pair in parts) else "DIFFERENT"


def lists_a_zero_residual(fit):
    sizes = fit.residuals.abs()
    return fit.df_residual <= 5 and sizes.min() < 1e-9 * sizes.max()


def with_long_decimals(text):
    """The last of ten or more digits may tie in a whole number too."""
    return re.sub(r"(?<![\d.])(\d{9})(\d+)(?![\d.])", r"\1.\2", text)


def without_residuals(text):
    return re.sub(r"Residuals:\n.*?\n\n", "", text, flags=re.S)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--show", type=int, default=5)
    options = parser.parse_args()
    cases = [random_case(random.Random(f"{options.seed} {k}")) for k in range(options.cases)]
    counts = Counter()
    for number, (case, theirs) in enumerate(zip(cases, run_r([case.r for case in cases]))):
        ours, said, variables = run_python(case.python)
        found = verdict(ours, theirs, said, variables)
        counts[found] += 1
        if found == "DIFFERENT" and counts[found] <= options.show:
            lines = difflib.unified_diff(theirs.split("\n"), ours.split("\n"), lineterm="", n=0)
            print(f"case {number}: {case.title}", *list(lines)[2:24], sep="\n", end="\n\n")
    print(f"seed {options.seed}:", *(f"{n:6} {name}" for name, n in counts.most_common()), sep="\n")
    return bool(counts["DIFFERENT"])


if __name__ == "__main__":
    sys.exit(main())
