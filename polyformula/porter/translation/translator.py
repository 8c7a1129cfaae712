"""R to careful Python, by the rules in `porter.rules`. What has none is a gap."""

import ast
import itertools
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import polyformula
from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.lacking import Lacking
from polyformula.errors import PolyformulaError
from polyformula.porter.translation import python as py
from polyformula.porter.translation.effects import effects_of
from polyformula.porter.translation.filling import filled_in_place
from polyformula.porter.translation.known import meant, words
from polyformula.porter.translation.losses import lacking_in, lose_effects
from polyformula.porter.translation.names import (
    PythonNames,
    assigned,
    assigned_outside,
    check_forms,
    is_call,
    line_of,
    mentioned,
    operands,
    source_text,
    target_of,
)
from polyformula.porter.translation.python import Function, Py, Visible
from polyformula.porter.translation.scopes import Environment, Gap, Variable
from polyformula.syntax.script import Script
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, Span, String, walk


class Use(Enum):
    """What becomes of a statement's value. A string in its place names a variable to assign."""

    PRINT = auto()
    DISCARD = auto()
    RETURN = auto()


Destination: TypeAlias = Use | str
ValueRule: TypeAlias = Callable[["Translator", Call], Py]
StatementRule: TypeAlias = Callable[["Translator", Call, Destination], None]
# Runs the Python of one of the script's statements. It gives comments for it, or raises a Gap.
Trying: TypeAlias = Callable[["Translator", Node, list[ast.stmt]], list[str]]

OTHER, NAME = "", "`"  # the keys of the rules for a call that has none of its own, and for a name
OUTERMOST = "``"  # and for each statement of the script itself
VALUE_RULES: dict[str, ValueRule] = {}
STATEMENT_RULES: dict[str, StatementRule] = {}
BEFORE_OWN_CALL: list[Callable[["Translator", Call], Call]] = []  # each may change the arguments
NOTHING = Py(py.constant(None), is_visible=False)
Rule = TypeVar("Rule")

_UNUSUAL = "It is nested too deeply, or has unusual arguments."
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_PLOTS = Effect.STARTS_PLOT | Effect.ADDS_TO_PLOT


def _registering(table: dict[str, Any], *functions: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        table.update(dict.fromkeys(functions, function))
        return function

    return register


def rule(*functions: str) -> Callable[[Rule], Rule]:
    """Say how calls of these R functions become an expression."""
    return _registering(VALUE_RULES, *functions)


def statement_rule(*functions: str) -> Callable[[Rule], Rule]:
    """Say how calls of these R functions become statements."""
    return _registering(STATEMENT_RULES, *functions)


class Unported(NamedTuple):
    line: int
    reason: str


class Translator:
    """Translates one script, a part at a time, and remembers what each statement has set."""

    def __init__(
        self,
        statements: Sequence[Node],
        folder: Path,
        destination: Path,
        trying: Trying = lambda *_: [],
    ):
        self.script = whole = Call("{", tuple(statements))
        check_forms(whole)
        self.folder, self.destination = folder, destination  # of the script, and of its port
        self.scope = self.globals = Environment(None, Counter(assigned(whole)))
        self.mentioned = mentioned(whole)
        self.called = {x.function for x in walk(whole) if isinstance(x, Call)}
        self.operands = operands(whole)
        self.changed_in_functions = assigned_outside(whole)
        self.filled_in_place = filled_in_place(whole)
        self.globals.sets.update(dict.fromkeys(self.changed_in_functions, 2))
        functions = [x for x in walk(whole) if is_call(x, "function")]
        variables = {
            *self.globals.sets,
            *(target_of(x.arguments[0]) or "" for x in walk(whole) if is_call(x, "<-", "for")),
            *(key for x in functions for key in x.keywords if key),
        } - {"", "..."}
        self.own_functions = {
            target_of(x.arguments[0])
            for x in walk(whole)
            if is_call(x, "<-") and is_call(x.arguments[1], "function")
        }
        targets = (x.arguments[0] for x in walk(whole) if is_call(x, "<-"))
        self.replaced = {
            target_of(x) for x in targets if isinstance(x, Call)
        }  # as `x[i] <- v` does
        self.names = PythonNames(variables, self.globals.sets, self.called)
        self._taken = {self.names[name] for name in variables}
        self.imports: dict[str, str] = {}  # each name's module, or the name itself for a module
        self.packages = ["stats"]  # that are attached, the latest last
        self.attached: list[tuple[str, int | None]] = []  # each frame, and the line that lost it
        self.workspaces: list[ast.expr] = []  # the variables that hold what `load` has read
        self.stream_lost_at: int | None = None
        self.plot_lost_at: int | None = None
        self.options_lost: dict[str, int] = {}  # that would change a fit, each with its line
        self.hides_values = False  # whether a function that is passed on has an invisible value
        self.written_functions: dict[Node, Function] = {}  # those without a name
        self.draws = False
        self.gaps: list[Unported] = []
        self.out: list[ast.stmt] = []
        self.prelude: list[ast.stmt] = []  # goes before the present statement of the script
        self._trying = trying
        self._comments: list[Span] = []
        self._is_within_statement = False

    # Statements

    def part(self, script: Script, start: int, end: int) -> list[ast.stmt]:
        """The whole script, or the chunk of a document that lies between these characters."""
        self._comments = script.comments
        with self.capturing() as out:
            self.block(script.statements, Use.PRINT, start, end)
        return out

    def block(self, statements: Sequence[Node], use: Destination, start: int, end: int) -> None:
        """Statements in turn, with the comments and blank lines among them."""
        is_outermost = not self._is_within_statement
        for node in statements:
            if span := node.span:
                self._remarks(start, span.start, span.source)
                self.emit(*map(py.comment, self._comments_within(node, span)))
                start = max(span.end, start)
            own = use if is_outermost or node is statements[-1] else Use.DISCARD
            (self._outermost if is_outermost else self._inner)(node, own)
        if not statements and not is_outermost:
            self.deliver(Py(py.constant(None)), use)
        self._remarks(start, end, None)

    def _outermost(self, node: Node, use: Destination) -> None:
        before, gaps = dict(self.globals.variables), len(self.gaps)
        attached, workspaces, lost_at = [*self.attached], [*self.workspaces], self.stream_lost_at
        self.prelude, self._is_within_statement = [], True
        try:
            with self.capturing() as out:
                STATEMENT_RULES[OUTERMOST](self, node, use)  # type: ignore[arg-type]
            _check_nesting(out)
            remarks = self._trying(self, node, [*self.prelude, *out])
            self.emit(*self.prelude, *(py.comment(f"# {x}") for x in remarks), *out)
        except (PolyformulaError, RecursionError, LookupError, ValueError) as gap:
            self.scope, self.globals.variables = self.globals, before
            self.attached, self.workspaces, self.stream_lost_at = attached, workspaces, lost_at
            self.globals.masks, self.globals.loops = [], 0
            del self.gaps[gaps:]
            self.leave(node, str(gap) if isinstance(gap, PolyformulaError) else _UNUSUAL)
            with self.capturing() as marks:
                lose_effects(self, node)
            self._trying(self, Empty(), marks)
            self.emit(*marks)
        self._is_within_statement = False

    def _inner(self, node: Node, use: Destination) -> None:
        """Within a block, a statement that only plots or prints can be a gap by itself."""
        scope, masks, gaps = self.scope, list(self.scope.masks), len(self.gaps)

        def is_spare(harmless: Effect) -> bool:
            leaves = mentioned(node) & words("return break next stop stopifnot <- <<- for %<>%")
            is_alone = node.span and use in (Use.PRINT, Use.DISCARD) and not leaves
            return bool(is_alone) and not self.effects(node) & ~harmless

        try:
            with self.capturing() as out:
                self.run(node, use)
            if len(out) == 1 and is_spare(_PLOTS) and self.effects(node):
                out[0].spare = node  # type: ignore[attr-defined]  # the trial may make it a gap
            self.emit(*out)
        except PolyformulaError as gap:
            self.scope, scope.masks = scope, masks
            if not is_spare(_PLOTS | Effect.PRINTS):
                raise
            del self.gaps[gaps:]
            self.leave(node, str(gap))

    def leave(self, node: Node, reason: str) -> None:
        """Keep a piece of R as a comment, and note any random numbers or plot that it loses."""
        reason, line = (
            " ".join(reason.split("\n")[0].split(" It takes `")[0].split()),
            line_of(node),
        )
        if lacks := lacking_in(self, node):
            reason = lacks if reason.startswith("There is no") else f"{reason} {lacks}"
        self.gaps.append(Unported(line, reason))
        effects = self.effects(node)
        if Effect.STARTS_PLOT in effects:
            self.plot_lost_at = line
        if Effect.DRAWS in effects:
            self.stream_lost_at = self.stream_lost_at or line
        self.emit(*py.gap_comments(reason, source_text(node)))

    def effects(self, node: Node) -> Effect:
        return effects_of(self, node)

    def may_draw(self, node: Node) -> bool:
        return isinstance(node, Call) and Effect.DRAWS in self.effects(node)

    @cached_property
    def effects_of_values(self) -> Effect:
        """Of calling a value that is not known: it may be any function that the script names."""
        names = self.mentioned | {x.value for x in walk(self.script) if isinstance(x, String)}
        found = Effect.NONE
        for name in names - self._taken - self.own_functions:
            function = self.meant(name)
            is_unknown = name in self.called and not self.has_rule(name)
            found |= function.effects if function else Effect.DRAWS if is_unknown else Effect.NONE
        return found & (Effect.DRAWS | Effect.PRINTS)

    def use_stream(self) -> None:
        """Note that random numbers are taken here."""
        if self.stream_lost_at and self.scope.parent is None:
            raise Gap(
                f"Its random numbers would not be R's, since in R line {self.stream_lost_at} may "
                "take some that the port does not. Call set.seed() after that line."
            )

    def _remarks(self, start: int, end: int, source: str | None) -> None:
        """The comments between two places, and the blank lines unless the block ends there."""
        for span in self._between(start, end):
            skipped = span.source[start : span.start]
            self.emit(*[py.comment("")] * bool(_BLANK_LINE.search(skipped)))
            before = span.source[span.source.rfind("\n", 0, span.start) + 1 : span.start]
            self.emit(py.comment(span.source[span.start : span.end], bool(before.strip())))
            start = span.end
        self.emit(*[py.comment("")] * bool(source and _BLANK_LINE.search(source, start, end)))

    def _between(self, start: int, end: int) -> list[Span]:
        first, last = (
            bisect_left(self._comments, x, key=lambda span: span.start) for x in (start, end)
        )
        return self._comments[first:last]

    def _comments_within(self, node: Node, span: Span) -> list[str]:
        """Those in the middle of a statement, but not in one of its blocks."""
        found = self._between(span.start, span.end)
        blocks = [x.span for x in walk(node) if is_call(x, "{") and x.span] if found else []
        return [
            c.source[c.start : c.end]
            for c in found
            if not any(b.start < c.start < b.end for b in blocks)
        ]

    def run(self, node: Node, use: Destination) -> None:
        """Write the statements that compute `node`, and use its value."""
        node = self._unaliased(node)
        if isinstance(node, Call) and (write := self._rule(node, STATEMENT_RULES)):
            write(self, node, use)
        else:
            self.deliver(self.value(node), use)

    def deliver(self, value: Py, use: Destination) -> None:
        if isinstance(use, str):
            self.assign(use, value)
            return
        if use is Use.RETURN:
            self.scope.results.append(value)
        if use is Use.RETURN and (value.is_visible or not py.is_nothing(value.node)):
            self.emit(ast.Return(value.node))
        elif use is Use.PRINT and value.is_visible is not False:
            self.emit(ast.Expr(self.printing(value)))
        elif any(isinstance(x, ast.Call | ast.NamedExpr) for x in ast.walk(value.node)):
            self.emit(ast.Expr(value.node))

    def printing(self, value: Py) -> ast.expr:
        if value.function and value.function.source:
            return py.call(py.name("print"), py.constant(value.function.source))
        if value.function:
            raise Gap("A function's source is not printed. Use help().")
        is_kept = value.is_visible is Visible.AS_KEPT
        if value.is_visible is Visible.UNKNOWN or (is_kept and self.hides_values):
            raise Gap("R prints this value on some paths only. Wrap it in print() or invisible().")
        if is_kept or value.is_visible is Visible.UNLESS_NULL:
            return py.of_r("autoprint", value.node)
        methods = self.methods_of("print")
        value = self.held(value, "shown") if methods else value
        printing: ast.expr = py.call(self.imported("rprint"), value.node)
        for name, kind in methods.items():
            is_kind = py.of_r("item", py.of_r("inherits", value.node, py.constant(kind)))
            printing = ast.IfExp(is_kind, py.call(self.plain(Name(name)), value.node), printing)
        return printing

    def methods_of(self, generic: str) -> dict[str, str]:
        """The script's own, each with its class. `predict.all` is none if it is called by name."""
        names = sorted(x for x in self.own_functions if x and x.startswith(f"{generic}."))
        found = (x for x in names if x not in self.called and self.scope.find(x))
        return {x: x.removeprefix(f"{generic}.") for x in found}

    def assign(self, variable: str, value: Py) -> None:
        self.emit(py.assignment(self.names[variable], value.node))
        self.bind(variable, Variable(value.function))

    def bind(self, name: str, variable: Variable | None = None) -> None:
        is_steady = variable and name not in self.changed_in_functions
        self.scope.variables[name] = variable if variable and is_steady else Variable()

    def emit(self, *statements: ast.stmt) -> None:
        self.out.extend(statements)

    @contextmanager
    def capturing(self) -> Iterator[list[ast.stmt]]:
        """Collect what is written meanwhile, in place of adding it to the present block."""
        outer, self.out = self.out, []
        try:
            yield self.out
        finally:
            self.out = outer

    # Expressions

    def value(self, node: Node) -> Py:
        """An expression. Any statements that it needs are written first."""
        node = self._unaliased(node)
        if isinstance(node, Number):
            return Py(_number(node))
        if isinstance(node, String):
            return Py(py.constant(node.value))
        if isinstance(node, Empty):
            raise Gap("An argument is left blank.")
        if isinstance(node, Name):
            return VALUE_RULES[NAME](self, node)  # type: ignore[arg-type]
        if translate := self._rule(node, VALUE_RULES):
            return translate(self, node)
        if self._rule(node, STATEMENT_RULES):
            return self.through_statements(node)
        return VALUE_RULES[OTHER](self, node)

    def plain(self, node: Node) -> ast.expr:
        return self.value(node).node

    def in_order(self, values: Iterable[Py]) -> list[Py]:
        """Values that are translated one by one, as a generator does.

        If one needs statements of its own, those before it are computed first, as in R.
        """
        done: list[Py] = []
        remaining = iter(values)
        while True:
            with self.capturing() as needed:
                value = next(remaining, None)
            if value is None:
                return done
            acts = [x for x in needed if not (py.is_comment(x) or isinstance(x, ast.FunctionDef))]
            changed = {name for x in acts for name in py.stored(x)}
            for k, earlier in enumerate(done if acts else ()):
                parts = list(ast.walk(earlier.node))
                if any(isinstance(x, ast.Call) or getattr(x, "id", "") in changed for x in parts):
                    done[k] = self.held(earlier, "value", anew=True)
            self.emit(*needed)
            done.append(value)

    def through_statements(self, node: Node) -> Py:
        """The value of what only statements can compute."""
        self.run(node, variable := self.temporary("value"))
        return self.value(Name(variable if self.scope.find(variable) else "NULL"))

    def held(self, value: Py, wanted: str, anew: bool = False) -> Py:
        """The value in a variable, so that it can be written twice and computed once."""
        if isinstance(value.node, ast.Constant) or (isinstance(value.node, ast.Name) and not anew):
            return value
        self.emit(py.assignment(variable := self.names.fresh(wanted), value.node))
        return value._replace(node=py.name(variable))

    def temporary(self, wanted: str) -> str:
        """An R name for a variable of our own."""
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        found = next(x for x in itertools.chain([wanted], numbered) if x not in self.mentioned)
        self.mentioned.add(found)
        return found

    def _unaliased(self, node: Node) -> Node:
        """After `select <- dplyr::select`, a call must still be read by that function's rule."""
        known = (
            self.scope.find(node.function) if isinstance(node, Call) and not node.package else None
        )
        if isinstance(node, Call) and known and known.function and (alias := known.function.alias):
            return replace(node, package=alias[0], function=alias[1])
        return node

    def _rule(self, node: Call, rules: Mapping[str, Rule]) -> Rule | None:
        """The rule for a call, unless the script has a function of its own by that name."""
        known = None if node.package else self.scope.find(node.function)
        return None if known and known.function else rules.get(node.function)

    def has_rule(self, function: str) -> bool:
        return function in VALUE_RULES or function in STATEMENT_RULES

    # Functions and imports

    @property
    def loaded(self) -> list[str]:
        """The packages that the script has attached."""
        return self.packages[1:]

    def meant(self, name: str, package: str | None = None) -> RFunction | Lacking | None:
        return meant(name, [package] if package else self.packages)

    def function(self, node: Call) -> RFunction:
        """The function of ours that R would call here."""
        found = self.meant(node.function, node.package)
        if isinstance(found, RFunction):
            return found
        whose, advice = (f"{found.package}::", found.advice) if found else ("", "")
        raise Gap(f"There is no {whose}{node.function}() here. {advice}")

    def imported(self, identifier: str, module: str = "polyformula") -> ast.expr:
        """A name from a module, or from `r` or the module itself if a variable has taken it."""
        is_public = module != "polyformula" or identifier in polyformula.__all__
        is_free = identifier not in self._taken
        if is_public and is_free and self.imports.setdefault(identifier, module) == module:
            return py.name(identifier)
        if module != "polyformula":
            self.imports[module] = module
        return ast.Attribute(py.name("r" if module == "polyformula" else module), identifier)


def _number(node: Number) -> ast.expr:
    """From 1e5 on, R prints a double and an integer differently."""
    x = node.value
    if math.isinf(x):
        return ast.Attribute(py.name("r"), "Inf")
    if node.integer and x.is_integer():
        return py.of_r("as_integer", py.constant(int(x)))
    return py.constant(int(x) if x.is_integer() and x < 1e5 else x)


def _check_nesting(statements: Sequence[ast.stmt]) -> None:
    """Python's compiler has limits of its own, on loops within loops and on brackets."""
    if sum(1 for x in statements for _ in ast.walk(x)) > 60:
        try:
            compile(py.source_of(statements), "port", "exec")
        except (SyntaxError, MemoryError) as error:
            raise Gap(f"Python cannot compile it: {getattr(error, 'msg', 'too deep')}.") from None
