"""A tibble as R prints it: its first rows, and as many columns as fit.

Each column has a least width and a full one. As many columns are shown as fit at their least, and
the room that is left goes to them from the left. A footer lists the others.
"""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.options import current
from polyformula.syntax.deparse import backticked
from polyformula.text.abbreviation import abbreviated
from polyformula.text.strings import display_width, escaped, padded, quoted
from polyformula.text.tibble_numbers import tibble_numbers
from polyformula.values.cells import cells_of, class_of, time_texts
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import from_python, taken_column
from polyformula.values.kinds import VALUE_TYPES, Array, Factor, List, Times, numbers, take
from polyformula.values.labels import groups_of, is_tibble
from polyformula.values.recycling import in_columns

_TYPES = {"numeric": "dbl", "integer": "int", "logical": "lgl", "character": "chr", "list": "list"}
_TYPES |= {"factor": "fct", "Date": "date", "POSIXct": "dttm", "difftime": "drtn"}
_ALL_ROWS, _FIRST_ROWS = 20, 10
_SHORTEST_TITLE = 22
_FOOTER_LINES = 7
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def type_of(vector: Any) -> str:
    """The short name of a column's type."""
    return "ord" if getattr(vector, "ordered", False) else _TYPES[class_of(vector)]


@dataclass
class _Column:
    title: str
    type: str
    forms: list[list[str]]  # of its cells, the best first
    is_left: bool = False
    can_be_cut: bool = False
    rest: list["_Column"] = field(default_factory=list)  # a matrix's further columns
    in_footer: str = ""

    def widths(self) -> list[int]:
        return [max(map(display_width, form), default=0) for form in self.forms]

    def least(self) -> int:
        title = min(display_width(self.title), _SHORTEST_TITLE)
        body = 0 if self.can_be_cut else min(self.widths())
        return max(title, body, 5 if self.type == "list" else len(self.type) + 2)

    def full(self) -> int:
        return max(display_width(self.title), len(self.type) + 2, self.widths()[0])

    def lines(self, room: int, cut_titles: list[str]) -> list[str]:
        form = next((x for x, n in zip(self.forms, self.widths()) if n <= room), self.forms[-1])
        if self.type == "list":
            form = [x if display_width(x) <= room else y for x, y in zip(*self.forms)]
        cells, title = [_cut(x, room) for x in form], self.title
        if display_width(title) > room:
            cut_titles.append(title)
            mark = str(len(cut_titles)).translate(_RAISED)
            title = _cut(title.strip("`") + "…" * room, room - len(mark)) + mark
        lines = [title, f"<{self.type[: room - 2]}>", *cells]
        width = max(map(display_width, lines)) if self.type == "list" else min(room, self.full())
        return padded(lines, not self.is_left, width)


def _cut(text: str, width: int) -> str:
    if display_width(text) <= width:
        return text
    return next(x for k in range(width, -1, -1) if display_width(x := text[:k]) < width) + "…"


def _column(title: str, value: Any, rows: int) -> _Column:
    if isinstance(value, Array):
        names = [quoted(x) for x in value.names] if value.names else range(1, value.shape[1] + 1)
        parts = enumerate(zip(names, in_columns(value.data, *value.shape)))
        first, *rest = [_column(f"{title * (k == 0)}[,{name}]", x, rows) for k, (name, x) in parts]
        first.rest, first.in_footer = rest, f"{title} <{first.type}[,{value.shape[1]}]>"
        return first
    if isinstance(value, List):
        cells = [item_summary(x) for x in value[:rows]]
        short = [re.sub(r" \[.*\]", "", x) for x in cells]
        return _Column(title, "list", [cells, short], True, in_footer=f"{title} <list>")
    name, shown = type_of(value), take(value, slice(rows))
    column = _Column(title, name, [], name not in ("dbl", "int"), isinstance(value, Factor))
    if name in ("dbl", "int"):
        column.forms = tibble_numbers(numbers(shown).tolist())
    elif isinstance(value, Factor):
        column.forms = [_texts(cells_of(shown))]
    else:
        clock = "%Y-%m-%d %H:%M:%S" if name == "dttm" else None
        texts = time_texts(shown, clock) if isinstance(shown, Times) else cells_of(shown)
        column.forms = [[text or "NA" for text in texts]]
    column.in_footer = f"{title} <{name}>"
    return column


def _texts(strings: list[str | None]) -> list[str]:
    """All are in quotes if any would be misread without."""
    known = [x for x in strings if x is not None]
    if any(not x or x != x.strip() or '"' in x or escaped(x) != x for x in known):
        is_wide = any(len(quoted(x)) > 4 for x in known)
        return [" " * is_wide + "<NA>" if x is None else quoted(x) for x in strings]
    return ["<NA>" if x is None else x for x in strings]


def item_summary(item: object) -> str:
    """An item of a list as its class and size."""
    if hasattr(item, "R_CLASS"):
        return f"<{abbreviated(item.R_CLASS[:1], 8)[0]}>"
    value = from_python(item)
    if isinstance(value, pd.DataFrame):
        name = "gropd_df" if groups_of(value) else "tibble" if is_tibble(value) else "df"
    elif isinstance(value, List):
        name = "named list" if value.names else "list"
    elif isinstance(value, VALUE_TYPES):
        name = "table" if getattr(value, "is_table", False) else type_of(as_vector(value))
    elif value is None or isinstance(value, str):
        return "<NULL>" if value is None else "<formula>"
    else:
        return "<gg>" if type(value).__module__.startswith("plotnine") else "<fn>"
    return f"<{name} [{' × '.join(f'{n:,}' for n in getattr(value, 'shape', [len(value)]))}]>"


def _heading(frame: pd.DataFrame) -> list[str]:
    lines, keys = ["# A tibble: {:,} × {:,}".format(*frame.shape)], list(groups_of(frame))
    if "tibble.rowwise" in frame.attrs:
        return [*lines, f"# Rowwise: {' ' * bool(keys)}{', '.join(keys)}"]
    if not keys:
        return lines
    text = f"{', '.join(keys)} [{len(frame[keys].drop_duplicates()):,}]"
    return lines + _wrapped(text.split(" "), current().width, "# Groups:   ")


def _wrapped(words: list[str], width: int, start: str = "# ℹ ") -> list[str]:
    lines = [start + words[0]]
    for word in words[1:]:
        if display_width(f"{lines[-1]} {word}") < width:
            lines[-1] += f" {word}"
        else:
            lines.append(f"#   {word}")
    return lines


def _listing(start: str, items: list[str], width: int) -> list[str]:
    return _wrapped([*start.split(), *(f"{x}," for x in items[:-1]), items[-1]], width)


def _footer(
    rows: int, cut: list[str], hidden: list[str], is_any_shown: bool, width: int
) -> list[str]:
    lines = [f"# ℹ {rows:,} more row{'s' * (rows > 1)}"] * (rows > 0)
    if cut:
        marked = [f"{str(k).translate(_RAISED)}\u200b{x}" for k, x in enumerate(cut, 1)]
        lines += _listing(f"abbreviated name{'s' * (len(cut) > 1)}:", marked, width)
    if hidden:
        start = f"{len(hidden):,} {'more ' * is_any_shown}variable{'s' * (len(hidden) > 1)}:"
        listed, room = _listing(start, hidden, width), max(_FOOTER_LINES - len(lines), 1)
        for count in range(len(hidden) - 1, -1, -1) if len(listed) > room else ():
            if len(listed := _listing(start, [*hidden[:count], "…"], width)) <= room:
                break
        lines += listed
    return lines


def tibble_text(frame: pd.DataFrame, n: float | None = None, width: float | None = None) -> str:
    """`n` is the number of rows to show. With an infinite `width`, columns go on below."""
    frame, console = from_python(frame), current().width
    if width is not None and console < width < math.inf:
        raise PolyformulaError("A tibble's `width` must be Inf, or at most options(width).")
    usual = _ALL_ROWS if len(frame) <= _ALL_ROWS else _FIRST_ROWS
    rows = int(min(len(frame), usual if n is None or n < 0 else n))
    titles = (f"`{x}`" if x in ("NA", "TRUE", "FALSE") else backticked(str(x)) for x in frame)
    columns = [_column(title, taken_column(frame, k), rows) for k, title in enumerate(titles)]
    for column, name in zip(columns, frame):
        if name == frame.attrs.get("tibble.list_of") and rows:
            column.type, column.is_left = f"list<tibble[,{frame[name].iloc[0].shape[1]}]>", False
            column.forms = [[x[x.index("[") : -1] for x in column.forms[0]]]
    stub = padded(["", "", *map(str, range(1, rows + 1))])
    lines, cut, hidden = _heading(frame), list[str](), list[str]()
    line_width = int(min(width or console, console))

    def need(column: _Column) -> int:
        widest = line_width - len(stub[0]) - 1
        return min(column.full(), widest) if width == math.inf else column.least()

    while columns and rows:
        room, count = line_width - len(stub[0]), 0
        while count < len(columns) and need(columns[count]) < room:
            room -= need(columns[count]) + 1
            count += 1
        blocks = [stub]
        for column in columns[:count]:
            blocks.append(column.lines(need(column) + room, cut))
            room -= display_width(blocks[-1][0]) - need(column)
            for k, part in enumerate(column.rest):
                if part.least() >= room:
                    name, last = column.title.rpartition("[,")[0], len(column.rest) + 1
                    hidden.append(f"{name}[{k + 2}{f':{last}' * (last > k + 2)}] <{part.type}>")
                    break
                blocks.append(part.lines(room - 1, cut))
                room -= display_width(blocks[-1][0]) + 1
        lines += map(" ".join, zip(*blocks))
        columns = columns[count:]
        if width != math.inf:
            break
    hidden += [x.in_footer if rows else x.in_footer.replace("`", "") for x in columns]
    footer = _footer((len(frame) - rows) * bool(frame.shape[1]), cut, hidden, rows > 0, line_width)
    return "\n".join([*lines, *footer, ""])
