"""`--check`: run a script in R and its port in Python, in a scratch copy, and compare prints."""

import difflib
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, NamedTuple

from polyformula.errors import PolyformulaError
from polyformula.porter.documents import DOCUMENTS, Chunk, parts_of
from polyformula.porter.porting import ported, script_text
from polyformula.text.console import for_console
from polyformula.text.strings import quoted

TIME_LIMIT = 600  # seconds, for each of the two
MAX_FOLDER_BYTES = 1_000_000_000
_MOST_LINES = 40  # of each side of a difference
MARK = "\1line "
_STOPPED = "\1stopped: "
_RUN = """import polyformula, runpy, sys
polyformula.set_seed(1)
runpy.run_path(sys.argv[1], run_name="__main__")"""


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


def check(script: Path, port: Path) -> Check:
    return compared(script, printed_by_r(script), printed_by_port(script, port))


def printed_by_r(script: Path) -> str:
    """Both sides start from seed 1, and R reads each file where a port would."""
    with _scratch_copy(script) as moved, as_file(files(__package__) / "checking.R") as driver:
        text, copy = script_text(script), moved(script)
        _, t = ported(text, copy, copy.with_suffix(".py"))
        source = _code_alone(text, script, t.notes.get("paths", {}))
        copy.with_name("_checked.R").write_text(source, encoding="utf-8")
        return _run([find_r(), "--vanilla", driver, "_checked.R", MARK], copy.parent, "R")


def printed_by_port(script: Path, port: Path) -> str:
    """The port as it is now, with any edits. Of a notebook, the code."""
    source = port.read_text(encoding="utf-8")
    if port.suffix == ".ipynb":
        import nbformat

        cells = nbformat.reads(source, 4).cells
        source = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    with _scratch_copy(script) as moved:
        (folder := moved(port).parent).mkdir(parents=True, exist_ok=True)
        (folder / "_checked.py").write_text(source, encoding="utf-8")
        return _run([sys.executable, "-c", _RUN, "_checked.py"], folder, "The port")


@contextmanager
def _scratch_copy(script: Path) -> Iterator[Callable[[Path], Path]]:
    """Copy the script's folder and the files that it names above that; give each path's copy."""
    with tempfile.TemporaryDirectory() as scratch:

        def moved(path: Path) -> Path:
            return Path(scratch, *Path(os.path.abspath(path)).parts[1:])

        _copy(script.parent, moved(script).parent)
        for written in re.findall(r"""["'](\.\./[^"'\n]+)["']""", script_text(script)):
            if os.path.isfile(file := script.parent / written):
                moved(file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, moved(file))
        yield moved


def _copy(folder: Path, scratch: Path) -> None:
    size = 0
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        size += sum(Path(root, name).lstat().st_size for name in names)
        if size > MAX_FOLDER_BYTES:
            raise PolyformulaError(
                f"--check copies the script's folder, and {folder} holds more than 1 GB. "
                "Put the script and its data in a folder of their own."
            )
    shutil.copytree(
        folder, scratch, ignore=shutil.ignore_patterns(".*"), ignore_dangling_symlinks=True
    )


def _code_alone(text: str, script: Path, paths: Mapping[str, str]) -> str:
    """The R that runs, each line in its place, with the paths that the port uses."""
    code = ""
    for part in parts_of(text, script.suffix.lower() in DOCUMENTS):
        if isinstance(part, Chunk) and part.script.statements:
            source = part.script.statements[0].span.source  # type: ignore[union-attr]
            code += source[code.count("\n") :]
    for written, found in paths.items():
        code = code.replace(written, quoted(found))
    return code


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
