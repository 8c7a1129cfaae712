"""Time whole processes: imports, a first summary, the command, porting, and a small port's run.

usage: python -m benchmarks.startup    the median of five alternating runs
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.workloads import make_frame
from tests.tools.record_ports import FOLDER

DATA = "import pandas as pd; d = pd.DataFrame({'x': range(50), 'y': [k % 7 for k in range(50)]})"
OURS = "from polyformula import lm, summary; print(summary(lm('y ~ x + I(x^2)', data=d)))"
THEIRS = (
    "import statsmodels.formula.api as smf; print(smf.ols('y ~ x + I(x**2)', d).fit().summary())"
)
SMALL = "fit <- lm(dist ~ speed, data = cars)\nsummary(fit)\nround(mean(resid(fit)^2), 2)\n"
COMMAND = "-m", "polyformula"
PROCESSES = {
    "`import polyformula`": ["-c", "import polyformula"],
    "`import pandas`": ["-c", "import pandas"],
    "a printed summary": ["-c", f"{DATA}\n{OURS}"],
    "the same by statsmodels": ["-c", f"{DATA}\n{THEIRS}"],
    "the command, on `cars`": [*COMMAND, "cars", "dist ~ speed"],
    "the command, on a file of 100 MB": [*COMMAND, "large.csv", "y ~ poly(x, 3) + g"],
    "porting 3 lines": [*COMMAND, "port", "small.R", "--force"],
    "running that port": ["small.py"],
    "porting 2,000 lines": [*COMMAND, "port", "long.R", "--force"],
}


def long_script(lines):
    """The tests' tutorials end to end, as often as it takes."""
    text, scripts = "", [x.read_text("utf-8") for x in sorted(FOLDER.glob("*.R"))]
    while text.count("\n") < lines:
        text += scripts[0]
        scripts.append(scripts.pop(0))
    return text


def seconds(arguments, folder):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode and done.stderr:  # a port with a gap has a status too
        raise SystemExit(done.stderr)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "small.R").write_text(SMALL)
        Path(folder, "long.R").write_text(long_script(2000), "utf-8")
        make_frame(10**6, 0).to_csv(Path(folder, "large.csv"), index=False)
        runs = [[seconds(each, folder) for each in PROCESSES.values()] for _ in range(5)]
    print("| Process | Seconds |\n|---|--:|")
    for name, times in zip(PROCESSES, zip(*runs)):
        print(f"| {name} | {statistics.median(times):.2f} |")
