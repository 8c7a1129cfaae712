"""What a ported document shows beside its prints: sentences with values in them, and images."""

import io
import math
import sys
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Strings, VectorLike, as_object, as_value
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.interop.tables.paper_table import PaperTable
from polyformula.options import current
from polyformula.text.numbers import non_finite, number_text, round_decimals
from polyformula.values.coercion import as_vector, is_integer, strings_of
from polyformula.values.kinds import List, Logical

_SHOWS = Effect.PRINTS | Effect.INVISIBLE


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


@r_function("prose", package="polyformula", effects=_SHOWS, pairs=False)
def prose(*pieces: object) -> None:
    """Show Markdown in a notebook, with values written as knitr writes them in a sentence."""
    text = inline_text(*pieces)
    if _in_notebook():
        from IPython.display import Markdown, display

        display(Markdown(text))


@r_function("as_is", package="polyformula")
@contextmanager
def as_is() -> Iterator[None]:
    """In a notebook, what is printed within `with r.as_is():` shows as Markdown or HTML."""
    if not _in_notebook():
        yield
        return

    def flush(message: object = None) -> object:
        """Jupyter calls it before it shows a plot or a table, which so keep their places."""
        text = printed.getvalue()
        printed.truncate(printed.seek(0))
        if text.strip():
            prose(text)
        return message

    publisher = sys.modules["IPython"].get_ipython().display_pub
    with redirect_stdout(io.StringIO()) as printed:
        publisher.register_hook(flush)
        try:
            yield
        finally:
            publisher.unregister_hook(flush)
            flush()


def inline_text(*pieces: object) -> str:
    text = ""
    for piece in pieces:
        is_math = (text.count("$") - text.count("\\$") - text.count("$$")) % 2 == 1
        text += _inline(piece, is_math)
    return text


def _inline(given: object, is_math: bool) -> str:
    if isinstance(given, PaperTable):
        return f"\n\n{given.to_markdown()}\n\n"
    value = as_object(given, "x")
    if isinstance(value, pd.DataFrame | List):
        items = (
            [column for _, column in value.items()] if isinstance(value, pd.DataFrame) else value
        )
        return ", ".join(_inline(x, is_math) for x in items)
    vector = None if value is None else as_vector(as_value(value, "x"))
    if isinstance(vector, np.ndarray) and not is_integer(vector):
        return ", ".join(_number(x, is_math) for x in vector.tolist())
    return ", ".join("NA" if x is None else x for x in strings_of(vector))


def _number(x: float, is_math: bool) -> str:
    """Rounded to `digits` decimals, and with a power of ten if it is large or small."""
    if not math.isfinite(x):
        return non_finite(x).replace("Inf", "\\infty" if is_math else "&infin;")
    power = math.floor(math.log10(abs(x))) if x else 0
    if abs(power) < current().scipen + 4:
        return number_text(round_decimals([x], current().digits)[0])
    lead = number_text(round_decimals([x / 10.0**power], current().digits)[0])
    times, ten = (
        ("\\times ", f"10^{{{power}}}") if is_math else (" &times; ", f"10<sup>{power}</sup>")
    )
    return (lead[:-1] if lead in ("1", "-1") else lead + times) + ten


@r_function("chunk_runs", package="polyformula")
def chunk_runs(option: VectorLike) -> bool:
    """The value of a chunk's option `eval`, which must be TRUE or FALSE."""
    if not (isinstance(option, Logical) and len(option) == 1 and option.values[0] in (0, 1)):
        raise PolyformulaError("A chunk's `eval` is ported only as TRUE, FALSE or written numbers.")
    return bool(option.values[0])


@r_function("include_graphics", package="knitr", effects=_SHOWS | Effect.READS, pairs=False)
def include_graphics(
    path: Strings, auto_pdf: bool = False, dpi: object = None, error: bool = True
) -> None:
    """Show images in a notebook, which keeps a copy of each. A PDF becomes a link."""
    if not _in_notebook():
        return
    from IPython.display import SVG, FileLink, Image, display

    for file in path:
        ending = Path(file).suffix.lower()
        if not Path(file).is_file():  # a URL, or an image that the browser shows as missing
            display(Image(url=urllib.parse.quote(file, safe="/:?=&%")))
        elif ending in (".png", ".jpg", ".jpeg", ".gif", ".svg"):
            display((SVG if ending == ".svg" else Image)(filename=file))
        else:
            display(FileLink(file))


@r_function("is_html_output", package="knitr", effects=Effect.READS)
def is_html_output() -> bool:
    """Whether this runs in a notebook."""
    return _in_notebook()


@r_function("R.Version")
def r_version() -> dict[str, str]:
    """The version of R whose results this package gives."""
    departs_from_r("No R runs here. This is the version of R whose results the port gives.")
    named = {"language": "R", "version.string": "R version 4.5.3"}
    return {"major": "4", "minor": "5.3", **named}


@r_function("is_latex_output", package="knitr")
def is_latex_output() -> bool:
    """False, since a port makes no LaTeX."""
    return False
