"""A finished table, as text, Markdown, LaTeX and HTML. Numbers line up, and text stays text."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from polyformula.errors import PolyformulaError
from polyformula.reports.export import html_text, latex_text, markdown_text, tabulated_as
from polyformula.text.coefficients import STARS, stars_legend
from polyformula.text.numbers import format_number
from polyformula.text.strings import display_width, escaped, padded

_DECIMAL = re.compile(r"(\(?-?[\d,]+)((?:\.\d+(?:e[-+]\d+)?)?\)?)")
_EXPONENT = re.compile(r"e\+?(-?)0*(\d+)")
_TABLE = "border-collapse: collapse; border-top: 2px solid; font-variant-numeric: tabular-nums"
_NOTES = "font-size: smaller; text-align: left; max-width: 0"  # so that they do not widen it
_HELD = "\N{BRAILLE PATTERN BLANK}"  # stands for a space while tabulate, which trims, works
_RULE = "border-bottom: 1px solid"


class Numeral(NamedTuple):
    """A cell of our own making: a number, one in parentheses, or an interval."""

    text: str
    stars: str = ""  # and, after a space, any more numbers

    def halves(self) -> tuple[str, str]:
        """Before and from the decimal point. The first is blank if there is none to line up."""
        found = _DECIMAL.fullmatch(self.text)
        return (found[1], found[2]) if found else ("", self.text)


Cell: TypeAlias = Numeral | str
Stars: TypeAlias = Sequence[tuple[float, str]]  # each limit of p with its mark, the least first


class _Room(NamedTuple):
    """The characters that a column's numbers need, before and from the decimal point."""

    left: int
    right: int


@dataclass(frozen=True)
class Sheet:
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[Cell]]]  # of rows; a rule parts them
    caption: str = ""
    label: str = ""
    notes: Sequence[str] = ()
    stars: Stars = ()
    key: str = ""  # a first note, which plain text does without

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w:./ -]*", self.label, re.ASCII):
            raise PolyformulaError("`label` is a key for references, such as 'tab:fits'.")

    def text(self) -> str:
        lines = [escaped(self.caption), ""] * bool(self.caption) + self._grid()
        own = "; ".join(self._legend("{} p < {}"))
        lines += stars_legend().splitlines() if self.stars == STARS else [own] * bool(own)
        return "".join(f"{line}\n" for line in [*lines, *map(escaped, self.notes)])

    def _grid(self) -> list[str]:
        def cell(x: Cell, room: _Room | None) -> str:
            if not (isinstance(x, Numeral) and room):
                return escaped(plain(x))
            whole = x.halves()[0]
            return " " * (room.left - len(whole) if whole else 0) + plain(x)

        sections = [[list(map(escaped, self.header))], *self._sections(cell)]
        columns = [padded(column, right=False) for column in zip(*sum(sections, []))]
        rule = "  ".join("-" * display_width(column[0]) for column in columns)
        rows = ("  ".join(row).rstrip() for row in zip(*columns))
        return [line for part in sections for line in (rule, *(next(rows) for _ in part))][1:]

    def markdown(self) -> str:
        def cell(x: Cell, room: _Room | None) -> str:
            """Blanks as wide as a digit follow a number, and a renderer does not trim them."""
            if not (isinstance(x, Numeral) and room and x.halves()[0]):
                return plain(x)
            rest = plain(x).removeprefix(x.halves()[0])
            return plain(x) + _HELD * (room.right + 1 - len(rest))

        rows = sum(self._sections(cell), [])
        sides = ["right" if room else "left" for room in self._rooms()]
        notes = self._notes(markdown_text, self._legend(r"{} p \< {}", markdown_text))
        parts = [
            self.caption and f"Table: {markdown_text(self.caption)}",
            tabulated_as(self.header, rows, sides, "pipe").replace(_HELD, "\N{FIGURE SPACE}"),
            notes and f"*Notes:* {notes}",
        ]
        return "\n\n".join(filter(None, parts))

    def latex(self) -> str:
        def cell(x: Cell, room: _Room | None) -> str:
            if isinstance(x, str):
                text = latex_text(x)
            else:
                text = _EXPONENT.sub(r"\\times10^{\1\2}", x.text)
                marks, _, more = x.stars.partition(" ")
                text = text.replace(",", "{,}") if x.halves()[0] else text
                if marks:
                    text += "{}" * ("^" in text) + f"^{{{_tex_stars(marks)}}}"
                if x.halves()[0] and not more:
                    return text
                text = f"${text}$ {more}".strip() if text else ""
            return rf"\multicolumn{{1}}{{c}}{{{text}}}" if room and text else text

        rooms = self._rooms()
        sides = [f"D{{.}}{{.}}{{{x.left}.{max(x.right - 1, 0)}}}" if x else "l" for x in rooms]
        header = list(map(cell, self.header, rooms))
        lines = [r"\begin{tabular}{" + "".join(sides) + "}"]
        for place, part in enumerate([[header], *self._sections(cell)]):
            lines += [r"\midrule" if place else r"\toprule"]
            lines += [" & ".join(row) + r" \\" for row in part]
        lines += [r"\bottomrule", *self._latex_notes(), r"\end{tabular}"]
        if self.caption or self.label:
            title = rf"\caption{{{latex_text(self.caption)}}}"
            title += rf"\label{{{self.label}}}" * bool(self.label)
            start = [r"\begin{table}[htbp]", r"\centering", title, r"\smallskip"]
            lines = [*start, *lines, r"\end{table}"]
        return "\n".join([r"% Needs \usepackage{booktabs, dcolumn}", *lines])

    def _latex_notes(self) -> list[str]:
        """In lines no wider than the table, since a wider one would stretch its last column."""
        width = max(30, *map(display_width, self._grid()))
        text = " ".join([self.key, *self.notes]).strip()
        lines = list(map(latex_text, textwrap.wrap(text, width, break_long_words=False)))
        marks, step = self._legend("$^{{{}}}p<{}$", _tex_stars), width // 11
        lines += ["; ".join(marks[k : k + step]) for k in range(0, len(marks), step)]
        return [rf"\multicolumn{{{len(self.header)}}}{{l}}{{\footnotesize {x}}} \\" for x in lines]

    def html(self) -> str:
        def cell(x: Cell, room: _Room | None) -> str:
            if not (isinstance(x, Numeral) and room):
                return html_text(plain(x))
            whole, rest = (half.replace("-", "&#8722;") for half in x.halves())
            marks, space, more = x.stars.partition(" ")
            rest += f"<sup>{marks}</sup>" * bool(marks) + space + more
            span = '<span style="display: inline-block; min-width: {}ch; text-align: {}">{}</span>'
            halves = span.format(room.left, "right", whole) + span.format(room.right, "left", rest)
            return halves if whole else rest

        def part(name: str, tag: str, rows: Sequence[Sequence[str]]) -> str:
            sides = ["center; white-space: nowrap" if room else "left" for room in rooms]
            form = f'<{tag} style="padding: 0.1em 0.7em; text-align: {{}}">{{}}</{tag}>'
            lines = ("<tr>" + "".join(map(form.format, sides, row)) + "</tr>\n" for row in rows)
            return f'<{name} style="{_RULE}">\n{"".join(lines)}</{name}>\n'

        rooms = self._rooms()
        anchor = f' id="{self.label}"' * bool(self.label)
        text = f'<table{anchor} style="{_TABLE}">\n'
        text += f"<caption>{html_text(self.caption)}</caption>\n" * bool(self.caption)
        text += part("thead", "th", [list(map(html_text, self.header))])
        text += "".join(part("tbody", "td", rows) for rows in self._sections(cell))
        if notes := self._notes(html_text, self._legend("<sup>{}</sup>p&#160;&lt;&#160;{}")):
            text += f'<tfoot><tr><td colspan="{len(rooms)}" style="{_NOTES}">{notes}</td></tr>'
            text += "</tfoot>\n"
        return text + "</table>"

    def _rooms(self) -> list[_Room | None]:
        """None for a column of text. A power of ten is wider when typeset."""
        rooms: list[_Room | None] = []
        for column in zip(self.header, *(row for rows in self.sections for row in rows)):
            numerals = [x for x in column if isinstance(x, Numeral)]
            sizes = [
                (len(whole), len(rest) + 3 * ("e" in rest) + len(x.stars.partition(" ")[0]))
                for x in numerals
                for whole, rest in [x.halves()]
                if whole
            ]
            rooms.append(_Room(*map(max, zip((1, 0), *sizes or [(1, 0)]))) if numerals else None)
        return rooms

    def _sections(self, cell: Callable[[Cell, _Room | None], str]) -> list[list[list[str]]]:
        rooms = self._rooms()
        return [[list(map(cell, row, rooms)) for row in rows] for rows in self.sections if rows]

    def _legend(self, form: str, spelt: Callable[[str], str] = str) -> list[str]:
        return [form.format(spelt(mark), format_number(limit)) for limit, mark in self.stars]

    def _notes(self, as_text: Callable[[str], str], legend: Sequence[str]) -> str:
        return " ".join(filter(None, [*map(as_text, (self.key, *self.notes)), "; ".join(legend)]))


def plain(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell.text} {cell.stars}".strip()


def _tex_stars(stars: str) -> str:
    return stars.replace(".", r"\cdot")  # dcolumn would take a dot for the decimal point
