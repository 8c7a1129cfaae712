"""R to careful Python, by the rules in `porter.rules`. What has none is a gap."""

import ast
import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import polyformula
from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.porter.translation import python as py
from polyformula.porter.translation.context import Context
from polyformula.porter.translation.filling import filled_in_place
from polyformula.porter.translation.integers import told_apart
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import (
    PythonNames,
    is_call,
    line_of,
    mentioned,
    new_name,
    source_text,
)
from polyformula.porter.translation.python import Function, Py, Visible
from polyformula.porter.translation.scopes import Gap, Variable
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, Span, String, walk


class Use(Enum):
    """What becomes of a statement's value. A string in its place names a variable to assign."""

    PRINT = auto()
    DISCARD = auto()
    RETURN = auto()


Destination: TypeAlias = Use | str
ValueRule: TypeAlias = Callable[["Translator", Call], Py | Node]
StatementRule: TypeAlias = Callable[["Translator", Call, Destination], None]

OTHER, NAME = "", "`"  # the keys of the rules for a call that has none of its own, and for a name
VALUE_RULES: dict[str, ValueRule] = {}
STATEMENT_RULES: dict[str, StatementRule] = {}
AFTER_GAP: dict[str, Callable[["Translator", Call], None]] = {}
BEFORE_OWN_CALL: list[Callable[["Translator", Call], Call]] = []  # each may change the arguments
NOTHING = Py(py.constant(None), is_visible=False)
Rule = TypeVar("Rule")

_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_PLOTS = Effect.STARTS_PLOT | Effect.ADDS_TO_PLOT


def _register(table: dict[str, Any], functions: Iterable[str], function: Rule) -> Rule:
    table.update(dict.fromkeys(functions, function))
    return function


def rule(*functions: str) -> Callable[[Rule], Rule]:
    """Say how calls of these R functions become an expression, or which other R they stand for."""
    return partial(_register, VALUE_RULES, functions)


def statement_rule(*functions: str) -> Callable[[Rule], Rule]:
    """Say how calls of these R functions become statements."""
    return partial(_register, STATEMENT_RULES, functions)


def after_gap(*functions: str) -> Callable[[Rule], Rule]:
    """Say what a gap costs if it calls one of these, besides the variables that it assigns."""
    return partial(_register, AFTER_GAP, functions)


class Unported(NamedTuple):
    line: int
    reason: str


class Translator(Context):
    """Translates one script, a part at a time, and remembers what each statement has set."""

    def __init__(self, statements: Sequence[Node], folder: Path, destination: Path):
        super().__init__(statements, {*VALUE_RULES, *STATEMENT_RULES})
        self.folder, self.destination = folder, destination  # of the script, and of its port
        self.filled_in_place = filled_in_place(self.script)
        self.told_apart = told_apart(self.script)
        self.names = PythonNames(self.variables, self.globals.sets, self.called)
        self._taken = {self.names[name] for name in self.variables}
        self.imports: dict[str, str] = {}  # each name's module, or the name itself for a module
        self.attached: list[tuple[str, int | None]] = []  # each frame, and the line that lost it
        self.workspaces: list[ast.expr] = []  # the variables that hold what `load` has read
        self.stream_lost_at: int | None = None
        self.draws_in_function = False  # within the present statement, as a verb's argument may
        self.plot_lost_at: int | None = None
        self.options_lost: dict[str, int] = {}  # that would change a fit, each with its line
        self.hides_values = False  # whether a function that is passed on has an invisible value
        self.written_functions: dict[Node, Function] = {}  # those without a name
        self.draws = False
        self.shown_values = 0  # that R prints unasked
        self.gaps: list[Unported] = []
        self.out: list[ast.stmt] = []
        self.prelude: list[ast.stmt] = []  # goes before the present statement of the script
        self.comments: list[Span] = []  # of the present chunk

    # Statements

    def block(self, statements: Sequence[Node], use: Destination, start: int, end: int) -> None:
        for node in self.among_comments(statements, start, end):
            self._inner(node, use if node is statements[-1] else Use.DISCARD)
        if not statements:
            self.deliver(Py(py.constant(None)), use)

    def among_comments(self, statements: Sequence[Node], start: int, end: int) -> Iterator[Node]:
        """Each statement, once the comments and blank lines before it are written."""
        for node in statements:
            if span := node.span:
                self._remarks(start, span.start, span.source)
                self._comments_within(node, span)
                start = max(span.end, start)
            yield node
        self._remarks(start, end, None)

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
                py.marked(out[0], spare=node)  # the trial may make it a gap
            self.emit(*out)
        except PolyformulaError as gap:
            self.scope, scope.masks = scope, masks
            if not is_spare(_PLOTS | Effect.PRINTS):
                raise
            del self.gaps[gaps:]
            self.leave(node, str(gap))

    def leave(self, node: Node, reason: str) -> None:
        """Keep a piece of R as a comment, and note any random numbers or plot that it loses."""
        reason, line = " ".join(re.split("\n| It takes `", reason)[0].split()), line_of(node)
        if lacks := self.lacking_in(node):
            reason = lacks if reason.startswith("There is no") else f"{reason} {lacks}"
        self.gaps.append(Unported(line, reason))
        effects = self.effects(node)
        if Effect.STARTS_PLOT in effects:
            self.plot_lost_at = line
        if Effect.DRAWS in effects:
            self.stream_lost_at = self.stream_lost_at or line
        self.emit(*py.gap_comments(reason, source_text(node)))

    def use_stream(self) -> None:
        """Note that random numbers are taken here."""
        self.draws_in_function |= self.scope.parent is not None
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
        place = partial(bisect_left, self.comments, key=lambda span: span.start)
        return self.comments[place(start) : place(end)]

    def _comments_within(self, node: Node, span: Span) -> None:
        """Those in the middle of a statement, but not in one of its blocks."""
        found = self._between(span.start, span.end)
        blocks = [x.span for x in walk(node) if is_call(x, "{") and x.span] if found else []
        for each in (x for x in found if not any(y.start < x.start < y.end for y in blocks)):
            self.emit(py.comment(each.source[each.start : each.end]))

    def run(self, node: Node, use: Destination) -> None:
        """Write the statements that compute `node`, and use its value."""
        node = self._unaliased(node)
        if isinstance(node, Call) and (write := self._rule(node, STATEMENT_RULES)):
            write(self, node, use)
        elif isinstance(found := self._by_rule(node), Py):
            self.deliver(found, use)
        else:
            self.run(found, use)

    def deliver(self, value: Py, use: Destination) -> None:
        if isinstance(use, str):
            self.assign(use, value)
            return
        if use is Use.RETURN:
            self.scope.results.append(value)
        if use is Use.RETURN and (value.is_visible or not py.is_nothing(value.node)):
            self.emit(ast.Return(value.node))
        elif use is Use.PRINT and value.is_visible is not False:
            self.shown_values += 1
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
        found = self._by_rule(self._unaliased(node))
        return found if isinstance(found, Py) else self.value(found)

    def _by_rule(self, node: Node) -> Py | Node:
        if isinstance(node, Number):
            return Py(_number(node, id(node) in self.told_apart))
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
        return self.call(node)

    def call(self, node: Call) -> Py:
        """A call as that of any other function, without the rule for its name."""
        return cast(Py, VALUE_RULES[OTHER](self, node))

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
        return new_name(wanted, self.mentioned)

    def _unaliased(self, node: Node) -> Node:
        """After `select <- dplyr::select`, a call must still be read by that function's rule."""
        if isinstance(node, Call) and (own := self.own_function(node)) and own.alias:
            return replace(node, package=own.alias[0], function=own.alias[1])
        return node

    def _rule(self, node: Call, rules: Mapping[str, Rule]) -> Rule | None:
        """The rule for a call, unless the script has a function of its own by that name."""
        return None if self.own_function(node) else rules.get(node.function)

    def imported(self, identifier: str, module: str = "polyformula") -> ast.expr:
        """A name from a module, or from `r` or the module itself if a variable has taken it."""
        is_public = module != "polyformula" or identifier in polyformula.__all__
        is_free = identifier not in self._taken
        if is_public and is_free and self.imports.setdefault(identifier, module) == module:
            return py.name(identifier)
        if module != "polyformula":
            self.imports[module] = module
        return ast.Attribute(py.name("r" if module == "polyformula" else module), identifier)


def _number(node: Number, is_float: bool) -> ast.expr:
    """From 1e5 on, R prints a double and an integer differently."""
    x = node.value
    if math.isinf(x):
        return ast.Attribute(py.name("r"), "Inf")
    if node.integer and x.is_integer():
        return py.of_r("as_integer", py.constant(int(x)))
    return py.constant(int(x) if x.is_integer() and x < 1e5 and not is_float else x)
