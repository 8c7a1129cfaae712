"""Compare random calls of base R's functions with R itself ($RSCRIPT).

usage: python -m tests.tools.random_calls [COUNT [SEED [PATTERN]]]
       python -m tests.tools.random_calls record      the sample that the tests replay

Each call is a template of calls.txt filled with random values, which may have NA, names, no
elements or one. Our side is the Python that the porter makes of it.
"""

import contextlib
import io
import json
import linecache
import random
import re
import sys
import warnings
from collections import Counter
from pathlib import Path

from polyformula import PolyformulaError, set_seed
from polyformula.porter.parts import chunk_of
from polyformula.porter.stages import translate
from polyformula.porter.translation.python import source_of
from tests.conformance.casefile import same_print
from tests.tools.record import run_r

TEMPLATES = [
    line
    for line in Path(__file__).with_name("calls.txt").read_text().splitlines()
    if line[:1].strip("#")
]
RECORDING = Path(__file__).parents[1] / "functions" / "random_calls.json"
WORDS = ["a", "b", "B", "ab", "low", "High", "x y", "a.1", "zed"]


class Values:
    """Makes the R source of random values. All vectors of one call have the same length."""

    def __init__(self, rng):
        self.rng, self.n = rng, rng.choice([0, 1, 1, 2, 3, 4, 5, 6, 6, 8, 12, 30])

    def _vector(self, draw, empty, na=True, named=True, n=None):
        rng, n = self.rng, self.n if n is None else n
        share = rng.choice([0, 0, 0.25]) * na
        cells = ["NA" if k and rng.random() < share else draw() for k in range(n)]
        if named and rng.random() < 0.25:
            cells = [f"e{k + 1} = {cell}" for k, cell in enumerate(cells)]
        return f"c({', '.join(cells)})" if n else empty

    def num(self, **how):
        size, decimals = self.rng.choice([1, 1, 10, 1000]), self.rng.choice([1, 2, 4])
        return self._vector(
            lambda: repr(round(self.rng.gauss(0.5, 1) * size, decimals) + 0.03125),
            "numeric(0)",
            **how,
        )

    def full(self):
        return self.num(na=False, named=False)

    def int(self, **how):
        return self._vector(lambda: f"{self.rng.randint(1, 6)}L", "integer(0)", na=False, **how)

    def prob(self):
        return self._vector(lambda: str(self.rng.randint(1, 99) / 100), "numeric(0)")

    def lgl(self, **how):
        return self._vector(lambda: self.rng.choice(["TRUE", "FALSE"]), "logical(0)", **how)

    def chr(self, **how):
        words = self.rng.sample(WORDS, self.rng.randint(1, 4))
        return self._vector(lambda: f'"{self.rng.choice(words)}"', "character(0)", **how)

    def fac(self, **how):
        return f"factor({self.chr(named=False, **how)})"

    def group(self):
        return self.rng.choice(
            [self.fac, lambda: self.chr(named=False), lambda: self.int(named=False)]
        )()

    def date(self):
        day = lambda: f'"2024-{self.rng.randint(1, 12):02}-{self.rng.randint(1, 28):02}"'  # noqa: E731
        return (
            f"as.Date({self._vector(day, 'as.Date(character(0))', named=False, n=max(self.n, 1))})"
        )

    def numeric(self):
        return self.rng.choice([self.num, self.num, self.int, self.lgl])()

    def any(self):
        return self.rng.choice([self.num, self.int, self.lgl, self.chr, self.fac])()

    def index(self):
        rng, n = self.rng, max(self.n, 1)
        places = [rng.randint(1, n) for _ in range(rng.randint(1, 3))]
        return rng.choice(
            [
                f"c({', '.join(map(str, places))})",
                f"-{places[0]}",
                str(places[0]),
                self.lgl(named=False),
                f"1:{n}",
            ]
        )

    def mat(self, rows=None, columns=None):
        rows, columns = rows or max(self.n, 1) % 7 or 2, columns or self.rng.randint(1, 3)
        names = [
            self.rng.choice(["NULL", f'paste0("{x}", 1:{k})'])
            for x, k in (("r", rows), ("c", columns))
        ]
        values = self.num(na=False, named=False, n=rows * columns)
        dimnames = f", dimnames = list({', '.join(names)})" * (names != ["NULL"] * 2)
        return f"matrix({values}, {rows}{dimnames})"

    def square(self):
        return self.mat(3, 3)

    def frame(self):
        n = max(self.n, 1)
        how = {"named": False, "n": n}
        rows = self.rng.choice(["", "", f', row.names = paste0("r", 1:{n})'])
        numbers = f"x = {self.num(**how)}, k = {self.int(**how)}"
        return f"data.frame({numbers}, g = {self.fac(n=n)}, s = {self.chr(**how)}{rows})"

    def table(self):
        n = self.n + 2
        return f"table(a = {self.fac(na=False, n=n)}, b = {self.int(named=False, n=n)})"

    def small(self):
        return str(self.rng.randint(1, 3))

    def flag(self):
        return self.rng.choice(["TRUE", "FALSE"])


def random_call(rng, templates):
    values = Values(rng)
    return re.sub(r"\{(\w+)\}", lambda found: getattr(values, found[1])(), rng.choice(templates))


def run_port(source):
    """Without the layout, which takes longer than the rest."""
    t = translate([chunk_of(source)], Path(), Path(), None)
    code = "from polyformula import *\nfrom polyformula import r\n"
    code += source_of(t.code[0])
    if t.gaps:
        raise PolyformulaError(t.gaps[0].reason)
    linecache.cache["<port>"] = (len(code), None, code.splitlines(True), "<port>")
    exec(compile(code, "<port>", "exec"), {})


def our_print(source):

    output = io.StringIO()
    set_seed(1)
    with contextlib.redirect_stdout(output), warnings.catch_warnings(action="ignore"):
        try:
            run_port(source)
        except PolyformulaError as error:
            return f"REFUSED: {error}\n"
        except Exception as error:
            return f"CRASHED: {error!r}\n"
    return output.getvalue()


def verdict(call, ours, theirs):
    if (
        theirs.endswith("(0)\n")
        and re.match("named |< table of extent 0", ours)
        and "table(" in call
    ):
        return "an empty table stays a table"
    if "R FAILED" in theirs:
        return {"REFUSED": "both refuse", "CRASHED": "differs"}.get(ours[:7], "R alone refuses")
    return "same" if same_print(ours.rstrip("\n"), theirs.rstrip("\n")) else "differs"


def prints_in_r(count, seed, pattern=""):
    rng = random.Random(seed)
    templates = [template for template in TEMPLATES if re.search(pattern, template)]
    calls = [random_call(rng, templates) for _ in range(count)]
    return zip(calls, run_r([f"set.seed(1)\n{call}" for call in calls]))


if __name__ == "__main__" and sys.argv[1:] == ["record"]:
    RECORDING.write_text(json.dumps(dict(prints_in_r(800, 1)), indent=0) + "\n")
elif __name__ == "__main__":
    count, seed, pattern = [*sys.argv[1:], *["2000", "1", ""][len(sys.argv) - 1 :]]
    tally = Counter()
    for call, theirs in prints_in_r(int(count), int(seed), pattern):
        tally[found := verdict(call, ours := our_print(call), theirs)] += 1
        if found == "differs":
            print(f"=== {call}\n--- R\n{theirs}--- polyformula\n{ours}")
    print(dict(tally))
    sys.exit(bool(tally["differs"]))
