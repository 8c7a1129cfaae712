"""From R to Python: translate carefully, try the result, and simplify on evidence."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from polyformula.calls.registry import load_folder
from polyformula.errors import PolyformulaError
from polyformula.porter.parts import Chunk, statements_of
from polyformula.porter.rules.session import outermost
from polyformula.porter.translation import python as py
from polyformula.porter.translation.losses import lose_effects
from polyformula.porter.translation.names import line_of
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, Unported
from polyformula.porter.trial.process import Trial
from polyformula.porter.trial.running import Outcome
from polyformula.syntax.tree import Call, Empty, Node

DEFAULT_SECONDS = 60.0

_CAREFUL = "so part of the port is in the careful form."
_AGAIN = "Porting again with the data gives plainer Python."
_REMARKS = {
    "data": f"Some data was not at hand, {_CAREFUL} {_AGAIN}",
    "time": f"The trial ran out of time, {_CAREFUL} To allow more, give --seconds.",
    "memory": f"The trial ran out of memory, {_CAREFUL}",
    None: "The trial had to be stopped, so the port is in the careful form.",
}
_UNUSUAL = "It is nested too deeply, or has unusual arguments."

load_folder("porter.rules")  # each rule registers itself


class Translation(NamedTuple):
    code: list[list[ast.stmt]]  # for each chunk
    imports: dict[str, str]
    gaps: list[Unported]
    draws: bool
    by_position: bool = True  # whether row labels may disagree
    remarks: Sequence[str] = ()


def translate(
    chunks: Sequence[Chunk], folder: Path, destination: Path, seconds: float | None
) -> Translation:
    """The port works in `destination`. With no `seconds` for a trial, it stays careful."""
    statements = list(statements_of(chunks))
    t = Translator(statements, folder, destination)
    trial = Trial(destination, seconds, len(statements)) if seconds else None
    try:
        code = [_translated(t, chunk, trial) for chunk in chunks]
        found = trial.finish() if trial else None
    finally:
        if trial:
            trial.close()
    if found is None:
        return Translation(code, t.imports, t.gaps, t.draws, True, [_REMARKS[None]] * bool(trial))
    code = [[y for x in chunk for y in found.plain.get(id(x), [x])] for chunk in code]
    gaps = sorted([*t.gaps, *(Unported(*x) for x in found.gaps)]) if found.gaps else t.gaps
    remarks = [text for key, text in _REMARKS.items() if key in found.lacked]
    return Translation(code, t.imports, gaps, t.draws, found.needs_positions, remarks)


def _translated(t: Translator, chunk: Chunk, trial: Trial | None) -> list[ast.stmt]:
    t.comments = chunk.script.comments
    with t.capturing() as out:
        for node in t.among_comments(chunk.script.statements, chunk.start, chunk.end):
            _port_or_leave(t, node, trial)
    return out


def _port_or_leave(t: Translator, node: Node, trial: Trial | None) -> None:
    """A statement that fails, here or in the trial, leaves only a gap and what that costs."""
    variables, gaps, t.prelude = dict(t.globals.variables), len(t.gaps), []
    attached, workspaces, lost_at = [*t.attached], [*t.workspaces], t.stream_lost_at
    try:
        with t.capturing() as out:
            outermost(t, node)
        _check_nesting(out)
        if t.prelude:  # apart, so that a data set stays known if the statement cannot be tried
            _tried(t, Empty(), t.prelude, trial)
        outcome = _tried(t, node, out, trial)
        t.emit(*t.prelude, *(py.comment(f"# {x}") for x in outcome.departures), *out)
    except (PolyformulaError, RecursionError, LookupError, ValueError) as gap:
        t.scope, t.globals.variables, t.globals.masks, t.globals.loops = t.globals, variables, [], 0
        t.attached, t.workspaces, t.stream_lost_at = attached, workspaces, lost_at
        del t.gaps[gaps:]
        t.leave(node, str(gap) if isinstance(gap, PolyformulaError) else _UNUSUAL)
        with t.capturing() as marks:
            lose_effects(t, node)
        _tried(t, Empty(), marks, trial)
        t.emit(*marks)


def _tried(t: Translator, node: Node, python: list[ast.stmt], trial: Trial | None) -> Outcome:
    if trial is None:
        return Outcome()
    trial.bar.update(bool(node.span))
    outcome = trial.attempt(python, t.effects(node), t.imports)
    if outcome.failure:
        raise Gap(outcome.failure)
    if outcome.loses_stream and isinstance(node, Call):
        t.stream_lost_at = t.stream_lost_at or line_of(node)
    return outcome


def _check_nesting(statements: Sequence[ast.stmt]) -> None:
    """Python's compiler has limits of its own, on loops within loops and on brackets."""
    if sum(1 for x in statements for _ in ast.walk(x)) > 60:
        try:
            compile(py.source_of(statements), "port", "exec")
        except (SyntaxError, MemoryError) as error:
            raise Gap(f"Python cannot compile it: {getattr(error, 'msg', 'too deep')}.") from None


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
