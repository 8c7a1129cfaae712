"""A data frame as a Markdown, LaTeX or HTML table.

Numbers are formatted here, in R's manner, and names and cells are escaped here, so tabulate only
draws: its own number parsing would rewrite text, and its escaping leaves out several characters.
"""

import re
from collections.abc import Callable
from html import escape

import numpy as np
import pandas as pd

from polyformula.options import current
from polyformula.text.numbers import format_pvalues
from polyformula.text.strings import escaped
from polyformula.values.cells import cells_of, class_of
from polyformula.values.coercion import missing
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import Vector, numbers
from polyformula.values.labels import labels_of

_P_VALUE_NAME = re.compile(r"Pr?\(.*\)|(.* )?p|(.*[ ._])?p[ ._-]?(value|adj)", re.IGNORECASE)
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~^$#@]")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f]")
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After a row's closing \\, a bare [ or * would be read as part of that command.
        **{character: "{" + character + "}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


def markdown(frame: pd.DataFrame) -> str:
    """A pipe table."""
    return _table(frame, "pipe", _markdown_text)


def latex(frame: pd.DataFrame) -> str:
    """A tabular environment that needs no package."""
    return _table(frame, "latex_raw", _latex_text)


def html(frame: pd.DataFrame) -> str:
    """A table element."""
    return _table(frame, "unsafehtml", _html_text)


def as_latex_text(text: str) -> str:
    """Any text, escaped so that LaTeX shows it as it is."""
    return _latex_text(_visible(text))


def _markdown_text(text: str) -> str:
    return _LINE_BREAK.sub("<br>", _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text))


def _latex_text(text: str) -> str:
    # TeX would join two hyphens into a dash.
    return re.sub(r"-(?=-)", "-{}", _LINE_BREAK.sub(" ", text).translate(_LATEX))


def _html_text(text: str) -> str:
    return _LINE_BREAK.sub("<br>", escape(text))


def _table(frame: pd.DataFrame, style: str, as_text: Callable[[str], str]) -> str:
    from tabulate import tabulate

    names = labels_of(frame.columns)
    series = columns_of(frame)
    columns = [_cells(name, column) for name, column in zip(names, series)]
    sides = ["right" if isinstance(column, np.ndarray) else "left" for column in series]
    # pandas' default labels, 0 upwards, say nothing about the rows.
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        names.insert(0, "" if frame.index.name is None else str(frame.index.name))
        columns.insert(0, labels_of(frame.index))
        sides.insert(0, "left")
    # Without a row, tabulate writes a LaTeX table that declares no columns.
    body = list(zip(*columns)) or [("",) * len(names)]
    headers, *rows = [[as_text(_visible(cell)) for cell in row] for row in (names, *body)]
    return str(tabulate(rows, headers, style, disable_numparse=True, colalign=sides))


def _visible(text: str) -> str:
    """Control characters as R's escapes: tabulate and TeX would take them for instructions."""
    return _CONTROL.sub(lambda match: escaped(match[0]), text)


def _cells(name: str, column: Vector) -> list[str]:
    digits = max(3, current().digits - 3)
    cells = cells_of(column, digits)
    if class_of(column) == "numeric" and _P_VALUE_NAME.fullmatch(name):
        values = numbers(column)
        if not ((values < 0) | (values > 1)).any():
            cells = [format_pvalues([p], digits - 1)[0] for p in values]
    return ["" if gone else str(cell).strip() for cell, gone in zip(cells, missing(column))]
