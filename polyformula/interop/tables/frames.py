"""knitr's `kable` and xtable's `xtable`: a frame, a matrix or a report's numbers as a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeGuard

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, ObjectLike, Strings, as_object, as_value
from polyformula.calls.function import r_function
from polyformula.data.files.writing import as_written_table
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.describe import FrameSummary
from polyformula.functions.text.formats import format_
from polyformula.interop.tables.paper_table import Format, PaperTable
from polyformula.interop.tables.sheet import Cell, Numeral, Sheet, plain
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.summary import ModelSummary
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.export import html_text
from polyformula.reports.report import Report
from polyformula.text.numbers import fixed
from polyformula.text.rounding import to_decimals
from polyformula.text.strings import display_width
from polyformula.values.cells import cells_of
from polyformula.values.coercion import is_integer, missing, strings_of
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import Floats, List, Vector, is_matrix
from polyformula.values.labels import labels_of, rows_from_one

_SIDES = {"l": "left", "c": "center", "r": "right"}


@dataclass(frozen=True, repr=False, eq=False)
class FrameTable(PaperTable):
    frame: pd.DataFrame
    layout: Sheet
    format: Format
    sides: str = ""  # l, c or r for each column of a pipe table
    is_simple: bool = False  # Pandoc's table without bars

    def to_frame(self) -> pd.DataFrame:
        return self.frame.copy()

    def sheet(self) -> Sheet:
        return self.layout

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """In the format that was asked for. Markdown and HTML are laid out as knitr does it."""
        if self.format == "html":
            return _html(self.layout, self.sides)
        if self.format != "markdown":
            return self.formatted(self.format)
        laid_out = _simple_column if self.is_simple else _pipe_column
        columns = map(laid_out, zip(self.layout.header, *self.layout.sections[0]), self.sides)
        lines = ("  ".join(x) if self.is_simple else f"|{'|'.join(x)}|" for x in zip(*columns))
        caption = f"Table: {self.layout.caption}\n\n" * bool(self.layout.caption)
        return f"\n\n{caption}" + "".join(f"{line}\n" for line in lines)


def _html(layout: Sheet, sides: str) -> str:
    def row(tag: str, cells: Sequence[Cell]) -> str:
        form = f'   <{tag} style="text-align:{{}};"> {{}} </{tag}>\n'
        texts = (html_text(plain(x)) or " " * (tag == "th") for x in cells)
        return f"  <tr>\n{''.join(map(form.format, map(_SIDES.get, sides), texts))}  </tr>\n"

    text = "<table>\n" + f"<caption>{html_text(layout.caption)}</caption>\n" * bool(layout.caption)
    text += f" <thead>\n{row('th', layout.header)} </thead>\n<tbody>\n"
    return text + "".join(row("td", x) for x in layout.sections[0]) + "</tbody>\n</table>\n"


def _pipe_column(cells: Sequence[Cell], side: str) -> list[str]:
    header, *rows = _padded([plain(cell).replace("|", "&#124;") for cell in cells], side)
    rule = "-:"[side != "r"] + "-" * (display_width(header) - 2) + "-:"[side != "l"]
    return [header, rule, *rows]


def _simple_column(cells: Sequence[Cell], side: str) -> list[str]:
    header, *rows = _padded(list(map(plain, cells)), side)
    return [header, "-" * display_width(header), *rows]


def _padded(texts: list[str], side: str) -> list[str]:
    width = max(3, max(map(display_width, texts)) + 1 + (side == "c"))
    spare = [width - display_width(text) for text in texts]
    before = [{"l": 0, "c": n // 2, "r": n}[side] for n in spare]
    return [" " * k + text + " " * (n - k) for text, k, n in zip(texts, before, spare)]


@r_function("kable", "kbl", package="knitr", pairs=False)
def kable(
    x: object,
    format: Literal["pipe", "markdown", "simple", "pandoc", "latex", "html"] = "pipe",
    digits: Numbers | None = None,
    row_names: bool | None = None,
    col_names: Strings | None = None,
    align: Strings | None = None,
    caption: str | None = None,
    label: str | None = None,
    format_args: ObjectLike = None,
) -> FrameTable:
    """A frame, a matrix or an anova table, printed as knitr does it or in our LaTeX.

    It exports and saves as `model_table` does.

    Parameters
    ----------
    digits
        The decimals to round to: one number, or one for each column.
    row_names
        By default they are shown unless they only count the rows.
    align
        For a pipe table, "l", "c" or "r" for each column, such as "lrr".
    format_args
        Arguments of `format` for the numbers, such as `{"big_mark": ","}`.

    Examples
    --------
    >>> kable(coef(summary(lm("dist ~ speed", dataset("cars")))).iloc[:, :2], digits=2)
    <BLANKLINE>
    <BLANKLINE>
    |            | Estimate| Std. Error|
    |:-----------|--------:|----------:|
    |(Intercept) |   -17.58|       6.76|
    |speed       |     3.93|       0.42|
    """
    frame = shown_frame(x)
    if isinstance(x, FrameSummary):
        headers, cells = x.shown()
        frame = pd.DataFrame(zip(*cells), [""] * len(cells[0]), headers).map(str.rstrip)
        frame = frame.replace("", current().knitr_kable_NA)
    vectors = columns_of(frame)
    decimals = _decimals(current().digits if digits is None else digits, frame)
    rounded = [to_decimals(x, k) if _is_double(x) else x for x, k in zip(vectors, decimals)]
    columns = [_cells(x, current().knitr_kable_NA, _formatted(x, format_args)) for x in rounded]
    sides = "".join(map(str, align or ("lr"[_is_number(x)] for x in vectors)))
    if set(sides) - set("lcr"):
        raise PolyformulaError('`align` must be made of "l", "c" and "r".')
    layout = sheet_of(frame, columns, caption, label, row_names)
    extra = len(layout.header) - len(columns)
    if col_names is not None:
        col_names = col_names or [""] * len(columns)
        if len(col_names) not in (len(columns), len(layout.header)):
            raise PolyformulaError(f"`col_names` must name each of the {len(columns)} columns.")
        header = ["", *("NA" if x is None else x for x in col_names)]
        layout = replace(layout, header=header[-len(layout.header) :])
    chosen: Format = "latex" if format == "latex" else "html" if format == "html" else "markdown"
    sides = "l" * extra + sides * len(columns)
    return FrameTable(frame, layout, chosen, sides, format in ("simple", "pandoc"))


def _formatted(vector: Vector, settings: object) -> Sequence[str | None]:
    """Nothing, unless these are numbers and there are settings."""
    if not isinstance(settings, List | None) or (settings and not settings.names):
        raise PolyformulaError('`format_args` must have names, as in {"big_mark": ","}.')
    if not (settings and _is_number(vector)):
        return ()
    return strings_of(as_value(format_(vector, **dict(zip(settings.names or (), settings))), "x"))


@r_function("xtable", package="xtable", pairs=False)
def xtable(
    x: object,
    caption: str | None = None,
    label: str | None = None,
    align: Strings | None = None,
    digits: Numbers | None = None,
) -> FrameTable:
    """A fit's coefficients, an anova table, a frame or a matrix, printed in our LaTeX.

    It exports and saves as `model_table` does. Row names are left out if they only count the rows.

    Parameters
    ----------
    align
        Has no effect: numbers line up on the decimal point.
    digits
        The decimals, by default xtable's: one number, or one for the row names and each column.
    """
    x = x.summary() if isinstance(x, Model) else x
    frame = shown_frame(x)
    if digits is not None:
        digits = digits[len(digits) > 1 :]
    elif isinstance(x, ModelSummary):
        digits = [4, 4, 2, 4]
    elif isinstance(x, AnovaTable):
        digits = [0 if x.endswith("Df") else 4 if x.startswith("Pr(") else 2 for x in frame.columns]
    decimals = _decimals(2 if digits is None else digits, frame)
    columns = list(map(fixed_cells, columns_of(frame), decimals))
    return FrameTable(frame, sheet_of(frame, columns, caption, label), "latex")


def shown_frame(x: object) -> pd.DataFrame:
    """As `write_table` takes it, but a report is its table, and a matrix gains no names."""
    is_report = isinstance(x, Report) and (isinstance(x, AnovaTable) or not hasattr(x, "as_value"))
    given = x.to_frame() if is_report else as_object(x, "x")  # type: ignore[attr-defined]
    value = as_written_table(given)
    if is_matrix(given):
        value.columns = given.names or [""] * given.shape[1]
    if not value.shape[1]:
        raise PolyformulaError("The table has no columns.")
    return value.copy()


def sheet_of(
    frame: pd.DataFrame,
    columns: list[list[Cell]],
    caption: str | None,
    label: str | None,
    row_names: bool | None = None,
) -> Sheet:
    header, count = labels_of(frame.columns), len(frame)
    only_count = any(map(frame.index.equals, (rows_from_one(count), pd.RangeIndex(count))))
    if not only_count if row_names is None else row_names:
        header, columns = ["", *header], [[*labels_of(frame.index)], *columns]
    return Sheet(header, [list(zip(*columns))], caption or "", label or "")


def fixed_cells(vector: Vector, decimals: int) -> list[Cell]:
    """Whole numbers get no decimals, and a missing value is blank."""
    return _cells(vector, "", [fixed(x, decimals) for x in vector] if _is_double(vector) else ())


def _is_number(vector: Vector) -> bool:
    return isinstance(vector, np.ndarray)


def _is_double(vector: Vector) -> TypeGuard[Floats]:
    return isinstance(vector, np.ndarray) and not is_integer(vector)


def _cells(vector: Vector, absent: str, texts: Sequence[str | None] = ()) -> list[Cell]:
    cells: list[Cell] = []
    for text, is_missing in zip(texts or cells_of(vector), missing(vector)):
        text = (text or "").strip() if not is_missing or text and "NaN" in text else absent
        cells.append(Numeral(text) if _is_number(vector) and text[-1:].isdigit() else text)
    return cells


def _decimals(digits: Numbers, frame: pd.DataFrame) -> list[int]:
    if not (np.size(digits) and all(0 <= x <= 400 for x in np.ravel(digits))):
        raise PolyformulaError("`digits` must be numbers of decimals, from 0 to 400.")
    return [int(x) for x in np.resize(digits, frame.shape[1])]
