"""`port`: an R script, a document or a folder of them, as Python."""

import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.porter.documents.books import chapter_parts
from polyformula.porter.parts import DOCUMENTS, SCRIPTS, Chunk, Part, chunk_of, script_text
from polyformula.porter.projects.handout import take_along
from polyformula.porter.projects.paths import Paths, Places
from polyformula.porter.projects.sources import with_sources
from polyformula.porter.projects.uses import Mover
from polyformula.porter.stages import DEFAULT_SECONDS, causes, translate
from polyformula.porter.translation import python as py
from polyformula.porter.translation.translator import Unported
from polyformula.porter.writing import Code, as_notebook, as_script
from polyformula.text.console import for_console

_LIBRARIES = re.compile("polyformula|numpy|pandas|scipy|matplotlib|plotnine|formulaic|statsmodels")


@dataclass(frozen=True, repr=False)
class Port:
    """A script that has been ported.

    Attributes
    ----------
    script, output : Path
        The R file, and the Python file or notebook that was written.
    gaps : list of (line, reason)
        The statements that were left as comments.
    remarks : list of str
        What kept the trial from trying all of it.
    """

    script: Path
    output: Path
    gaps: list[Unported]
    remarks: list[str]

    def __repr__(self) -> str:
        lines = [
            f"{self.script}:{line}: {reason}" + _waiting(count)
            for (line, reason), count in causes(self.gaps)
        ]
        count = f"{len(self.gaps) or 'no'} gap{'s' * (len(self.gaps) != 1)}"
        lines += [f"Wrote {self.output}, with {count}.", *self.remarks]
        return for_console("\n".join(lines))


def _waiting(count: int) -> str:
    waits = "1 more statement waits" if count == 1 else f"{count} more statements wait"
    return f" ({waits} for this.)" * bool(count)


@r_function("port", package="polyformula", effects=Effect.WRITES)
def port(
    script: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    run: bool = True,
    seconds: float = DEFAULT_SECONDS,
) -> list[Port]:
    """Write an R script as Python that prints what R printed.

    The Python is tried on the data, in a process that can change no file and open no connection.
    What fails there becomes a gap, and what is seen there makes the Python plainer.

    Parameters
    ----------
    script : path
        A .R, .Rmd or .qmd file, or a folder of them.
    output : path, optional
        A .py or .ipynb file, or a folder for a folder, which then gets the data and images too. By
        default each port lies beside its script: a .py for a .R file, and a notebook for a
        document.
    force : bool
        Whether to replace files that exist.
    run : bool
        Whether to try the port. Without a trial it is as right, but harder to read.
    seconds : float
        How long the trial of each script may take.

    Returns
    -------
    list of Port
        One for each script, with its `output` and its `gaps`.
    """
    limit = trial_limit(run, seconds)
    return [port_file(job, force, limit) for job in planned(script, output, force)]


def trial_limit(run: bool, seconds: float) -> float | None:
    if not 0 < seconds < 1e6:
        raise PolyformulaError("`seconds` must be more than 0, and less than a million.")
    return seconds if run else None


class Job(NamedTuple):
    """A script and its port as the user named them, and where they lie."""

    script: Path
    output: Path
    places: Places


def planned(script: Any, output: Any, force: bool) -> list[Job]:
    """Each script and the file for its port, once it is sure that none would be lost."""
    if not all(isinstance(path, str | os.PathLike) for path in (script, output or "")):
        raise PolyformulaError("port() takes the path of a script or of a folder.")
    source, given = Path(script), Path(output) if output else None
    if source.is_dir():
        folder = given or source
        pairs = [(x, _default_output(folder / x.relative_to(source))) for x in _scripts_in(source)]
        if not pairs:
            raise PolyformulaError(f"{source} holds no .R, .Rmd or .qmd file.")
    elif not source.is_file():
        raise PolyformulaError(f"There is no file {source}.")
    elif source.suffix.lower() not in SCRIPTS:
        raise PolyformulaError(f"{source} is no .R, .Rmd or .qmd file.")
    elif given and not given.is_dir():
        pairs = [(source, given)]
    else:
        pairs = [(source, _default_output((given or source.parent) / source.name))]
    for target, uses in Counter(target for _, target in pairs).items():
        if target.suffix not in (".py", ".ipynb"):
            raise PolyformulaError(f"{target} must end in .py or .ipynb.")
        if uses > 1:
            raise PolyformulaError(f"Two scripts would both become {target}. Rename one.")
        if target.exists() and not force:
            raise PolyformulaError(f"{target} exists. To replace it, give force=True.")
    whole = {_absolute(x): _absolute(y) for x, y in pairs}
    stems = Counter(x.stem for x in whole.values())
    modules = {x: y for x, y in whole.items() if y.suffix == ".py" and stems[y.stem] == 1}
    moved = Mover(_absolute(source), _absolute(output or source)) if source.is_dir() else Mover()
    return [Job(*pair, Places(*both, moved, modules)) for pair, both in zip(pairs, whole.items())]


def _scripts_in(folder: Path) -> list[Path]:
    """But not those that tools keep there: hidden folders, and libraries of R packages."""
    files = []
    for root, folders, names in os.walk(folder):
        folders[:] = [x for x in folders if x[0] != "." and x not in ("renv", "packrat")]
        files += [Path(root, x) for x in names if not x.startswith(".")]
    return sorted(x for x in files if x.suffix.lower() in SCRIPTS and x.is_file())


def _absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(path))


def _default_output(script: Path) -> Path:
    """A port named like a module that it imports, such as random.py, would hide that module."""
    is_taken = script.stem in sys.stdlib_module_names or _LIBRARIES.fullmatch(script.stem)
    ending = ".ipynb" if script.suffix.lower() in DOCUMENTS else "_port.py" if is_taken else ".py"
    return script.with_name(script.stem + ending)


def port_file(job: Job, force: bool, seconds: float | None) -> Port:
    try:
        paths = Paths(parts_of(job.places), job.places)
        take_along(paths, force)
        job.output.parent.mkdir(parents=True, exist_ok=True)
        text, gaps, remarks = _ported(paths, seconds)
        job.output.write_text(text, encoding="utf-8")
    except PolyformulaError as error:
        line = f"{error.line}:" if error.line else ""
        raise PolyformulaError(f"{job.script}:{line} {error}") from None
    except OSError as error:
        raise PolyformulaError(f"{error.filename}: {error.strerror}.") from None
    return Port(job.script, job.output, gaps, remarks)


def parts_of(places: Places) -> list[Part]:
    """The prose and the code that runs, with that of any file which it sources."""
    if places.script.suffix.lower() in DOCUMENTS:
        return with_sources(chapter_parts(places.script, places.output.suffix == ".ipynb"), places)
    return with_sources([chunk_of(script_text(places.script))], places)


def _ported(paths: Paths, seconds: float | None) -> tuple[str, list[Unported], list[str]]:
    """A gap neither writes its file nor changes the folder, so the paths may need mending again."""
    places, failed, mended = paths.places, set[int](), paths.mended()
    while True:
        parts, chunks = mended, [x for x in mended if isinstance(x, Chunk)]
        done = translate(chunks, places.script.parent, places.output.parent, seconds)
        failed |= {gap.line for gap in done.gaps}
        if not paths.uses or (mended := Paths(paths.parts, places, failed).mended()) == parts:
            break
    remaining = map(Code, done.code, chunks)
    written = [next(remaining) if isinstance(x, Chunk) else x for x in parts]
    if places.output.suffix == ".ipynb":
        text = as_notebook(written, done, places.script.suffix.lower() in DOCUMENTS)
    else:
        text = as_script(written, done)
    return text, _own_gaps(done.gaps, [x for x in written if isinstance(x, Code)]), [*done.remarks]


def _own_gaps(gaps: list[Unported], codes: list[Code]) -> list[Unported]:
    """A gap in what was taken from another file counts only if this one waits for it."""
    borrowed = [(x.chunk.origin, py.source_of(x.statements)) for x in codes if x.chunk.origin]
    own = "".join(py.source_of(x.statements) for x in codes if not x.chunk.origin)
    kept: list[Unported] = []
    for line, reason in reversed(gaps):
        origin = next((name for name, text in borrowed if reason in text), None)
        if not origin or reason in own:
            kept.append(Unported(line, reason))
        elif any(re.search(rf"line {line}\b", x.reason) for x in kept):
            kept.append(Unported(line, f"In {origin}: {reason}"))
    return kept[::-1]
