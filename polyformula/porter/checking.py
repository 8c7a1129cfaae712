"""`--check`: run a script in R and its port in Python, in a scratch copy, and compare prints."""

import difflib
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, Literal, NamedTuple

from polyformula.errors import PolyformulaError
from polyformula.porter.documents import DOCUMENTS, Chunk, parts_of
from polyformula.porter.porting import ported, script_text
from polyformula.text.console import for_console
from polyformula.text.strings import quoted

TIME_LIMIT = 600  # seconds, for each of the two
MAX_FOLDER_BYTES = 1_000_000_000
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
            shown = [f"  R      | {x}\n" for x in in_r[:8]] + [
                f"  Python | {x}\n" for x in in_python[:8]
            ]
            text += f"{self.script}:{line}: The prints differ.\n{''.join(shown)}"
        text += f"{self.script}: The port stopped: {self.failure}\n" * bool(self.failure)
        count = len({difference.line for difference in self.differences})
        return for_console(
            f"{text}{self.script}: {max(0, self.prints - count)} of {self.prints} prints are R's."
        )


def find_r() -> str:
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        raise PolyformulaError("--check needs R. Put Rscript on the PATH, or name it in $RSCRIPT.")
    return rscript


def check(script: Path) -> Check:
    return compared(script, printed_by("R", script), printed_by("Python", script))


def printed_by(language: Literal["R", "Python"], script: Path) -> str:
    """Both start from seed 1, and read each file where the port does."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        as_file(files(__package__) / "checking.R") as driver,
    ):
        text, folder = script_text(script), Path(scratch, language)
        _copy(script.parent, folder)
        source, t = ported(text, folder / script.name, folder / "_checked.py")
        if language == "Python":
            (folder / "_checked.py").write_text(source, encoding="utf-8")
            return _run([sys.executable, "-c", _RUN, "_checked.py"], folder)
        source = _code_alone(text, script, t.notes.get("paths", {}))
        (folder / "_checked.R").write_text(source, encoding="utf-8")
        return _run([find_r(), "--vanilla", driver, "_checked.R", MARK], folder)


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


def _run(command: list[Any], folder: Path) -> str:
    settings = {**os.environ, "MPLBACKEND": "Agg", "PYTHONUTF8": "1", "TZ": "UTC"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, capture_output=True,
            encoding="utf-8", errors="replace", timeout=TIME_LIMIT, check=False,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise PolyformulaError(f"{folder.name} ran for more than {TIME_LIMIT} seconds.") from None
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
