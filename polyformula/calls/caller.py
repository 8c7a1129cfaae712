"""The user's side of a call in progress: their variables, and how they wrote each argument.

R passes arguments unevaluated, and so can print `data = cars`. Here the same is read from the
source of the calling line or, failing that, guessed from which variable holds the value.
"""

import ast
import dis
import linecache
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property, reduce
from inspect import CO_NESTED, unwrap
from itertools import chain, islice
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from polyformula.calls.python_source import respell
from polyformula.errors import user_frame
from polyformula.syntax.tree import Name, Node

_LONGEST_ARGUMENT = 200  # characters
_MOST_SITES = 1024
_VARIABLE_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "STORE_FAST_LOAD_FAST")


OUT_OF_REACH = object()  # a variable of a function that has returned

# A port's trial listens here, since an argument that is shown must keep its spelling.
SHOWN: ContextVar[set[tuple[str, Node]] | None] = ContextVar("shown", default=None)


def shown(spelling: Node | None) -> Node | None:
    """Note that a result may show how an argument was written."""
    if spelling is not None and (heard := SHOWN.get()) is not None:
        heard.add((user_frame()[0].f_code.co_filename, spelling))
    return spelling


class Place(NamedTuple):
    """Where a call was made. It keeps none of the user's objects alive."""

    module: int
    code: CodeType


class Written(NamedTuple):
    spelling: Node | None = None
    variable: str | None = None


class Caller:
    """Make one in the body of a public function, and let it go when that function returns.

    It holds the user's frame, so it must never be stored in a result. A `position` counts the
    arguments between the user's parentheses from 0.
    """

    def __init__(self, body: Callable[..., Any] | None = None) -> None:
        self._frame, level = user_frame()
        # At a greater depth, the user's arguments were written for some other function of ours.
        is_direct = level == 3 or (
            level == 4 and sys._getframe(2).f_code.co_name == "call_from_python"
        )
        self._function = (body.__code__ if body else sys._getframe(1).f_code) if is_direct else None

    @property
    def variables(self) -> Mapping[str, object]:
        """The caller's local variables, then its global ones."""
        if self._frame.f_locals is self._frame.f_globals:
            return self._frame.f_globals
        return self._nested_variables

    @cached_property
    def _nested_variables(self) -> Mapping[str, object]:
        frames = list(_enclosing_frames(self._frame))
        gone = dict.fromkeys(_lost_variables(frames[-1]), OUT_OF_REACH)
        return ChainMap(*[frame.f_locals for frame in frames], gone, self._frame.f_globals)

    @property
    def place(self) -> "Place":
        return Place(id(self._frame.f_globals), self._frame.f_code)

    def variables_at(self, place: "Place") -> Mapping[str, object]:
        """What the names of an earlier place mean now, as far as they still exist."""
        frames = [x for x, _ in walk_stack(self._frame) if id(x.f_globals) == place.module]
        for frame in (frame for frame in frames if frame.f_code is place.code):
            return ChainMap(*[x.f_locals for x in _enclosing_frames(frame)], frame.f_globals)
        if not frames:
            return {}
        own, near = (*place.code.co_varnames, *place.code.co_cellvars), frames[0].f_locals
        enclosed = {name: near.get(name, OUT_OF_REACH) for name in place.code.co_freevars}
        return ChainMap(dict.fromkeys(own, OUT_OF_REACH), enclosed, frames[0].f_globals)

    def spell(self, value: object, position: int | None, keyword: str | None, default: str) -> Node:
        """How the user wrote an argument, as an R tree; the name `default` if that is unknown."""
        return shown(self.argument(value, position, keyword).spelling) or Name(default)

    def written(self, values: Sequence[object], position: int) -> Node | None:
        """How the user wrote one of the unnamed arguments, if the source says."""
        is_named = position >= len(values)
        return None if is_named else self.argument(values[position], position, None).spelling

    def variable_name(self, value: object, position: int | None, keyword: str | None) -> str | None:
        """The name of the variable, if the argument was written as a bare variable."""
        return self.argument(value, position, keyword).variable

    def keywords(self) -> list[str]:
        """Those of the call, in the order written; none if the source is unknown."""
        return [key for key in self._site().arguments if isinstance(key, str)]

    def argument(self, value: object, position: int | None, keyword: str | None) -> Written:
        """How the user wrote an argument, as far as that is known."""
        site = self._site()
        written = site.arguments.get(keyword) or site.arguments.get(position)
        return written or self._holder(value, site)

    def _site(self) -> "_Site":
        # Code objects are slow to hash. The site keeps its code alive, so the id stays its own.
        key = (id(self._frame.f_code), self._frame.f_lasti, id(self._function))
        site = _sites.get(key)
        if site is None:
            if len(_sites) >= _MOST_SITES:
                _sites.clear()
            site = _sites[key] = _Site(self._frame, self._function, self.variables)
        return site

    def _holder(self, value: object, site: "_Site") -> Written:
        """The variable that holds this very object, preferring the one that was loaded last."""
        if value is None or isinstance(value, bool):
            return Written()
        variables = self.variables
        unused = ((name, None) for name in variables if not str(name).startswith(("_", ".")))
        for name, literal in chain(site.loads, unused):
            if literal is value:
                break  # Python shares equal literals, so a variable may hold this one by chance.
            if isinstance(name, str) and name.isidentifier() and variables.get(name) is value:
                return Written(respell(ast.Name(name), name), name)
        return Written()


class _Site:
    """What the code says about one call. Nothing here depends on the values passed."""

    def __init__(
        self, frame: FrameType, function: CodeType | None, variables: Mapping[str, object]
    ) -> None:
        self.code, self.offset = frame.f_code, frame.f_lasti
        self.arguments: dict[int | str | None, Written] = {}
        source = _source_in_progress(frame)
        call = _parse_call(source, self.code)
        if call is None or function is None or not _calls(call.func, function, variables):
            return
        lines = source.encode().splitlines(keepends=True)
        for position, argument in enumerate(call.args):
            if isinstance(argument, ast.Starred):
                break
            self.arguments[position] = _written(argument, lines)
        for keyword in call.keywords:
            if keyword.arg:
                self.arguments[keyword.arg] = _written(keyword.value, lines)

    @cached_property
    def loads(self) -> list[tuple[str | None, object]]:
        """Each (variable, None) and (None, literal) loaded before the call, the latest first."""
        loads: dict[object, tuple[str | None, object]] = {}
        for instruction in reversed(list(dis.get_instructions(self.code))):
            argument = instruction.argval
            if instruction.offset >= self.offset:
                continue
            if instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
                loads.setdefault(id(argument), (None, argument))
            elif instruction.opname.startswith(_VARIABLE_LOADS):
                # From Python 3.13, one instruction may load two variables.
                for name in reversed(argument) if isinstance(argument, tuple) else [argument]:
                    loads.setdefault(name, (name, None))
        return list(loads.values())


_sites: dict[tuple[int, int, int], _Site] = {}


def _enclosing_frames(frame: FrameType) -> Iterator[FrameType]:
    """A frame and, for code within a function, the running frames that it was written in.

    A name that appears only in a formula's text is not captured in a closure.
    """
    yield frame
    code, outer = frame.f_code, frame.f_back
    while outer and code.co_flags & CO_NESTED:
        if outer.f_globals is frame.f_globals and any(c is code for c in outer.f_code.co_consts):
            yield outer
            code = outer.f_code
        outer = outer.f_back


def _lost_variables(frame: FrameType) -> Iterable[str]:
    """The variables of the functions that a closure was written in, which hide any global."""
    if not frame.f_code.co_flags & CO_NESTED:
        return ()
    first, *path = frame.f_code.co_qualname.partition(".<locals>")[0].split(".")
    outer = reduce(lambda x, name: getattr(x, name, None), path, frame.f_globals.get(first))
    code = getattr(unwrap(outer) if callable(outer) else None, "__code__", None)
    found = code and _variables_around(frame.f_code, code)
    # If that function can no longer be found, only the globals that the closure names are sure.
    return frame.f_globals.keys() - set(frame.f_code.co_names) if found is None else found


def _variables_around(inner: CodeType, code: CodeType) -> set[str] | None:
    if code is inner:
        return set()
    for nested in (each for each in code.co_consts if isinstance(each, CodeType)):
        if (found := _variables_around(inner, nested)) is not None:
            return found.union(code.co_varnames, code.co_cellvars)
    return None


def _source_in_progress(frame: FrameType) -> str:
    """The text of the expression that a frame is running, in parentheses; empty if unknown."""
    code = frame.f_code
    first, last, start, end = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    if first is None or last is None or start is None or end is None:
        return ""
    linecache.checkcache(code.co_filename)  # a script may have been edited and run again
    text = linecache.getlines(code.co_filename, frame.f_globals)[first - 1 : last]
    if not text:
        return ""
    lines = [line.encode(errors="replace") for line in text]  # columns count bytes
    lines[-1] = lines[-1][:end]
    lines[0] = lines[0][start:]
    return f"({b''.join(lines).decode(errors='replace')})"


def _parse_call(source: str, code: CodeType) -> ast.Call | None:
    try:
        call = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return None
    if not isinstance(call, ast.Call):
        return None
    # A file that was edited after it was loaded shows itself by names that the code never uses.
    known = {*code.co_names, *code.co_varnames, *code.co_cellvars, *code.co_freevars}
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return call if all(x.id in known for x in arguments if isinstance(x, ast.Name)) else None


def _calls(callee: ast.expr, function: CodeType, variables: Mapping[str, object]) -> bool:
    """Whether the source calls `function` itself, and not `map` or a `partial` that calls it."""
    match callee:
        case ast.Name(name):
            target = variables.get(name)
        case ast.Attribute(ast.Name(owner), name) if isinstance(variables.get(owner), ModuleType):
            target = getattr(variables[owner], name, None)
        case _:
            return isinstance(callee, ast.Attribute) and callee.attr == function.co_name
    return type(target) is FunctionType and unwrap(target).__code__ is function


def _written(argument: Any, lines: list[bytes]) -> Written:
    """`ast.get_source_segment` would split the source again for each argument of a long call."""
    own = lines[argument.lineno - 1 : argument.end_lineno]
    end = sum(map(len, own[:-1])) + argument.end_col_offset
    text = b"".join(own)[argument.col_offset : end].decode()
    if len(text) > _LONGEST_ARGUMENT:
        return Written()
    return Written(respell(argument, text), argument.id if isinstance(argument, ast.Name) else None)
