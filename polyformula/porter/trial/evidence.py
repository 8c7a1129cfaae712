"""At each visit to a place, its other spellings are computed too. Those that differ are out."""

import ast
import copy
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from operator import is_
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from polyformula import r
from polyformula.calls.arguments import converter_for
from polyformula.calls.caller import SHOWN
from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.porter.translation import python as py
from polyformula.porter.trial.places import Option, Place
from polyformula.porter.trial.sameness import PLAIN, akin, as_in_r, elements, same, same_in_r
from polyformula.values.storage import column_array
from polyformula.values.to_python import to_python

_FAILED = object()
_ABSENT = None, None  # of a hole that was not reached, as on the right of &&
_Values: TypeAlias = list[Any]  # of the holes
_KEPT = 2  # spellings for a place, after its first visit
_OFTEN = 200  # visits, from which speed counts for more than plainness
_LONG = 10_000  # visits, after which a place keeps only the spelling that would be written
_PLOTS = Effect.STARTS_PLOT | Effect.ADDS_TO_PLOT


class Witness:
    """The port that is tried calls this with the value of each place."""

    def __init__(self, places: dict[int, Place]) -> None:
        self.places = places
        self.varies = False  # whether values could be others in another run
        self.needs_positions = False  # whether row labels have disagreed
        self.spared: dict[int, BaseException] = {}  # why a plot within a block failed
        self._held: dict[Place, tuple[Any, Any]] = {}  # each hole's exact value and loose one
        self._replaced: list[Any] = []
        self._columns: list[weakref.ref[Any]] = []  # arrays that lie within frames
        self._is_computing = False
        self._changes = 0  # it grows whenever the spellings of any place may have changed

    def __bool__(self) -> bool:
        """It stands for PAIR_BY_POSITION, which is read only when labels disagree."""
        self.needs_positions |= not self._is_computing
        return self.needs_positions

    @contextmanager
    def call(self) -> Iterator[None]:
        """A function may call itself between two operands of one place."""
        outer, self._held = self._held, {}
        try:
            yield
        finally:
            self._held = outer

    @contextmanager
    def sparing(self, number: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.spared.setdefault(number, error.with_traceback(None))

    def hiding(self, name: str, is_passed: bool, variable: Callable[[], Any]) -> None:
        try:
            held = variable()
        except NameError:
            return
        # Where a function is passed, R takes a string for its name.
        is_name = is_passed and isinstance(held, str) and held != name
        if callable(held) or is_name:
            what = "the name of a function, and" if is_name else "a function that"
            raise PolyformulaError(f"`{name}` holds {what} hides R's own. Rename it.")

    def see(self, number: int, value: Any, call: Any = None, below: Sequence[int] = ()) -> Any:
        """Give the value back. `call` calls the place's function as if from there."""
        place, loose = self.places[number], value
        if place.options:
            if place.options[0].holes[:1] == [place]:
                self._held[place] = value, value
            value, loose = self._weigh(place, value, call)
        place.visits += 1
        if place.is_hole:
            self._held[place] = value, loose
        for done in below:
            self._held.pop(self.places[done], None)
        return value

    def replaced(self, number: int) -> None:
        """After an assignment: the old value may be changed in place only if it is now garbage."""
        if not self._replaced:
            return
        place, count = self.places[number], len(self.places[number].options)
        self._columns = [x for x in self._columns if x() is not None]
        # pandas does not know of an array that was taken from a frame, and would change it too.
        if any(_lies_in(x(), self._replaced[0]) for x in self._columns):
            place.options = [x for x in place.options if not x.terms.sets_cells]
        if not self._is_garbage():
            place.options = []
        self._changes += len(place.options) < count

    def _is_garbage(self) -> bool:
        old, unheld = self._replaced.pop(), object()
        if sys.getrefcount(old) > sys.getrefcount(unheld):
            return False
        if isinstance(old, np.ndarray):  # it may lie within another
            is_writeable, old = old.flags.writeable, old.base
            return is_writeable and (old is None or sys.getrefcount(old) == sys.getrefcount(unheld))
        return True

    def _weigh(self, place: Place, value: Any, call: Any) -> tuple[Any, Any]:
        """The plainest exact spelling's value, to go on with, and the loose value."""
        results: dict[Option, tuple[Any, Any]] = {}
        loose, is_first = _FAILED, not place.visits
        for option in place.options:
            seeks_loose = place.loose is (None if is_first else option)
            _, result = results[option] = self._tried(place, option, value, call, seeks_loose)
            if seeks_loose and option.holds_loosely:
                place.loose, loose = option, value
            elif seeks_loose and result is not _FAILED and not option.terms.compared:
                is_akin = _safely(akin, result, value, option.terms.rounds)
                place.loose, loose = (option, result) if is_akin else (place.loose, loose)
            if is_first and sum(x.holds_loosely for x in results) == _KEPT:
                del place.options[len(results) :]
        if loose is _FAILED and place.loose:
            place.is_broken |= place.has_differed
            place.loose = None
            self._changes += 1
        elif not (loose is _FAILED or loose is value or place.has_differed):
            place.has_differed = True
            self._changes += 1
        if place.sorted_at != self._changes or place.visits == _LONG:
            held = list(place.spellings())[: 1 if place.visits >= _LONG else None]
            place.options = [x for x in place.options if x is place.loose or x in dict(held)]
            place.plainest, place.sorted_at = held[0] if held else None, self._changes
        if type(place.node) is ast.Assign:
            first = next((x for x in place.options if not x.terms.is_proved), None)
            self._replaced = [self._held[first.holes[0]][0]] if first else []
            return value, value
        adopted = results[place.plainest[0]][place.plainest[1]] if place.plainest else value
        if adopted is not value and type(adopted) not in PLAIN and _may_lie_in_frame(adopted):
            self._columns.append(weakref.ref(adopted))
        return adopted, adopted if loose is _FAILED or loose is value else loose

    def _tried(
        self, place: Place, option: Option, value: Any, call: Any, seeks_loose: bool
    ) -> tuple[Any, Any]:
        """What an option gives with exact holes and with loose ones. It notes which are right."""
        exact, loose, is_one = [], [], True
        for hole in option.holes:
            own, other = hole.constant or self._held.get(hole, _ABSENT)
            exact.append(own)
            loose.append(other)
            is_one &= own is other
        if option.is_careful and is_one:
            return value, value
        loosely = exactly = _FAILED
        before = option.holds_exactly, option.holds_loosely
        if option.holds_loosely or seeks_loose or is_one:
            loosely = self._computed(place, option, loose, call, value, exact)
            if not self._agrees(place, option, loosely, value):
                option.holds_loosely = False
                option.holds_exactly &= not is_one
        if is_one:
            exactly = loosely
        elif option.holds_exactly and not option.is_careful:
            exactly = self._computed(place, option, exact, call, value, exact)
            option.holds_exactly = self._agrees(place, option, exactly, value)
        self._changes += before != (option.holds_exactly, option.holds_loosely)
        return exactly, loosely

    def _computed(
        self, place: Place, option: Option, given: _Values, call: Any, value: Any, exact: _Values
    ) -> Any:
        terms, was_computing, shown = option.terms, self._is_computing, SHOWN.set(None)
        self._is_computing = True
        try:
            if not terms.when(*given) or place.visits == _OFTEN and terms.is_slow(*given):
                return _FAILED
            if self.varies and not place.is_steady:
                is_firm = all(option.holes[k].is_sure for k in terms.steady)
                if not (is_firm and terms.sturdy(*given)):
                    return _FAILED
            if terms.is_proved:  # of the exact holes; a number's labels are not put into an array
                is_exact = type(place.node) is ast.Assign or all(map(is_, given, exact))
                return value if is_exact else _FAILED
            if option.is_careful and place.function and has_effects(place.function):
                return value if _arrive_alike(place, given, exact) else _FAILED
            if call and not terms.runs_functions and any(map(_holds_function, given)):
                return _FAILED  # it may draw or print
            option.compute = compute = option.compute or _compiled(place, option)
            return compute(call, *given)
        except Exception:
            return _FAILED
        finally:
            self._is_computing = was_computing
            SHOWN.reset(shown)

    def _agrees(self, place: Place, option: Option, result: Any, value: Any) -> bool:
        terms = option.terms
        if result is _FAILED or terms.is_view:
            return False
        # Later lines are tried on the value that is adopted. That must not change after they were.
        compare = same_in_r if place.is_once or not option.holes else same
        if part := terms.compared:
            is_literal = all(x.is_steady and not isinstance(x.node, ast.Name) for x in option.holes)
            compare = same_in_r if is_literal else compare
            return _safely(lambda: compare(part(result), part(value)))
        is_alike = type(result) is type(value) or hasattr(place.node, "is_argument")
        is_alike = is_alike or _safely(_have_one_rank, result, value)
        return is_alike and _safely(compare, result, value, terms.rounds)


def _have_one_rank(a: Any, b: Any) -> bool:
    """A variable that held a vector in place of a number would make later lines less plain."""
    return np.ndim(a) == np.ndim(b)


def _safely(compare: Callable[..., Any], *values: Any) -> bool:
    try:
        return bool(compare(*values))
    except Exception:
        return False


def has_effects(function: Any) -> bool:
    return any(x & ~Effect.INVISIBLE for x in (function.effects, *function.effects_with.values()))


def _may_lie_in_frame(x: Any) -> bool:
    return isinstance(x, ExtensionArray) or isinstance(x, np.ndarray) and not x.flags.writeable


def _lies_in(array: Any, frame: Any) -> bool:
    """Of pandas' arrays, only a factor shows its memory, so any other of a column's type may."""
    if not isinstance(frame, pd.DataFrame) or array is None:
        return False
    columns = [column_array(frame, k) for k in range(frame.shape[1])]
    if isinstance(array, ExtensionArray) and not isinstance(array, pd.Categorical):
        return any(x.dtype == array.dtype for x in columns)
    own, *others = (getattr(x, "codes", x) for x in (array, *columns))
    held = (x for x in others if isinstance(x, np.ndarray) or x.dtype.kind in "Mm")
    return any(np.may_share_memory(own, np.asarray(x)) for x in held)


def _holds_function(value: Any) -> bool:
    """Other than one of ours that only computes."""
    functions = filter(callable, value.values() if type(value) is dict else [value])
    return any(not hasattr(x, "definition") or has_effects(x.definition) for x in functions)


def _arrive_alike(place: Place, given: Sequence[Any], exact: Sequence[Any]) -> bool:
    """A call that plots, prints or draws cannot be made twice, so what it is given must agree."""
    function, node = place.function, place.node
    if not (function and (place.is_alone or Effect.PRINTS not in function.effects)):
        return False
    owners = function.bind((*[None] * len(node.args), *(x.arg for x in node.keywords))).parameters
    is_plot = place.is_alone and function.effects & _PLOTS and not function.shows_names
    is_dropped = place.is_alone and Effect.SETS not in function.effects

    def arrived(value: Any, owner: Any) -> Any:
        if is_plot:
            return elements(value, keeps_shape=True)
        if is_dropped and isinstance(value, pd.DataFrame):
            # Rows 1 to 5 have names in R once they are picked, which only a later use could show.
            return as_in_r(value.set_axis(pd.Index(list(value.index), name=value.index.name)))
        convert = converter_for(owner.annotation)
        return to_python(convert(value, owner.name)) if convert else as_in_r(value)

    return all(
        a is b or same(arrived(a, p), arrived(b, p)) for a, b, p in zip(given, exact, owners)
    )


def _compiled(place: Place, option: Option) -> Callable[..., Any]:
    names = [f"hole{k}" for k in range(len(option.holes))]
    parts = [x.node if x.constant else py.name(name) for x, name in zip(option.holes, names)]
    made = option.proposal.build(parts)
    if isinstance(made, ast.Call) and place.function and made.func is place.node.func:
        made.func = py.name("call")
    if isinstance(made, ast.Assign):  # on a copy
        body = f"hole0 = copy(hole0); {ast.unparse(ast.fix_missing_locations(made))}; return hole0"
    else:
        body = f"return {ast.unparse(made)}"
    return _function(f"def spelling({', '.join(['call', *names])}): {body}")


@cache
def _function(source: str) -> Callable[..., Any]:
    scope: dict[str, Any] = {"r": r, "np": np, "copy": copy.copy}
    exec(source, scope)
    return np.errstate(all="raise", under="ignore")(scope["spelling"])
