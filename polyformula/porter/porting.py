"""`port`: an R script, a document or a folder of them, as Python."""

import ast
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyformula.calls.function import r_function
from polyformula.calls.registry import load_folder
from polyformula.data.files.sources import decoded
from polyformula.errors import PolyformulaError
from polyformula.porter.documents import DOCUMENTS, SCRIPTS, Chunk, parts_of
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import words
from polyformula.porter.translation.translator import Translator, Unported
from polyformula.porter.writing import Code, as_notebook, as_script
from polyformula.text.console import for_console

MAX_BYTES = 2_000_000

load_folder("porter.rules")  # each rule registers itself


@dataclass(frozen=True, repr=False)
class Port:
    """A script that has been ported.

    Attributes
    ----------
    script, output : Path
        The R file, and the Python file or notebook that was written.
    gaps : list of (line, reason)
        The statements that were left as comments.
    """

    script: Path
    output: Path
    gaps: list[Unported]

    def __repr__(self) -> str:
        lines = [f"{self.script}:{line}: {reason}" for line, reason in self.gaps]
        count = f"{len(self.gaps) or 'no'} gap{'s' * (len(self.gaps) != 1)}"
        return for_console("\n".join([*lines, f"Wrote {self.output}, with {count}."]))


@r_function("port")
def port(
    script: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> list[Port]:
    """Write an R script as Python that prints what R printed. None of it is run.

    Parameters
    ----------
    script : path
        A .R, .Rmd or .qmd file, or a folder of them.
    output : path, optional
        A .py or .ipynb file, or a folder for a folder. By default each port lies beside its
        script: a .py for a .R file, and a notebook for a document.
    force : bool
        Whether to replace files that exist.

    Returns
    -------
    list of Port
        One for each script, with its `output` and its `gaps`.
    """
    return [port_file(*pair) for pair in planned(script, output, force)]


def planned(script: Any, output: Any, force: bool) -> list[tuple[Path, Path]]:
    """Each script and the file for its port, once it is sure that none would be lost."""
    if not all(isinstance(path, str | os.PathLike) for path in (script, output or "")):
        raise PolyformulaError("port() takes the path of a script or of a folder.")
    source = Path(script)
    if source.is_dir():
        scripts = sorted(
            x for x in source.rglob("*") if x.suffix.lower() in SCRIPTS and x.is_file()
        )
        pairs = [
            (x, _default_output(Path(output or source) / x.relative_to(source))) for x in scripts
        ]
        if not pairs:
            raise PolyformulaError(f"{source} holds no .R, .Rmd or .qmd file.")
    elif not source.is_file():
        raise PolyformulaError(f"There is no file {source}.")
    elif source.suffix.lower() not in SCRIPTS:
        raise PolyformulaError(f"{source} is no .R, .Rmd or .qmd file.")
    else:
        is_folder = output is None or Path(output).is_dir()
        pairs = [
            (
                source,
                _default_output(Path(output or source.parent) / source.name)
                if is_folder
                else Path(output),
            )
        ]
    for target, uses in Counter(target for _, target in pairs).items():
        if target.suffix not in (".py", ".ipynb"):
            raise PolyformulaError(f"{target} must end in .py or .ipynb.")
        if uses > 1:
            raise PolyformulaError(f"Two scripts would both become {target}. Rename one.")
        if target.exists() and not force:
            raise PolyformulaError(f"{target} exists. To replace it, give force=True.")
    return pairs


def _default_output(script: Path) -> Path:
    """A port named like a module that it imports, such as random.py, would hide that module."""
    libraries = words("polyformula numpy pandas scipy matplotlib plotnine formulaic statsmodels")
    is_taken = script.stem in sys.stdlib_module_names | libraries
    ending = ".ipynb" if script.suffix.lower() in DOCUMENTS else "_port.py" if is_taken else ".py"
    return script.with_name(script.stem + ending)


def port_file(script: Path, output: Path) -> Port:
    try:
        text, t = ported(script_text(script), script, output)
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(text, encoding="utf-8")
    except PolyformulaError as error:
        raise PolyformulaError(
            f"{script}:{f'{error.line}:' if error.line else ''} {error}"
        ) from None
    except OSError as error:
        raise PolyformulaError(f"{error.filename}: {error.strerror}.") from None
    return Port(script, output, t.gaps)


def script_text(script: Path) -> str:
    if script.stat().st_size > MAX_BYTES:
        raise PolyformulaError(f"It is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        text = decoded(script.read_bytes())
    except PolyformulaError:
        raise PolyformulaError("Its encoding is not clear. Save it as UTF-8.") from None
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def ported(text: str, script: Path, output: Path) -> tuple[str, Translator]:
    """The text of the port, and the translator, which has its gaps."""
    parts = parts_of(text, script.suffix.lower() in DOCUMENTS)
    statements = [x for part in parts if isinstance(part, Chunk) for x in part.script.statements]
    t = Translator(statements, script.parent, output.parent)
    done = [Code(t.part(*part[:3]), part) if isinstance(part, Chunk) else part for part in parts]
    if output.suffix == ".ipynb":
        return as_notebook(done, t.imports), t
    last = [ast.Expr(py.of_r("show_plots"))] * t.draws
    return as_script(done, t.imports, last), t
