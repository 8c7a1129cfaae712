"""Linear equations in a model's coefficients, to and from text such as "wt + 2 * qsec = -3"."""

import re
from collections.abc import Sequence

import numpy as np

from polyformula.errors import PolyformulaError, suggestion
from polyformula.syntax.grammar import DECIMAL_PATTERN
from polyformula.text.numbers import format_number
from polyformula.values.kinds import Floats

_END = r"(?=[-+=]|$)"


def read_equations(equations: Sequence[str], names: Sequence[str]) -> tuple[Floats, Floats]:
    """The matrix, with a column a name, and the right-hand sides. Spaces do not count."""
    bare = [_without_spaces(name) for name in names]
    # Names may hold any sign, as `I(x - 1)` does, so they are matched whole and not parsed.
    choice = "|".join(map(re.escape, sorted(bare, key=len, reverse=True)))
    number = f"({DECIMAL_PATTERN})"
    summand = re.compile(rf"([-+]*)(?:(?:{number}\*?)??({choice}){_END}|{number}{_END})")
    rows = np.zeros((len(equations), len(names) + 1))
    for row, equation in zip(rows, equations):
        text, place, side = _without_spaces(equation), 0, 1
        while found := summand.match(text, place):
            signs, multiple, name, constant = found.groups()
            if name and bare.count(name) > 1:
                raise PolyformulaError(f"Two coefficients are named {name}. Give a matrix instead.")
            size = float(multiple or constant or 1) * (-1) ** signs.count("-")
            row[bare.index(name) if name else -1] += side * size
            place = found.end()
            if place == len(text):
                break
            if text[place] == "=" and side == 1:
                place, side = place + 1, -1
        else:
            piece = re.split("[-+=]", text[place:].lstrip("+-"))[0]
            hint = suggestion(piece, names) or f" The coefficients are: {', '.join(names[:12])}."
            raise PolyformulaError(
                f'The hypothesis "{equation}" is not a linear equation in the coefficients, such '
                f'as "a + 2 * b = 1".{hint}'
            )
    return rows[:, :-1], 0.0 - rows[:, -1]


def written_equation(row: Floats, rhs: float, names: Sequence[str]) -> str:
    """As car spaces it."""
    text = ""
    for place in np.flatnonzero(row).tolist():
        size = abs(row[place])
        sign = (" - " if row[place] < 0 else "  + ") if text else "- " * bool(row[place] < 0)
        text += sign + ("" if size == 1 else _number(size) + " ") + names[place]
    return f"{text} = {'- ' * bool(rhs < 0)}{_number(abs(rhs))}"


def _number(value: float) -> str:
    return format_number(value, 15).replace("e-", "e - ").replace("e+", "e + ")


def _without_spaces(text: str) -> str:
    return "".join(text.split())
