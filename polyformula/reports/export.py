"""A data frame as a Markdown, LaTeX or HTML table.

Numbers are formatted here, in R's manner, and names and cells are escaped here, so tabulate only
draws: its own number parsing would rewrite text, and its escaping leaves out several characters.
"""

import re
from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd

from polyformula.text.numbers import format_pvalues, model_digits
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
# pdfLaTeX stops at these, unless they are set as mathematics.
_SYMBOLS = """αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu
    ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi
    ΣSigma ΦPhi ΨPsi ΩOmega ≤leq ≥geq ≠neq ≈approx ∞infty √surd ×times"""
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After a row's closing \\, a bare [ or * would be read as part of that command.
        **{character: "{" + character + "}" for character in "[]*"},
        **{word[0]: f"$\\{word[1:]}$" for word in _SYMBOLS.split()},
        **{digit: f"$_{k}$" for k, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        "−": "$-$",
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
    return _table(frame, "pipe")


def latex(frame: pd.DataFrame) -> str:
    """A tabular environment that needs no package."""
    return _table(frame, "latex_raw")


def html(frame: pd.DataFrame) -> str:
    """A table element."""
    return _table(frame, "unsafehtml")


def markdown_text(text: str) -> str:
    return _LINE_BREAK.sub("<br>", _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _visible(text)))


def latex_text(text: str) -> str:
    # TeX would join two hyphens into a dash.
    return re.sub(r"-(?=-)", "-{}", _LINE_BREAK.sub(" ", _visible(text)).translate(_LATEX))


def html_text(text: str) -> str:
    return _LINE_BREAK.sub("<br>", escape(_visible(text)))


def tabulated_as(
    names: Sequence[str], body: Sequence[Sequence[str]], sides: Sequence[str], style: str
) -> str:
    """Cells of text, in one of tabulate's styles."""
    from tabulate import tabulate

    as_text = {"pipe": markdown_text, "latex_raw": latex_text, "unsafehtml": html_text}[style]
    # Without a row, tabulate writes a LaTeX table that declares no columns.
    headers, *rows = [list(map(as_text, row)) for row in (names, *(body or [("",) * len(names)]))]
    return str(tabulate(rows, headers, style, disable_numparse=True, colalign=sides))


def _table(frame: pd.DataFrame, style: str) -> str:
    names = labels_of(frame.columns)
    series = columns_of(frame)
    columns = [_cells(name, column) for name, column in zip(names, series)]
    sides = ["right" if isinstance(column, np.ndarray) else "left" for column in series]
    # pandas' default labels, 0 upwards, say nothing about the rows.
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        names.insert(0, "" if frame.index.name is None else str(frame.index.name))
        columns.insert(0, labels_of(frame.index))
        sides.insert(0, "left")
    return tabulated_as(names, list(zip(*columns)), sides, style)


def _visible(text: str) -> str:
    """Control characters as R's escapes: tabulate and TeX would take them for instructions."""
    return _CONTROL.sub(lambda match: escaped(match[0]), text)


def _cells(name: str, column: Vector) -> list[str]:
    digits = model_digits(None)
    cells = cells_of(column, digits)
    if class_of(column) == "numeric" and _P_VALUE_NAME.fullmatch(name):
        values = numbers(column)
        if not ((values < 0) | (values > 1)).any():
            cells = [format_pvalues([p], digits - 1)[0] for p in values]
    return ["" if gone else str(cell).strip() for cell, gone in zip(cells, missing(column))]
