"""Count correct digits on NIST's certified linear regression problems, with default settings.

usage: python -m tests.tools.nist FILE.dat...

The files are at https://www.itl.nist.gov/div898/strd/, and are not part of this project. Digits
are minus the base-10 logarithm of the worst relative error, or absolute where the truth is zero.
"""

import re
import sys
import warnings
from pathlib import Path

import numpy as np

from polyformula import PolyformulaWarning, coef, lm, summary


def correct_digits(text):
    """Of the coefficients and standard errors of the problem in a file of NIST's layout."""
    lines = text.splitlines()
    first, last = map(int, re.search(r"Data\s+\(lines (\d+) to (\d+)\)", text).groups())
    y, *predictors = np.array([line.split() for line in lines[first - 1 : last]], float).T
    rows = re.findall(r"^\s+B(\d+) +([-\d.E+]+) +([-\d.E+]+)\s*$", text, re.M)
    parameters, certified = np.split(np.array(rows, float), [1], axis=1)
    data = {f"x{k}": column for k, column in enumerate(predictors)}
    terms = "." if len(data) > 1 else f"poly(x0, {parameters.max():.0f}, raw = TRUE)"
    fit = lm(f"y ~ {terms}" + " - 1" * (0 not in parameters), data={"y": y, **data})
    errors = np.abs(coef(summary(fit)).to_numpy()[:, :2] - certified)
    return -np.log10(max(np.max(errors / np.where(certified, np.abs(certified), 1)), 1e-15))


if __name__ == "__main__":
    warnings.simplefilter("ignore", PolyformulaWarning)  # two of the problems are perfect fits
    for path in map(Path, sys.argv[1:]):
        print(f"{path.stem:10} {correct_digits(path.read_text()):4.1f}")
