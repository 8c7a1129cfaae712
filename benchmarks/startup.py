"""Time from a cold process to a printed summary, beside statsmodels' formula interface.

usage: python -m benchmarks.startup    the median of nine alternating runs
"""

import statistics
import subprocess
import sys
import time

DATA = "import pandas as pd; d = pd.DataFrame({'x': range(50), 'y': [k % 7 for k in range(50)]})"
PROGRAMS = {
    "polyformula": "from polyformula import *; print(summary(lm('y ~ x + I(x^2)', data=d)))",
    "statsmodels": "import statsmodels.formula.api as smf; "
    "print(smf.ols('y ~ x + I(x**2)', d).fit().summary())",
}


def seconds(program):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"{DATA}\n{program}"], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    runs = [[seconds(program) for program in PROGRAMS.values()] for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*runs))
    print(f"polyformula {ours:.2f} s, statsmodels {theirs:.2f} s, ratio {ours / theirs:.2f}")
