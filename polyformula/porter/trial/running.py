"""A careful port, run a statement at a time in the trial's own process."""

import ast
import importlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import polyformula
from polyformula.calls.caller import SHOWN
from polyformula.calls.effects import Effect
from polyformula.errors import DEPARTURES, PolyformulaError
from polyformula.functions.random.stream import STREAM
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import line_of, source_text
from polyformula.porter.trial.confinement import Confinement
from polyformula.porter.trial.places import plainest, rebuilt
from polyformula.porter.trial.watching import WITNESS, Watcher, names_read
from polyformula.syntax.tree import Node

NO_DATA, NO_TIME, NO_MEMORY, NO_WRITING = "data", "time", "memory", "writing"
_FUNCTIONS = ast.FunctionDef | ast.Lambda


class Outcome(NamedTuple):
    failure: str = ""  # why the statement is a gap
    departures: tuple[str, ...] = ()
    loses_stream: bool = False


class Findings(NamedTuple):
    plain: dict[int, list[ast.stmt]]  # what each statement that did not fail becomes, by its number
    gaps: list[tuple[int, str]]  # of plots within blocks
    lacked: set[str]  # why some statements were not tried
    needs_positions: bool


class Run:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement, self._watcher = confinement, Watcher()
        self._variables: dict[str, Any] = {"__name__": "__main__", "r": polyformula.r}
        self._variables[WITNESS] = self._witness = self._watcher.witness
        self._done: list[tuple[list[ast.stmt], bool, str]] = []  # whether tried, and its file
        self._numbers = itertools.count()
        self._unknown: set[str] = set()  # the variables that an untried statement sets
        self._skipped = Effect.NONE  # what such statements would have done
        self._used_untried: set[str] = set()
        self._definitions: dict[str, list[ast.stmt]] = {}  # of variables that may hold a function
        self._lacked: set[str] = set()
        self._shown: set[tuple[str, Node]] = set()
        SHOWN.set(self._shown)
        STREAM.restart(1)  # so that a script is ported in the same way each time
        STREAM.seeded = False

    def attempt(
        self, statements: list[ast.stmt], effects: Effect, imports: dict[str, str]
    ) -> Outcome:
        for name, module in imports.items() - self._watcher.imports.items():
            found = importlib.import_module(module)
            self._variables[name] = found if name == module else getattr(found, name)
        self._watcher.imports = imports
        file = f"<statement {next(self._numbers)}>"
        body, code = self._watcher.compiled(statements, file)
        is_definition = all(isinstance(x, ast.FunctionDef) or py.is_comment(x) for x in body)
        used = set() if is_definition else set(self._reached(names_read(body)))
        self._witness.varies |= Effect.READS in effects or (
            Effect.DRAWS in effects and not STREAM.seeded
        )
        DEPARTURES.set(departures := list[str]())
        is_tried = not used & self._unknown
        if is_tried and (error := self._confinement.run(code, self._variables)):
            if lack := self._lack(error, effects):
                self._lacked.add(lack)
                is_tried = False
            else:
                return Outcome(_reason(error))
        self._done.append((body, is_tried, file))
        self._note(body, is_tried, used, effects)
        return Outcome("", tuple(dict.fromkeys(departures)), STREAM.is_lost)

    def _lack(self, error: BaseException, effects: Effect) -> str | None:
        """What the trial lacked, if the failure is its own and not the statement's."""
        causes, has_refused = list(_causes(error)), self._confinement.has_refused
        if self._confinement.is_late:
            return NO_TIME
        if any(isinstance(x, MemoryError) for x in causes):
            return NO_MEMORY
        if has_refused and (Effect.WRITES in effects or Effect.READS not in effects):
            return NO_WRITING
        if any(isinstance(x, OSError) and (x.errno or has_refused) for x in causes):
            return NO_WRITING if Effect.WRITES in self._skipped else NO_DATA
        lacks_plot = Effect.STARTS_PLOT in self._skipped and Effect.ADDS_TO_PLOT in effects
        lacks_file = Effect.WRITES in self._skipped and effects & (Effect.READS | Effect.SETS)
        return NO_WRITING if lacks_plot or lacks_file or Effect.SETS in self._skipped else None

    def _reached(self, names: set[str]) -> Iterator[str]:
        """These variables, and those that the functions among them may read."""
        pending, found = list(names), set(names)
        while pending:
            yield (name := pending.pop())
            more = names_read(self._defining([name])) - found
            found |= more
            pending += more

    def _defining(self, names: Iterable[str]) -> list[ast.stmt]:
        return [x for name in names for x in self._definitions.get(name, ())]

    def _note(self, body: list[ast.stmt], is_tried: bool, used: set[str], effects: Effect) -> None:
        for statement in body:
            is_sure = isinstance(statement, ast.FunctionDef | ast.Assign)
            stored = list(py.stored(statement))[: 1 if is_sure else None]
            if _nodes([statement], _FUNCTIONS) or used & self._definitions.keys():
                for name in stored:
                    self._definitions.setdefault(name, []).append(statement)
            if not is_tried:
                self._unknown.update(stored)
            elif is_sure:
                self._unknown.difference_update(stored)
        if not is_tried:
            for declaration in _nodes(self._defining(used), ast.Global):
                self._unknown.update(declaration.names)
            self._used_untried |= used
            # What opens or closes a plot's file sets nothing that a later failure could be due to.
            self._skipped |= effects & ~Effect.SETS if Effect.WRITES in effects else effects
            self._witness.varies |= Effect.DRAWS in effects

    def finish(self) -> Findings:
        """A function that an untried statement may call has not shown all of its values."""
        places, gaps = self._watcher.places, []
        doubted = _nodes(self._defining(self._used_untried), _FUNCTIONS)
        untried = (x for body, is_tried, _ in self._done if not is_tried for x in body)
        for node in _nodes([*doubted, *untried], ast.AST):
            if place := places.get(id(node)):
                place.visits, place.is_broken = 0, True
        failed = {
            spare: _reason(error)
            for spare, error in self._witness.spared.items()
            if not any(isinstance(x, OSError) for x in _causes(error))
            and not self._lack(error, Effect.ADDS_TO_PLOT)
        }

        def without_failed(node: Any) -> Any:
            if (reason := failed.get(id(source := getattr(node, "spare", None)))) and source:
                gaps.append((line_of(source), reason))
                return py.gap_comments(reason, source_text(source))
            if not isinstance(getattr(node, "body", None), list):
                return node
            made = rebuilt(node, without_failed)
            made.body = py.suite(made.body)
            if getattr(made, "orelse", None):
                made.orelse = py.suite(made.orelse)
            return made

        def plain_form(statement: ast.stmt, shown: set[Node]) -> list[ast.stmt]:
            if py.is_comment(statement):
                return [statement]
            made = without_failed(plainest(statement, places, shown))
            return made if isinstance(made, list) else [made]

        shown = defaultdict[str, set[Node]](set)
        for file, spelling in self._shown:
            shown[file].add(spelling)
        plain = dict(enumerate(plain_form(x, shown[f]) for body, _, f in self._done for x in body))
        is_sure = not (self._witness.varies or self._lacked)
        return Findings(plain, gaps, self._lacked, self._witness.needs_positions or not is_sure)


def _nodes(trees: Iterable[ast.AST], kind: Any) -> list[Any]:
    return [x for tree in trees for x in ast.walk(tree) if isinstance(x, kind)]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _reason(error: BaseException) -> str:
    text = " ".join(str(error).strip().split("\n")[0].split())
    is_ours = isinstance(error, PolyformulaError)
    return text if is_ours else f"It fails here with {type(error).__name__}: {text}"
