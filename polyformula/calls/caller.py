"""The user's side of a call in progress: their variables, and how they wrote each argument.

R passes arguments unevaluated, and so can print `data = cars`. Here the same is read from the
source of the calling line or, failing that, guessed from which variable holds the value.
"""

import ast
import dis
import linecache
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cached_property
from inspect import CO_NESTED
from itertools import chain, islice
from types import CodeType, FrameType, FunctionType
from typing import NamedTuple

from polyformula.calls.python_source import respell
from polyformula.errors import user_frame
from polyformula.syntax.tree import Name, Node

_LONGEST_ARGUMENT = 200  # characters
_MOST_SITES = 1024
_VARIABLE_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "STORE_FAST_LOAD_FAST")


class _Argument(NamedTuple):
    spelling: Node | None = None
    variable: str | None = None


class Caller:
    """Make one in the body of a public function, and let it go when that function returns.

    It holds the user's frame, so it must never be stored in a result. A `position` counts the
    arguments between the user's parentheses from 0.
    """

    def __init__(self) -> None:
        self._frame, level = user_frame()
        # At a greater depth, the user's arguments were written for some other function of ours.
        self._function = sys._getframe(1).f_code if level == 3 else None

    @cached_property
    def variables(self) -> Mapping[str, object]:
        """The caller's local variables, then its global ones."""
        scopes = [frame.f_locals for frame in _enclosing_frames(self._frame)]
        return ChainMap(*scopes, self._frame.f_globals)

    def spell(self, value: object, position: int | None, keyword: str | None, default: str) -> Node:
        """How the user wrote an argument, as an R tree; the name `default` if that is unknown."""
        return self._argument(value, position, keyword).spelling or Name(default)

    def variable_name(self, value: object, position: int | None, keyword: str | None) -> str | None:
        """The name of the variable, if the argument was written as a bare variable."""
        return self._argument(value, position, keyword).variable

    def _argument(self, value: object, position: int | None, keyword: str | None) -> _Argument:
        # Code objects are slow to hash. The site keeps its code alive, so the id stays its own.
        key = (id(self._frame.f_code), self._frame.f_lasti, id(self._function))
        site = _sites.get(key)
        if site is None:
            if len(_sites) >= _MOST_SITES:
                _sites.clear()
            site = _sites[key] = _Site(self._frame, self._function, self.variables)
        written = site.arguments.get(keyword) or site.arguments.get(position)
        return written or self._holder(value, site)

    def _holder(self, value: object, site: "_Site") -> _Argument:
        """The variable that holds this very object, preferring the one that was loaded last."""
        if value is None or isinstance(value, bool):
            return _Argument()
        variables = self.variables
        unused = ((name, None) for name in variables if not str(name).startswith(("_", ".")))
        for name, literal in chain(site.loads, unused):
            if literal is value:
                break  # Python shares equal literals, so a variable may hold this one by chance.
            if isinstance(name, str) and name.isidentifier() and variables.get(name) is value:
                return _Argument(respell(ast.Name(name), name), name)
        return _Argument()


class _Site:
    """What the code says about one call. Nothing here depends on the values passed."""

    def __init__(
        self, frame: FrameType, function: CodeType | None, variables: Mapping[str, object]
    ) -> None:
        self.code, self.offset = frame.f_code, frame.f_lasti
        self.arguments: dict[int | str | None, _Argument] = {}
        source = _source_in_progress(frame)
        call = _parse_call(source, self.code)
        if call is None or function is None or not _calls(call.func, function, variables):
            return
        for position, argument in enumerate(call.args):
            if isinstance(argument, ast.Starred):
                break
            self.arguments[position] = _written(argument, source)
        for keyword in call.keywords:
            if keyword.arg:
                self.arguments[keyword.arg] = _written(keyword.value, source)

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


def _source_in_progress(frame: FrameType) -> str:
    """The text of the expression that a frame is running, in parentheses; empty if unknown."""
    code = frame.f_code
    first, last, start, end = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    if first is None or last is None or start is None or end is None:
        return ""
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
    if isinstance(callee, ast.Name):
        target = variables.get(callee.id)
        return type(target) is FunctionType and target.__code__ is function
    return isinstance(callee, ast.Attribute) and callee.attr == function.co_name


def _written(argument: ast.expr, source: str) -> _Argument:
    text = ast.get_source_segment(source, argument) or ""
    if len(text) > _LONGEST_ARGUMENT:
        return _Argument()
    return _Argument(
        respell(argument, text), argument.id if isinstance(argument, ast.Name) else None
    )
