"""Running both sides, and lining up their prints."""

import difflib
import itertools
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, NamedTuple

from polyformula.errors import PolyformulaError
from polyformula.porter.checking.scratch import refuse_unless_confined, scratch_copy
from polyformula.porter.parts import rewritten, span_of, statements_of
from polyformula.porter.porting import Job, parts_of
from polyformula.porter.projects.paths import Paths
from polyformula.porter.projects.uses import Mover
from polyformula.porter.translation.names import is_call, keyed
from polyformula.syntax.deparse import backticked, deparse, deparse_lines
from polyformula.syntax.script import parse_script
from polyformula.syntax.tree import Empty, Node, Verbatim
from polyformula.text.console import for_console

TIME_LIMIT = 600  # seconds, for each of the two
_MOST_LINES = 40  # of each side of a difference
MARK = "\1line "
_STOPPED = "\1stopped: "


class Difference(NamedTuple):
    line: int
    in_r: list[str]
    in_python: list[str]


@dataclass(frozen=True, repr=False)
class Check:
    script: Path
    prints: int
    differences: list[Difference]
    failure: str  # the port's last words, if it stopped

    def __repr__(self) -> str:
        text = ""
        for line, in_r, in_python in self.differences:
            if self.failure and not in_python:
                continue
            shown = _quoted("R     ", in_r) + _quoted("Python", in_python)
            text += f"{self.script}:{line}: The prints differ.\n{shown}"
        text += f"{self.script}: The port stopped: {self.failure}\n" * bool(self.failure)
        count = len({difference.line for difference in self.differences})
        return for_console(
            f"{text}{self.script}: {max(0, self.prints - count)} of {self.prints} prints are R's."
        )


def _quoted(side: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - _MOST_LINES} more lines"] * (len(lines) > _MOST_LINES)
    return "".join(f"  {side} | {line}\n" for line in lines[:_MOST_LINES] + more)


def find_r() -> str:
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        raise PolyformulaError("--check needs R. Put Rscript on the PATH, or name it in $RSCRIPT.")
    return rscript


def check(job: Job) -> Check:
    return compared(job.script, printed_by_r(job), printed_by_port(job))


def printed_by_r(job: Job) -> str:
    """Both sides start from seed 1, and R reads each file where the port does."""
    beside = job.places.script.with_suffix(job.output.suffix)
    places = replace(job.places, output=beside, moved=Mover(*[job.places.moved.source] * 2))
    refuse_unless_confined(paths := Paths(parts_of(places), places))
    source = "".join(map(_as_r, statements_of(paths.mended())))
    with scratch_copy(paths) as copy_of, as_file(files(__package__) / "driver.R") as driver:
        (file := copy_of(beside).with_name("_checked.R")).write_text(source, encoding="utf-8")
        return _run([find_r(), "--vanilla", driver, file.name, MARK], file.parent, "R")


def printed_by_port(job: Job) -> str:
    """The port as it is now, with any edits. Of a notebook, the code."""
    source = job.output.read_text(encoding="utf-8")
    if job.output.suffix == ".ipynb":
        import nbformat

        cells = nbformat.reads(source, 4).cells
        source = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    with scratch_copy(Paths(parts_of(job.places), job.places)) as copy_of:
        (file := copy_of(job.places.output).with_name("_checked.py")).write_text(source, "utf-8")
        runner = [sys.executable, "-B", "-m", f"{__package__}.running"]
        return _run([*runner, file.name, copy_of(Path("/"))], file.parent, "The port")


def _as_r(statement: Node) -> str:
    """A statement's own text unless it has been changed, under its line's number."""

    def spelled(old: Node, node: Node) -> Node:
        if is_call(node, "()"):
            return Verbatim(deparse(node).replace("`()`", "(function(.f, ...) .f(...))", 1))
        if not is_call(node, "function"):
            return node
        *given, (_, body) = keyed(node)
        heads = (backticked(str(k)) + f" = {deparse(x)}" * (x != Empty()) for k, x in given)
        return Verbatim(f"function({', '.join(heads)}) {deparse(body)}")

    span = span_of(statement)
    text = span.source[span.start : span.end]
    with suppress(PolyformulaError):
        if parse_script(text).statements == [statement]:
            return f"#line {span.line}\n{text}\n"
    return f"#line {span.line}\n{' '.join(deparse_lines(rewritten(statement, spelled), 10**9))}\n"


def _run(command: list[Any], folder: Path, name: str) -> str:
    settings = {**os.environ, "MPLBACKEND": "Agg", "PYTHONUTF8": "1", "TZ": "UTC"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, capture_output=True,
            encoding="utf-8", errors="replace", timeout=TIME_LIMIT, check=False,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise PolyformulaError(f"{name} ran for more than {TIME_LIMIT} seconds.") from None
    last_words = done.stderr.strip().rpartition("\n")[2]
    return done.stdout + f"{_STOPPED}{last_words}" * bool(done.returncode)


def compared(script: Path, in_r: str, in_python: str) -> Check:
    """`_` counts as `.`, since a `Call:` shows Python's name for a variable."""
    if _STOPPED in in_r:
        raise PolyformulaError(f"R stopped: {in_r.partition(_STOPPED)[2]}")
    in_python, _, failure = in_python.partition(_STOPPED)
    before, *pieces = re.split(f"{MARK}(\\d+)\n", in_r)
    starts = [(1, before), *zip(map(int, pieces[::2]), pieces[1::2])]
    theirs = "".join(text for _, text in starts).splitlines()
    owners = [line for line, text in starts for _ in range(text.count("\n"))] + [starts[-1][0]] * 2
    ours, differences = in_python.splitlines(), []
    left, right = ([x.replace("_", ".") for x in lines] for lines in (theirs, ours))
    matcher = difflib.SequenceMatcher(None, left, right, autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind == "equal":
            continue
        extra = ours[c:d]
        for line, places in itertools.groupby(range(a, b) or [a], owners.__getitem__):
            differences.append(Difference(line, [theirs[k] for k in places if k < b], extra))
            extra = []
    return Check(script, sum(bool(text) for _, text in starts), differences, failure)
