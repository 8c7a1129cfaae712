"""Compare random small programs in R itself ($RSCRIPT), as a careful port and as a plain port.

usage: python -m tests.tools.random_programs [COUNT [SEED]] [--careful | --plain]
       python -m tests.tools.random_programs again FILE  those that an earlier run wrote to FILE
       python -m tests.tools.random_programs record      the sample that the tests replay

A program is a few statements of programs.txt, over values that may have NA, NaN, names, no elements
or unequal lengths. It ends before the first statement that fails in R. Each statement of a port
must print what R printed, or be a gap. `--careful` and `--plain` try only that port.
"""

import ast
import contextlib
import gc
import io
import itertools
import json
import random
import re
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path

from polyformula import PolyformulaError, port
from polyformula.errors import DEPARTURES
from tests.conformance.casefile import same_print
from tests.tools.record import run_r

RECORDING = Path(__file__).parents[1] / "porter" / "random_programs.json"
BATCH = 100  # programs to a script: a port's start costs more than a program does
PORTS = ["careful", "plain"]
MARK = re.compile(r"@(\d+)\.(\d+)\n")
VECTORS = ["num", "num", "int", "lgl", "chr", "fac", "date", "span"]
UNIONS = {
    "number": ["num", "num", "int", "lgl"],
    "vector": VECTORS,
    "any": [*VECTORS, "mat", "mat", "list", "list", "frame", "frame", "cells"],
}
WORST_FIRST = ["crashes", "differs", "says that it differs", "has a gap", "same"]


def read_templates():
    templates = defaultdict(list)
    for line in Path(__file__).with_name("programs.txt").read_text().splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            kind = heading[1]
        elif line[:1].strip("#"):
            templates[kind].append(line)
    return templates


TEMPLATES = read_templates()


class Program:
    """Its variables end in its number, so that many programs can share a script."""

    def __init__(self, rng, number):
        self.rng, self.n = rng, rng.choice([1, 2, 3, 3, 4, 4, 5, 6])
        self.names = (f"{a}{b}{number}" for a in "vwyz" for b in "abcdefghjklmnpqrstuvwxyz")
        self.variables, self.statements = defaultdict(list), []
        for _ in range(rng.randint(2, 4)):
            source = self.filled(rng.choice(TEMPLATES["statement"]), rng.choice([1, 1, 2]))
            self.statements.append(source)

    def filled(self, template, depth):
        own = {"n": str(self.n)}

        def fill(found):
            hole = found[1]
            if hole in ("k", "i", "f"):
                own[hole] = own.get(hole) or next(self.names)
            elif hole[0] == "@":
                own["@"] = self.variable(hole[1:]) if hole[1:] else own["@"]
                return own["@"]
            return own.get(hole) or self.expression(hole, depth)

        return re.sub(r"\{(@?\w*)\}", fill, template)

    def variable(self, kind):
        if not self.variables[kind] or self.rng.random() < 0.3:
            source, name = self.literal(kind), next(self.names)
            self.statements.append(f"{name} <- {source}")
            self.variables[kind].append(name)
        return self.rng.choice(self.variables[kind])

    def expression(self, kind, depth):
        kind = self.rng.choice(UNIONS.get(kind, [kind]))
        if kind not in TEMPLATES:
            return self.literal(kind)
        if depth and self.rng.random() < 0.8:
            return self.filled(self.rng.choice(TEMPLATES[kind]), depth - 1)
        is_long = kind in ("frame", "mat", "list", "cells")
        return self.variable(kind) if is_long or self.rng.random() < 0.7 else self.literal(kind)

    def vector(self, cells, empty="", gaps=("NA",)):
        """With no `empty` form it fits a frame: it has the usual length, and no names."""
        rng = self.rng
        size = rng.choice([0, 1, 2, self.n + 1]) if empty and rng.random() < 0.15 else self.n
        share = rng.choice([0, 0, 0.35])
        drawn = [rng.choice(gaps if k and rng.random() < share else cells) for k in range(size)]
        if empty and rng.random() < 0.2:
            drawn = [f"{name} = {cell}" for name, cell in zip("abcdefg", drawn)]
        return f"c({', '.join(drawn)})" if size else empty

    def literal(self, kind):
        rng, n = self.rng, self.n
        numbers = ["0", "1", "2", "3", "-1", "0.5", "2.25", "-1.75", "10", "0.125", "1500"]
        whole, words = ["1L", "2L", "3L", "4L"], ['"a"', '"b"', '"c"', '"B"', '"ab"']
        days = [f'"2024-{month:02}-{day:02}"' for month in (1, 3, 7) for day in (1, 15)]
        match kind:
            case "num":
                return self.vector(numbers, "numeric(0)", ("NA", "NA", "NaN", "Inf"))
            case "column":
                return self.vector(numbers)
            case "int":
                return self.vector(whole, "integer(0)")
            case "lgl":
                return self.vector(["TRUE", "FALSE"], "logical(0)")
            case "chr":
                return self.vector(words, "character(0)")
            case "groups":
                return self.vector(words[:3])
            case "fac":
                return f"factor({self.vector(words)})"
            case "date":
                return f"as.Date({self.vector(days)})"
            case "span":
                return f"(as.Date({self.vector(days)}) - as.Date({rng.choice(days)}))"
            case "one":
                return rng.choice([*numbers[:4], *numbers[5:7], "2L", "NA"])
            case "flag":
                return rng.choice(["TRUE", "FALSE"])
            case "small" | "two":
                return str(rng.randint(1, 3 if kind == "small" else 2))
            case "rows":
                place, mask = rng.randint(1, n), self.vector(["TRUE", "FALSE"])
                return rng.choice([f"{place}", f"-{place}", f"c({place}, 1)", f"{place}:{n}", mask])
            case "index":
                odd = [
                    "0",
                    f"{n + 1}",
                    '"a"',
                    'c("b", "z")',
                    "c(1, NA)",
                    "c(TRUE, FALSE)",
                    "-(1:2)",
                ]
                return rng.choice(odd) if rng.random() < 0.3 else self.literal("rows")
            case "mat":
                names = rng.choice(["", "", ', dimnames = list(NULL, c("u", "v"))'])
                return f"matrix(c({self.vector(numbers)}, {self.vector(numbers)}), {n}{names})"
            case "list":
                return f"list(p = {self.literal('num')}, q = {self.literal(rng.choice(VECTORS))})"
            case "cells":
                return f"sapply(1:2, function(v) list(p = v / 2, q = {self.literal('chr')}))"
            case "table":
                return f"table({self.vector(words)})"
        x, g, s = map(self.literal, ("column", "fac", "groups"))
        rows = rng.choice(["", "", "", f', row.names = paste0("r", 1:{n})'])
        return f"data.frame(x = {x}, k = {self.vector(whole)}, g = {g}, s = {s}{rows})"


def marked(number, statements):
    return "".join(f'cat("@{number}.{k}\\n")\n{x}\n' for k, x in enumerate(statements))


def by_statement(printed):
    """What follows each mark, by the numbers of its program and its statement."""
    parts = MARK.split(printed)
    return {(int(a), int(b)): text for a, b, text in zip(parts[1::3], parts[2::3], parts[3::3])}


def programs_in_r(count, seed):
    rng = random.Random(seed)
    return with_prints([Program(rng, number).statements for number in range(count)])


def with_prints(programs):
    """For each program, its statements up to the first that fails, each with what R prints."""
    prints = by_statement("".join(run_r([marked(*each) for each in enumerate(programs)])))
    for number, statements in enumerate(programs):
        pairs = ((x, prints.get((number, k), "R FAILED")) for k, x in enumerate(statements))
        yield list(itertools.takewhile(lambda pair: "R FAILED" not in pair[1], pairs))


def run_port(programs, is_tried):
    """What each statement prints, and the reason for each gap, refusal or crash."""
    source = "".join(marked(k, [x for x, _ in each]) for k, each in enumerate(programs))
    places = [(k, j) for k, each in enumerate(programs) for j in range(len(each))]
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "programs.R")).write_text(source)
        (done,) = port(script, run=is_tried, seconds=600)
        failures = {places[(line - 1) // 2]: reason for line, reason in done.gaps}
        output, variables, stopped, place = io.StringIO(), {}, set(), (-1, 0)
        departing = {}
        token = DEPARTURES.set(heard := [])
        with contextlib.redirect_stdout(output), warnings.catch_warnings(action="ignore"):
            lines = (text := done.output.read_text()).splitlines()
            for node in ast.parse(text).body:
                if found := re.search(r"@(\d+)\.(\d+)", lines[node.lineno - 1]):
                    place = int(found[1]), int(found[2])
                if place[0] in stopped:
                    continue
                try:
                    exec(compile(ast.Module([node], []), done.output, "exec"), variables)
                except Exception as error:
                    # The trial would have made a gap of a refusal.
                    is_refusal = isinstance(error, PolyformulaError) and not is_tried
                    failures[place] = str(error) if is_refusal else f"CRASH {error!r}"
                    stopped.add(place[0])
                if heard:  # the trial makes these a comment
                    departing[place[0]] = heard.pop()
                    heard.clear()
        DEPARTURES.reset(token)
    return by_statement(output.getvalue()), failures, departing


def verdicts(programs, is_tried):
    """For each program its verdict, with an account of the first statement that earned it."""
    prints, failures, departing = run_port(programs, is_tried)
    for number, program in enumerate(programs):
        found = [("same", "")]
        for k, (_, theirs) in enumerate(program):
            ours, failure = prints.get((number, k)), failures.get((number, k))
            source = "\n".join(x for x, _ in program[: k + 1])
            if failure:
                verdict = "crashes" if failure.startswith("CRASH") else "has a gap"
                found.append((verdict, f"{source}\n--- why\n{failure}\n"))
            elif ours is not None and ours != theirs and not same_print(ours, theirs):
                verdict = "says that it differs" if number in departing else "differs"
                found.append((verdict, f"{source}\n--- R\n{theirs}--- port\n{ours}"))
        yield min(found, key=lambda each: WORST_FIRST.index(each[0]))


def drawn(count, seed):
    for start in range(0, count, 1000):
        yield from programs_in_r(min(1000, count - start), f"{seed}.{start}")


def reported(path):
    sources = re.findall(r"^=== (?!tally).*\n((?:.+\n)+?)---", Path(path).read_text(), re.M)
    return with_prints([source.splitlines() for source in dict.fromkeys(sources)])


def compare(programs, ports):
    """The tally so far follows each thousand, so a run that is cut short still has its figures."""
    tally = Counter()
    while batch := list(itertools.islice(programs, BATCH)):
        tally.update(programs=len(batch), statements=sum(map(len, batch)))
        for results in zip(*(verdicts(batch, name == "plain") for name in ports)):
            tally.update(f"{name} {verdict}" for name, (verdict, _) in zip(ports, results))
            tally["careful and plain disagree"] += len({verdict for verdict, _ in results}) > 1
            for (verdict, account), name in dict(zip(results[::-1], ports[::-1])).items():
                if verdict != "same":
                    print(f"=== {name} {verdict}\n{account}", flush=True)
        if not tally["programs"] % 1000:
            print("=== tally", dict(sorted(tally.items())), flush=True)
    if tally["programs"] % 1000:
        print("=== tally", dict(sorted(tally.items())))


def main(arguments):
    ports = [name for name in PORTS if f"--{name}" in arguments] or PORTS
    match [each for each in arguments if not each.startswith("--")]:
        case ["record"]:
            RECORDING.write_text(json.dumps(list(programs_in_r(300, 1)), indent=0) + "\n")
        case ["again", path]:
            compare(reported(path), ports)
        case given:
            compare(drawn(*map(int, given), *[1000, 1][len(given) :]), ports)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # syntax trees are many small objects, and seldom garbage
    main(sys.argv[1:])
