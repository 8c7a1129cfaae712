"""Time the loops of loops.txt in R, and as `port` writes them. Needs R ($RSCRIPT).

usage: python -m benchmarks.loops [TEXT]    only the loops whose name holds TEXT
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

from benchmarks.beside_r import median_seconds, r_seconds, row
from polyformula import port
from tests.conformance.casefile import read_cases


def ported_seconds(source):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "loop.R")).write_text(source)
        (done,) = port(script)
        code = compile(done.output.read_text(), done.output, "exec")
        return median_seconds(partial(exec, code, {"__name__": "__main__"}))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Loop | polyformula (ms) | R (ms) | Lead |\n|---|--:|--:|--:|")
    for case in read_cases(Path(__file__).with_suffix(".txt")):
        if "".join(sys.argv[1:]) in case["name"]:
            theirs = r_seconds(f"loop <- function() {{ {case['R']} }}\nloop()")
            row(case["name"], ported_seconds(case["R"]), theirs)
