"""Compare what models print with what R prints, on random formulas and data. Needs R ($RSCRIPT).

usage: python -m tests.tools.differential [--cases N] [--seed N] [--show N] [--kind KIND]
"""

import argparse
import contextlib
import difflib
import io
import itertools
import random
import re
import sys
import warnings
from collections import Counter

import numpy as np

from polyformula import PolyformulaError
from tests.conformance.casefile import same_print
from tests.tools.random_designs import glm_case, means_case, responses_case, strata_case
from tests.tools.random_models import random_case
from tests.tools.record import run_r

SEPARATOR = "#####\n"
FAILED = "R FAILED"
KINDS = {
    "lm": random_case,
    "strata": strata_case,
    "means": means_case,
    "glm": glm_case,
    "responses": responses_case,
}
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


def verdict(kind, ours, theirs, said, variables):
    if ours == theirs:
        return "identical"
    parts = list(zip(ours.split(SEPARATOR), theirs.split(SEPARATOR)))
    if FAILED in ours or FAILED in parts[0][1]:
        return "both refuse" if all(FAILED in text for text in parts[0]) else "DIFFERENT"
    if all(same_print(*map(with_long_decimals, pair)) for pair in parts):
        return "rounding tie"
    explain = lm_departure if kind == "lm" else design_departure
    return explain(parts, said, variables["fit"])


def design_departure(parts, said, fit):
    if any(re.search("separation|diverged|did not converge", text) for text in said):
        return "departure: no estimates exist, and we warn"
    steps = re.search(r"(?:Scoring iterations:|^\[1\]) (\d+)", parts[0][1])
    if steps and fit.deviance < 0.1 and fit.iter > int(steps[1]):
        return "departure: a response so small that R stops early"
    ours, theirs = zip(*[pair for pair in parts if not same_print(*pair)])
    if all(re.search(r" 0(\.0+)? +0(\.0+)? .* NaN +NA\n", text) for text in ours):
        return "departure: a contrast that the model makes zero, where R tests rounding noise"
    if all(same_print(*map(without_noise, pair)) for pair in zip(ours, theirs)):
        return "rounding noise in a value that is exactly zero"
    ranks = [re.findall(r"scheffe method with rank (\d+)", texts[-1]) for texts in (ours, theirs)]
    is_higher = all(ranks) and int(ranks[1][0]) > int(ranks[0][0])
    if is_higher or ("scheffe" in ours[-1] and "nonEst" in ours[-1]):
        return "departure: R's rank for Scheffe counts rounding, or what cannot be estimated"
    if re.search("tukey|dunnettx", ours[-1]) and all(map(agree_to_five_digits, ours, theirs)):
        return "departure: a critical value that R finds to five digits"
    strata = [stratum.parts for stratum in getattr(fit, "strata", {}).values()]
    if any((parts.qr.norms**2 <= 1e-5).any() for parts in strata):
        return "departure: R drops a column whose part in a stratum is small"
    return "DIFFERENT"


def agree_to_five_digits(ours, theirs):
    """Beside the largest number of the line."""
    pattern = r"-?\d+\.?\d*(?:e[-+]\d+)?"
    if re.sub(pattern, "", ours).split() != re.sub(pattern, "", theirs).split():
        return False
    for lines in zip(ours.split("\n"), theirs.split("\n")):
        first, second = (np.array(re.findall(pattern, line), float) for line in lines)
        if np.abs(first - second).max(initial=0) > 1e-5 * np.abs(second).max(initial=0):
            return False
    return True


def without_noise(text):
    return re.sub(
        r"[ \n]+", " ", re.sub(r"[ -]\d\.\d+e-(1[5-9]|[23]\d)|0\.0+e\+00", " 0", text)
    ).strip()


def lm_departure(parts, said, fit):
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
    parser.add_argument("--kind", choices=KINDS)
    options = parser.parse_args()
    makers = itertools.cycle([KINDS[options.kind]] if options.kind else KINDS.values())
    cases = [next(makers)(random.Random(f"{options.seed} {k}")) for k in range(options.cases)]
    counts = Counter()
    for number, (case, theirs) in enumerate(zip(cases, run_r([case.r for case in cases]))):
        ours, said, variables = run_python(case.python)
        found = verdict(case.kind, ours, theirs, said, variables)
        counts[case.kind, found] += 1
        if found == "DIFFERENT" and counts[case.kind, found] <= options.show:
            lines = difflib.unified_diff(theirs.split("\n"), ours.split("\n"), lineterm="", n=0)
            print(f"case {number}: {case.title}", *list(lines)[2:24], sep="\n", end="\n\n")
    print(f"seed {options.seed}:")
    for (kind, found), count in sorted(counts.items()):
        print(f"{count:6} {kind}: {found}")
    return any(found == "DIFFERENT" for _, found in counts)


if __name__ == "__main__":
    sys.exit(main())
