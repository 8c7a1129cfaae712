"""From R to Python: translate carefully, try the result, and simplify on evidence."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from polyformula.calls.registry import load_folder
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import line_of
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, Unported
from polyformula.porter.trial.process import Trial, start_worker
from polyformula.syntax.script import Script
from polyformula.syntax.tree import Call, Node

DEFAULT_SECONDS = 60.0

_CAREFUL = "so part of the port is in the careful form."
_AGAIN = "Porting again with the data gives plainer Python."
_REMARKS = {
    "data": f"Some data was not at hand, {_CAREFUL} {_AGAIN}",
    "time": f"The trial ran out of time, {_CAREFUL} To allow more, give --seconds.",
    "memory": f"The trial ran out of memory, {_CAREFUL}",
    None: "The trial had to be stopped, so the port is in the careful form.",
}
_BY_POSITION = "# As in R, values pair by position, whatever their row labels say."


class Translation(NamedTuple):
    code: list[list[ast.stmt]]  # for each chunk
    imports: dict[str, str]
    opening: list[ast.stmt]  # what goes after the imports
    gaps: list[Unported]
    draws: bool
    remarks: list[str]


def translate(
    chunks: Sequence[tuple[Script, int, int]],
    folder: Path,
    destination: Path,
    seconds: float | None,
) -> Translation:
    """The port works in `destination`. With no `seconds` for a trial, it stays careful."""
    if seconds is not None:
        start_worker()
    load_folder("porter.rules")
    statements = [x for script, *_ in chunks for x in script.statements]
    if seconds is None:
        t = Translator(statements, folder, destination)
        return _whole(t, [t.part(*x) for x in chunks], True, [])
    trial, tried, found = Trial(destination, seconds, len(statements)), [], None

    def attempt(t: Translator, node: Node, python: list[ast.stmt]) -> list[str]:
        trial.bar.update(bool(node.span))
        if all(map(py.is_comment, python)):
            return []
        outcome = trial.ask("attempt", python, t.effects(node), t.imports)
        if outcome is None:
            return []
        if outcome.failure:
            raise Gap(outcome.failure)
        if outcome.loses_stream and isinstance(node, Call):
            t.stream_lost_at = t.stream_lost_at or line_of(node)
        tried.append(python)
        return list(outcome.departures)

    try:
        t = Translator(statements, folder, destination, attempt)
        code = [t.part(*x) for x in chunks]
        found = trial.ask("finish")
    finally:
        trial.close(is_finished=found is not None)
    if found is None:
        return _whole(t, code, True, [_REMARKS[None]])
    plain = {id(x): y for own, new in zip(tried, found.plain) for x, y in zip(own, new)}
    t.gaps = sorted([*t.gaps, *(Unported(*x) for x in found.gaps)]) if found.gaps else t.gaps
    remarks = [text for key, text in _REMARKS.items() if key in found.lacked]
    code = [[y for x in chunk for y in plain.get(id(x), [x])] for chunk in code]
    return _whole(t, code, found.needs_positions, remarks)


def _whole(
    t: Translator, code: list[list[ast.stmt]], by_position: bool, remarks: list[str]
) -> Translation:
    names = {
        x.id for chunk in code for own in chunk for x in ast.walk(own) if isinstance(x, ast.Name)
    }
    opening: list[ast.stmt] = [ast.Import([ast.alias("numpy", "np")])] * ("np" in names)
    if by_position and not all(py.is_comment(x) for chunk in code for x in chunk):
        setting = py.assignment("PAIR_BY_POSITION", py.constant(True))
        opening += [py.comment(""), setting, py.comment(_BY_POSITION, beside=True)]
    return Translation(code, t.imports, opening, t.gaps, t.draws, remarks)


def causes(gaps: Sequence[Unported]) -> list[tuple[Unported, int]]:
    """The gaps that wait for no other, each with the number of statements that wait for it."""
    roots: dict[int, Unported] = {}
    waiting = Counter[Unported]()
    for gap in gaps:
        earlier = re.search(r"line (\d+)(, which is not ported| may take)", gap.reason)
        root = roots.get(int(earlier[1]), gap) if earlier else gap
        roots.setdefault(gap.line, root)
        waiting[root] += root is not gap
    return list(waiting.items())
