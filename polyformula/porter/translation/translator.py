"""R's statements to Python's, by the rules in `porter.rules`, with a gap for what has none."""

import ast
import itertools
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import polyformula
from polyformula.errors import PolyformulaError
from polyformula.porter.translation import python as py
from polyformula.porter.translation.filling import filled_in_place
from polyformula.porter.translation.kinds import LAYER, NULL, UNKNOWN, Function, Kind, scalar
from polyformula.porter.translation.known import (
    draws,
    is_simulated,
    known_function,
    starts_plot,
    words,
)
from polyformula.porter.translation.names import (
    PythonNames,
    all_but_members,
    assigned,
    assigned_outside,
    check_forms,
    in_this_function,
    is_call,
    literal_name,
    mentioned,
    operands,
    target_of,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Environment, Gap, Variable, needs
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

OTHER, NAME = "", "`"  # the keys of the rules for a call that has none of its own, and for a name
OUTERMOST = "``"  # and for each statement of the script itself
VALUE_RULES: dict[str, ValueRule] = {}
STATEMENT_RULES: dict[str, StatementRule] = {}
Rule = TypeVar("Rule")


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

    def __init__(self, statements: Sequence[Node], folder: Path, destination: Path):
        self.script = whole = Call("{", tuple(statements))
        check_forms(whole)
        self.folder, self.destination = folder, destination  # of the script, and of its port
        self.scope = self.globals = Environment(None, Counter(assigned(whole)))
        self.mentioned = mentioned(whole)
        self.operands = operands(whole)
        self.changed_in_functions = assigned_outside(whole)
        self.filled_in_place = filled_in_place(whole)
        self.globals.sets.update(dict.fromkeys(self.changed_in_functions, 2))
        functions = [x for x in walk(whole) if is_call(x, "function")]
        self.variable_names = {
            *self.globals.sets,
            *(target_of(x.arguments[0]) or "" for x in walk(whole) if is_call(x, "<-", "for")),
            *(key for x in functions for key in x.keywords if key),
        }
        self.own_functions = {
            target_of(x.arguments[0])
            for x in walk(whole)
            if is_call(x, "<-") and is_call(x.arguments[1], "function")
        }
        self.names = PythonNames(self.variable_names - {"", "..."})
        self._taken = {self.names[name] for name in self.variable_names - {"", "..."}}
        self.imports: dict[str, str] = {}  # each name's module, or the name itself for a module
        self.packages: list[str] = []  # that `library` has loaded, the latest last
        self.attached: list[tuple[str, Kind]] = []
        self.workspaces: list[ast.expr] = []  # the variables that hold what `load` has read
        self.stream_lost_at: int | None = None
        self.plot_lost_at: int | None = None
        self.options_lost: dict[str, int] = {}  # that would change a fit, each with its line
        self.kept_by_functions: set[str] = set()  # by their names in Python
        self.draws = False
        self.gaps: list[Unported] = []
        self.notes: dict[str, Any] = {}  # whatever a rule keeps from one statement to the next
        self.out: list[ast.stmt] = []
        self.prelude: list[ast.stmt] = []  # goes before the present statement of the script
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
            span: Any = node.span
            if span:
                self._remarks(start, span.start, span.source)
                for inner in self._comments_within(node):
                    self.emit(py.comment(inner))
                start = max(span.end, start)
            own = use if is_outermost or node is statements[-1] else Use.DISCARD
            (self._outermost if is_outermost else self._inner)(node, own)
        if not statements and isinstance(use, str):
            self.deliver(Py(py.constant(None), NULL), use)
        self._remarks(start, end, None)

    def _outermost(self, node: Node, use: Destination) -> None:
        before, gaps, self.prelude, self._is_within_statement = (
            dict(self.globals.variables),
            len(self.gaps),
            [],
            True,
        )
        try:
            with self.capturing() as out:
                STATEMENT_RULES[OUTERMOST](self, node, use)  # type: ignore[arg-type]
            self.emit(*self.prelude, *out)
        except (PolyformulaError, RecursionError, LookupError, ValueError) as gap:
            self.scope, self.globals.variables, self.globals.masks, self.globals.loops = (
                self.globals,
                before,
                [],
                0,
            )
            del self.gaps[gaps:]
            self._leave(node, str(gap) if isinstance(gap, PolyformulaError) else _UNUSUAL)
            self._lose_effects(node)
        self._is_within_statement = False

    def _inner(self, node: Node, use: Destination) -> None:
        """Within a block, a statement that only draws or prints can be a gap by itself."""
        scope, masks, gaps = self.scope, list(self.scope.masks), len(self.gaps)
        try:
            with self.capturing() as out:
                self.run(node, use)
            self.emit(*out)
        except PolyformulaError as gap:
            leaves = mentioned(node) & words("return break next stop <- <<- for %<>%")
            if (
                leaves
                or not node.span
                or use not in (Use.PRINT, Use.DISCARD)
                or self.may_draw(node)
            ):
                raise
            self.scope, scope.masks = scope, masks
            del self.gaps[gaps:]
            self._leave(node, str(gap))

    def _leave(self, node: Any, reason: str) -> None:
        reason = " ".join(reason.split("\n")[0].split())
        self.gaps.append(Unported(node.span.line, reason))
        if any(isinstance(x, Call) and starts_plot(x) for x in in_this_function(node)):
            self.plot_lost_at = node.span.line
        lines = node.span.source[node.span.start : node.span.end].split("\n")
        self.emit(*map(py.comment, [f"# NOT PORTED: {reason}", *(f"#   {line}" for line in lines)]))

    def _lose_effects(self, node: Any) -> None:
        """Mark what a gap would have changed, so that no stale value is used."""
        line, variables = node.span.line, self.globals.variables
        target, source = node.arguments if is_call(node, "<-") else (None, node)
        if is_call(source, "function"):  # none of it would have run yet
            for name in assigned(node):
                kind = Kind("function", function=Function([], is_random=self.may_draw(source)))
                variables[name] = Variable(kind if target == Name(name) else UNKNOWN, lost_at=line)
            return
        names = [*assigned(node), *assigned_outside(node)]
        if any(name in self.own_functions for name in mentioned(node)):
            names += self.changed_in_functions
        if self.may_draw(node):
            self.stream_lost_at = self.stream_lost_at or line
        for name in names:
            known = variables.get(name)
            is_column = is_call(target, "$") and target.arguments[0] == Name(name)
            if is_column and len(names) == 1 and known and known.kind.shape == "frame":
                lost = (*known.kind.lost, (str(literal_name(target.arguments[1])), line))  # type: ignore[union-attr]
                variables[name] = Variable(replace(known.kind, lost=lost))
            else:
                variables[name] = Variable(lost_at=line)
        for called in (x for x in in_this_function(node) if is_call(x, *AFTER_GAP)):
            AFTER_GAP[called.function](self, called)

    def may_draw(self, node: Node) -> bool:
        """Whether R may take random numbers here: an unknown function could."""
        for each in all_but_members(node):
            name = each.function if isinstance(each, Call) else literal_name(each) or ""
            known = self.scope.find(name)
            if known and known.kind.function:
                found = any(x.is_random for x in self.scope.reached(name).values())
            elif isinstance(each, Call):
                has_rule = name in VALUE_RULES or name in STATEMENT_RULES
                found = is_simulated(each) or draws(name, has_rule)
            else:  # a function may be an argument
                found = not known and bool(known_function(name)) and draws(name, True)
            if found:
                return True
        return False

    def calls_random(self, node: Node) -> bool:
        """Whether it calls a function that is known to take random numbers."""
        names = (x.function for x in walk(node) if isinstance(x, Call))
        return any(
            draws(name, True) or (self.scope.find(name) or Variable()).is_random for name in names
        )

    def use_stream(self) -> None:
        """Note that random numbers are taken here."""
        self.scope.is_random = True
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
            is_beside = bool(
                span.source[span.source.rfind("\n", 0, span.start) + 1 : span.start].strip()
            )
            self.emit(py.comment(span.source[span.start : span.end], is_beside))
            start = span.end
        self.emit(*[py.comment("")] * bool(source and _BLANK_LINE.search(source, start, end)))

    def _between(self, start: int, end: int) -> list[Span]:
        first, last = (
            bisect_left(self._comments, x, key=lambda span: span.start) for x in (start, end)
        )
        return self._comments[first:last]

    def _comments_within(self, node: Any) -> list[str]:
        """Those in the middle of a statement, but not in one of its blocks."""
        found = self._between(node.span.start, node.span.end)
        blocks = [x.span for x in walk(node) if is_call(x, "{") and x.span] if found else []
        return [
            c.source[c.start : c.end]
            for c in found
            if not any(b.start < c.start < b.end for b in blocks)
        ]

    def run(self, node: Node, use: Destination) -> None:
        """Write the statements that compute `node`, and use its value."""
        if isinstance(node, Call) and (write := self._rule(node, STATEMENT_RULES)):
            write(self, node, use)
        else:
            self.deliver(self.value(node), use)

    def deliver(self, value: Py, use: Destination) -> None:
        has_effect = any(isinstance(x, ast.Call | ast.NamedExpr) for x in ast.walk(value.node))
        if isinstance(use, str):
            self.assign(use, value)
        elif use is Use.RETURN:
            self.scope.results.append(value)
            if value.kind.shape != "null" or value.is_visible:
                self.emit(ast.Return(self.kept(value).node))
            elif has_effect:
                self.emit(ast.Expr(value.node))
        elif use is Use.PRINT and value.is_visible is not False:
            self.emit(ast.Expr(self.printing(value)))
        elif has_effect:
            self.emit(ast.Expr(value.node))

    def printing(self, value: Py) -> ast.expr:
        if value.kind is LAYER:
            raise Gap("This is added to no plot. End the line before it with +.")
        if value.kind.shape == "plot":
            self.draws = True
            return py.method(value.node, "show")
        if value.kind.shape == "function":
            raise Gap("A function's source is not printed. Use help().")
        if value.kind.shape == "paper":
            return py.method(value.node, "show")
        if value.is_visible is None:
            return py.of_r("autoprint", self.exact(value).node)
        is_report = value.kind.shape in ("fit", "summary", "report") and self.is_free("print")
        return py.call(
            py.name("print") if is_report else self.imported("rprint"), self.exact(value).node
        )

    def assign(self, variable: str, value: Py) -> None:
        value = self.kept(value)
        self.emit(py.assignment(self.names[variable], value.node))
        self.bind(variable, value.kind)

    def kept(self, value: Py) -> Py:
        """A value that goes where it may stay. A frame that it may be is then shared."""
        same = py.passed_through(value.node)
        for name, known in self.scope.variables.items() if same else ():
            if known.kind.is_unshared and self.names[name] in same:
                self.scope.variables[name] = known.shared()
        if self.scope.parent:
            self.kept_by_functions |= same - {self.names[name] for name in self.scope.sets}
        if same and value.kind.is_unshared:
            value = value._replace(kind=replace(value.kind, is_unshared=False))
        return self.exact(value)

    def bind(self, variable: str, kind: Kind) -> None:
        is_steady = variable not in self.changed_in_functions
        self.scope.variables[variable] = Variable(kind if is_steady else UNKNOWN)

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
        return _whole(node, self._value(node))

    def partial_value(self, node: Node) -> Py:
        """As `value`, but a known frame may lack columns that a gap would have set."""
        value = self._value(node)
        return value if value.kind.shape == "frame" else _whole(node, value)

    def _value(self, node: Node) -> Py:
        if isinstance(node, Number):
            return _number(node)
        if isinstance(node, String):
            return Py(py.constant(node.value), scalar("text", is_complete=True, text=node.value))
        if isinstance(node, Empty):
            raise Gap("An argument is left blank.")
        if isinstance(node, Name):
            return VALUE_RULES[NAME](self, node)  # type: ignore[arg-type]
        if translate := self._rule(node, VALUE_RULES):
            return translate(self, node)
        if self._rule(node, STATEMENT_RULES):
            return self.through_statements(node)
        return VALUE_RULES[OTHER](self, node)

    def through_statements(self, node: Node) -> Py:
        """The value of what only statements can compute."""
        self.run(node, variable := self.temporary("value"))
        return self.value(Name(variable if self.scope.find(variable) else "NULL"))

    def plain(self, node: Node) -> ast.expr:
        """An expression whose value is just R's."""
        return self.exact(self.value(node)).node

    def exact(self, value: Py) -> Py:
        """The value without the row labels that pandas gives a column, where R has no names."""
        if not value.kind.is_column:
            return value
        return Py(
            ast.Attribute(value.node, "values"),
            replace(value.kind, is_column=False, is_bare=True),
            value.is_visible,
        )

    def held(self, value: Py, wanted: str) -> Py:
        """The value in a variable, so that it can be written twice and computed once."""
        if isinstance(value.node, ast.Name | ast.Constant):
            return value
        self.emit(py.assignment(variable := self.names.fresh(wanted), value.node))
        return value._replace(node=py.name(variable))

    def temporary(self, wanted: str) -> str:
        """An R name for a variable of our own."""
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        found = next(x for x in itertools.chain([wanted], numbered) if x not in self.mentioned)
        self.mentioned.add(found)
        return found

    def _rule(self, node: Call, rules: Mapping[str, Rule]) -> Rule | None:
        """The rule for a call, unless the script has a function of its own by that name."""
        known = None if node.package else self.scope.find(node.function)
        return None if known and known.kind.shape == "function" else rules.get(node.function)

    # Imports

    def is_free(self, identifier: str) -> bool:
        """Whether no variable of the script hides this name of Python's."""
        return identifier not in self._taken

    def imported(self, identifier: str, module: str = "polyformula") -> ast.expr:
        """A name from a module, or from `r` or the module itself if a variable has taken it."""
        is_public = module != "polyformula" or identifier in polyformula.__all__
        if (
            is_public
            and self.is_free(identifier)
            and self.imports.setdefault(identifier, module) == module
        ):
            return py.name(identifier)
        if module != "polyformula":
            self.imports[module] = module
        return ast.Attribute(py.name("r" if module == "polyformula" else module), identifier)


_UNUSUAL = "It is nested too deeply, or has unusual arguments."
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
AFTER_GAP: dict[
    str, Callable[[Translator, Call], None]
] = {}  # for calls that change more than variables


def _number(node: Number) -> Py:
    """From 1e5 on, R prints a double and an integer differently."""
    x = node.value
    if math.isinf(x):
        return Py(ast.Attribute(py.name("r"), "Inf"), scalar("double"))
    if node.integer and x.is_integer():
        whole = py.of_r("as_integer", py.constant(int(x)))
        return Py(whole, scalar("integer", is_complete=True, is_positive=x >= 1))
    as_int = x.is_integer() and x < 1e5
    return Py(
        py.constant(int(x) if as_int else x),
        scalar(
            "number" if as_int else "double",
            is_complete=True,
            is_positive=x >= 1,
            may_be_zero=x == 0,
        ),
    )


def _whole(node: Node, value: Py) -> Py:
    for column, line in value.kind.lost:
        raise needs(f"{node.name}${column}" if isinstance(node, Name) else column, line)
    return value
