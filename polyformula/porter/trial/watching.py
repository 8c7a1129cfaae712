"""A careful port with a call of the Witness round each place that has another spelling."""

import ast
import linecache
import re
from collections import Counter
from collections.abc import Sequence
from types import CodeType
from typing import Any

from polyformula.calls.function import RFunction
from polyformula.calls.registry import find_function, load_folder
from polyformula.porter.rewrites.patterns import proposals
from polyformula.porter.translation import python as py
from polyformula.porter.trial.evidence import Witness, has_effects
from polyformula.porter.trial.places import Option, Place, as_it_is, is_wrapping, rebuilt

WITNESS = "PAIR_BY_POSITION"
# What the translator notes on a node.
_MARKS = ("hides", "spare", "is_changed_later", "in_r", "stays_careful")
_REPEATING = (ast.FunctionDef, ast.Lambda, ast.For, ast.While)

load_folder("porter.rewrites")


class Watcher:
    def __init__(self) -> None:
        self.places: dict[int, Place] = {}  # by the id of their nodes
        self.witness = Witness(self.places)
        self.imports: dict[str, str] = {}
        self._trees: list[ast.stmt] = []  # kept, so that no id comes again
        self._steady: set[str] = set()  # the variables that come from literals alone
        self._indexes: set[str] = set()  # those that hold a mask without NA, or positions

    def compiled(self, statements: list[ast.stmt], name: str) -> tuple[list[ast.stmt], CodeType]:
        """The statements with their places in a source, which `lm` reads for its `Call:`."""
        source = py.source_of(statements)
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        body = _with_marks(statements, ast.parse(source).body)
        self._trees += body
        for statement in (x for x in body if not py.is_comment(x)):
            self._find_steady(statement)
            self._find_places(statement, is_once=True, is_in_function=False)
        watched = rebuilt(ast.Module(body, []), self._watched)
        return body, compile(ast.fix_missing_locations(watched), name, "exec")

    def called(self, node: ast.AST) -> RFunction | None:
        """The function of ours that a node calls or names."""
        match node.func if isinstance(node, ast.Call) else node:
            case ast.Attribute(ast.Name("r"), name):
                return find_function(name)
            case ast.Name(name) if self.imports.get(name) == "polyformula":
                return find_function(name)
        return None

    def _find_steady(self, statement: ast.stmt) -> None:
        stored = Counter(py.stored(statement))
        self._steady -= stored.keys()
        self._indexes -= stored.keys()
        loops = (x for x in ast.walk(statement) if isinstance(x, ast.For))
        for node in [statement] if isinstance(statement, ast.Assign) else loops:
            target, source, *_ = ast.iter_child_nodes(node)
            if stored[name := getattr(target, "id", "")] == 1 and self._is_steady(source):
                self._steady.add(name)
            if stored[name] == 1 and self._is_index(source, False):
                self._indexes.add(name)

    def _is_index(self, node: ast.AST, is_in_function: bool) -> bool:
        match node:
            case ast.Name(name):
                return name in self._indexes and not is_in_function
            case ast.Call(ast.Attribute(ast.Name("r"), "each" | "items"), [inner]):
                return self._is_index(inner, is_in_function)
            case ast.UnaryOp(ast.Invert(), inner):
                return self._is_index(inner, is_in_function)
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right):
                return all(self._is_index(x, is_in_function) for x in (left, right))
        return isinstance(node, ast.Call) and getattr(self.called(node), "gives_index", False)

    def _is_steady(self, node: ast.AST, is_in_function: bool = False) -> bool:
        function = self.called(node)
        if function and (has_effects(function) or "data" in function.signature.parameters):
            return False
        if isinstance(node, ast.Name):
            is_ours = function is not None or node.id in ("r", "range")
            return is_ours or (node.id in self._steady and not is_in_function)
        return all(self._is_steady(x, is_in_function) for x in ast.iter_child_nodes(node))

    def _find_places(self, node: Any, is_once: bool, is_in_function: bool) -> None:
        if isinstance(node, ast.Call) and not is_wrapping(node):
            for argument in _arguments(node):
                py.marked(argument, is_argument=True)
        found = [] if isinstance(getattr(node, "ctx", None), ast.Store) else list(proposals(node))
        is_careful = self._is_careful(node)
        if found or is_careful:
            place = self._place(node, is_in_function)
            place.is_once = is_once
            place.function = self.called(node) if isinstance(node, ast.Call) else None
            for proposal in found + [as_it_is(node) for _ in range(is_careful)]:
                holes = [self._place(x, is_in_function) for x in proposal.holes]
                place.options.append(Option(proposal, holes, len(place.options) == len(found)))
                for hole in holes:
                    hole.is_hole = True
        is_in_function |= isinstance(node, ast.FunctionDef | ast.Lambda)
        for child in (x for x in ast.iter_child_nodes(node) if not py.is_comment(x)):
            is_repeated = isinstance(node, _REPEATING) and child is not getattr(node, "iter", None)
            self._find_places(child, is_once and not is_repeated, is_in_function)
        if isinstance(node, ast.Expr) and id(node.value) in self.places:
            self.places[id(node.value)].is_alone = True

    def _is_careful(self, node: ast.AST) -> bool:
        """Whether it is a call of ours, or an operator or an index by R's rules."""
        if isinstance(node, ast.Call):
            is_spread = any(isinstance(x, ast.Starred) for x in node.args)
            is_plain = all(x.arg for x in node.keywords) and not (is_spread or is_wrapping(node))
            return bool(is_plain and self.called(node) and _arguments(node))
        match node:
            case ast.BinOp(x) | ast.Compare(x) | ast.Subscript(x) | ast.UnaryOp(_, x):
                return is_wrapping(x)
        return False

    def _place(self, node: Any, is_in_function: bool) -> Place:
        if id(node) not in self.places:
            place = self.places[id(node)] = Place(node)
            value = node.value if isinstance(node, ast.Assign) else node
            place.is_steady = self._is_steady(value, is_in_function)
            place.is_sure = place.is_steady or self._is_index(node, is_in_function)
            items = node.elts if isinstance(node, ast.List) else [node]
            if all(isinstance(x, ast.Constant) or py.literal_number(x) for x in items):
                place.constant = (literal := ast.literal_eval(node), literal)
        return self.places[id(node)]

    def _watched(self, node: Any, is_root: bool = False) -> Any:
        if py.is_comment(node):
            return []
        is_whole = isinstance(node, ast.stmt | ast.Lambda) and not isinstance(node, ast.Assign)
        made = rebuilt(node, lambda child: self._watched(child, is_whole))
        if isinstance(node, ast.FunctionDef):
            made.body = [ast.With([ast.withitem(_asking("call"))], made.body)]
        if hasattr(node, "hides"):
            variable = ast.Lambda(py.parameters([]), _loading(node.hides[0]))
            check = _asking("hiding", *map(py.constant, node.hides), variable)
            made = ast.BoolOp(ast.Or(), [check, made])
        if isinstance(node, ast.Assign):
            place = self.places.get(id(node)) or self._place(node, True)
            made.value = self._seen(place, made.value, True)
            after = ast.Expr(_asking("replaced", py.constant(id(node))))
            made = [made, after] if place.options else made
        elif (own := self.places.get(id(node))) and not own.constant:
            made = self._seen(own, made, is_root)
        if hasattr(node, "spare"):
            sparing = _asking("sparing", py.constant(id(node.spare)))
            made = ast.With([ast.withitem(sparing)], made if isinstance(made, list) else [made])
        return made

    def _seen(self, place: Place, value: ast.expr, is_root: bool) -> ast.expr:
        """A statement's holes are let go after it, or their values would seem to be shared."""
        within = (x for x in ast.walk(place.node) if x is not place.node or isinstance(x, ast.Name))
        below = filter(None, (self.places.get(id(x)) for x in within if is_root))
        holes: Any = tuple(id(x.node) for x in below if x.is_hole and not x.constant)
        call = _forwarding(place.node) if place.function else py.constant(None)
        return _asking("see", py.constant(id(place.node)), value, call, py.constant(holes))


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(x.value for x in call.keywords)]


def _loading(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _asking(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(_loading(WITNESS), method, ast.Load()), list(arguments), [])


def _forwarding(node: ast.Call) -> ast.expr:
    """A function that makes this call with other values. Its place in the source is the call's."""
    named = ", ".join(x.id for x in _arguments(node) if isinstance(x, ast.Name))
    body = f"{ast.unparse(node.func)}(*__a, **__k) if __a is not None else [{named}]"
    made: Any = ast.parse(f"lambda *__a, **__k: {body}", mode="eval").body
    for part in ast.walk(made):
        ast.copy_location(part, node)
    for part in ast.walk(made.body.body.func):
        ast.copy_location(part, node.func)
    return made


def _with_marks(own: Any, parsed: Any) -> Any:
    """The parsed tree, with the comments and marks of the tree that its source was written from."""
    if isinstance(own, list) and isinstance(parsed, list):
        remaining = iter(parsed)
        return [x if py.is_comment(x) else _with_marks(x, next(remaining)) for x in own]
    if isinstance(own, ast.AST) and type(own) is type(parsed):
        py.marked(parsed, **{key: x for key, x in vars(own).items() if key in _MARKS})
        for name, child in ast.iter_fields(own):
            setattr(parsed, name, _with_marks(child, getattr(parsed, name)))
    return parsed


def names_read(statements: Sequence[ast.stmt]) -> set[str]:
    """The variables that statements may read, by name or within a formula."""
    found: set[str] = set()
    for node in (x for statement in statements for x in ast.walk(statement)):
        if isinstance(node, ast.Name) and isinstance(getattr(node, "ctx", None), ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            words = re.findall(r"\w+", node.value.replace(".", "_"))
            found.update(words, (f"{word}_" for word in words))
    return found
