"""`@r_function`: one definition of an R function, for Python, for formulas and for the porter."""

import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, partial, wraps
from inspect import Parameter
from typing import Any, Literal, NamedTuple, ParamSpec, Protocol, TypeVar, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.arguments import (
    KEEPING_ARRAYS,
    KEEPING_TYPE,
    SPREADING_FRAMES,
    Converter,
    Labelled,
    converter_for,
    without_frame,
)
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.matching import match_arguments
from polyformula.calls.python_source import R_NAMES, TAKING_FORMULAS
from polyformula.errors import FLOAT_ERRORS, IGNORED, PolyformulaError, is_our_function, is_ours
from polyformula.syntax.tree import Call
from polyformula.values.from_python import SCALARS, from_python
from polyformula.values.kinds import List, Value
from polyformula.values.labels import LABELLED, check_labels_agree, is_tibble, like
from polyformula.values.to_python import as_scalar, to_python

P = ParamSpec("P")
T = TypeVar("T")

FUNCTIONS: dict[str, "RFunction"] = {}


class Reach(Enum):
    """Which rows of its arguments each row of a function's result depends on."""

    ROW = auto()  # its own row, like log: computed again on new rows
    SUMMARY = auto()  # all rows, like mean: the result is kept from the fit
    POSITION = auto()  # the order or the company of the rows, like rank: refused on new rows


@dataclass(slots=True, eq=False)
class Learned:
    """Returned in place of a value by a function that learns from the data, like `scale`."""

    value: Any
    inputs: tuple[Any, ...]  # the very argument objects that have a value a row
    replay: Callable[..., Any]  # gives the value for new inputs; it must pickle


class Binding(NamedTuple):
    """Where the arguments of one shape of call go. The numbers index them as they were given."""

    parameters: list[Parameter]
    converters: list[tuple[int, Converter, str]]
    unconverted: list[int]  # the body wants these as Python has them
    positional: list[int]  # past the last argument, these index the defaults
    defaults: list[Any]
    named: list[tuple[str, int]]
    dots: list[int]
    is_as_written: bool  # Python would match them as R does

    def finds_ready(self, values: Sequence[Any]) -> bool:
        """Whether converting would leave each argument as it is."""
        for place, convert, _ in self.converters:
            if type(values[place]) is not KEEPING_TYPE.get(convert):
                return False
        return True


@dataclass(eq=False)
class RFunction:
    """The body's signature is R's, with `_` for `.` and `*args` for `...`."""

    name: str
    body: Callable[..., Any]
    reach: Reach | None = None  # None if a formula may not call it
    package: str = "base"  # as in `package::name`; "polyformula" if the function is not from R
    effects: Effect = Effect.NONE
    # The effects that hold instead when a parameter has a certain value.
    effects_with: Mapping[tuple[str, object], Effect] = field(default_factory=dict)
    # The order in which R computes its arguments, where that is known. It decides the draws.
    evaluates: tuple[str, ...] = ()
    in_data: tuple[str, ...] = ()  # like a model's `weights`, these take R source about the data
    ignores: tuple[str, ...] = ()  # arguments that R passes over in silence, and a port leaves out
    gives_index: bool = False  # its result is a mask without NA, or positions from 1
    shows_names: bool = False  # of a plot: it writes the names of a vector's elements
    shows_integers: bool = False  # like `class`, it tells R's integers from its doubles
    keeps_ints: bool = False  # for Python's sake, it takes an int for an integer, and not a double
    labelled: bool = False  # its `*args` are Labelled, and take keywords too
    pairs: bool = True  # it pairs its vectors by position, so their labels must agree
    recycles: bool = True  # pairs a constant vector with the rows, so cannot replay with one
    # Whether a frame given for a vector counts as its matrix. Unless declared, it does except in
    # a function of each element, with the reach ROW or POSITION.
    spreads_frames: bool | None = None
    keeps_class: bool = False  # of a tibble, or of a report that has `with_values`
    takes_pending: bool = False  # gets Powers and Basis arguments as they are, not computed
    quoted: tuple[str, ...] = ()  # parameters where, in a formula, a bare name stands for its text
    present: Callable[[Any, Any], Any] | None = None  # Python's result, given the first argument
    shortcut: Callable[..., Any] | None = None  # tried on the bare arguments; None declines
    methods: dict[type, Callable[..., Any]] = field(default_factory=dict)  # see `method_of`
    _bindings: dict[Any, Binding] = field(default_factory=dict)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.body)

    def bind(self, keywords: tuple[str | None, ...]) -> Binding:
        binding = self._bindings.get(keywords)
        if binding is None:
            if len(self._bindings) > 100:  # the keywords may be the names in the user's data
                self._bindings.clear()
            binding = self._bindings[keywords] = self._binding(keywords)
        return binding

    def _binding(self, keywords: tuple[str | None, ...]) -> Binding:
        everything = list(self.signature.parameters.values())
        owners = match_arguments(everything, self.name, keywords, self.labelled)
        dots = [i for i, p in enumerate(owners) if p.kind == p.VAR_POSITIONAL]
        places = {p.name: i for i, p in enumerate(owners)}
        ordered = [p for p in everything if p.kind <= p.POSITIONAL_OR_KEYWORD]
        leading = [places.get(p.name, len(owners) + k) for k, p in enumerate(ordered)]
        labels = [
            str(key) if p.kind == p.VAR_KEYWORD else p.name for key, p in zip(keywords, owners)
        ]
        converters = [
            (i, convert, keywords[i] or labels[i].removesuffix("_"))
            for i, p in enumerate(owners)
            if (convert := converter_for(p.annotation))
        ]
        is_as_written = all(
            key == p.name if key else p.kind == p.VAR_POSITIONAL or ordered[i : i + 1] == [p]
            for i, (key, p) in enumerate(zip(keywords, owners))
        ) and not (dots and any(keywords[i] for i in leading if i < len(owners)))
        return Binding(
            owners,
            converters,
            [i for i, p in enumerate(owners) if not converter_for(p.annotation)],
            leading + dots,
            [p.default for p in ordered],
            [(labels[i], i) for i in range(len(owners)) if i not in leading and i not in dots],
            dots,
            is_as_written and not self.labelled,
        )

    def in_formula(self, values: list[Any], node: Call) -> Any:
        """The result for R's own values, which are converted in place."""
        keywords = node.keywords or (None,) * len(values)
        binding, written = self.bind(keywords), node.arguments.__getitem__
        for place in binding.unconverted:
            values[place] = as_scalar(values[place])
        leading, named = self._arrange(binding, values, keywords, written, ready=True)
        result = self.body(*leading, **named)
        is_numbers = type(result) is np.ndarray and result.ndim == 1 and result.dtype.kind in "fi"
        return result if is_numbers or type(result) is Learned else from_python(result)

    def _arrange(
        self,
        binding: Binding,
        values: list[Any],
        keywords: tuple[str | None, ...],
        written: Any,
        ready: bool = False,
    ) -> tuple[Any, dict[str, Any]]:
        """Convert the values in place, and give them as the body takes them.

        For a function that is `labelled`, `written(place)` is an argument's source.
        """
        for place, convert, name in binding.converters:
            value = values[place]
            if ready and type(value) is np.ndarray and convert in KEEPING_ARRAYS:
                continue  # a design knows a column by its identity
            if isinstance(value, pd.DataFrame) and convert in SPREADING_FRAMES:
                is_by_element = self.reach in (Reach.ROW, Reach.POSITION)
                if is_by_element if self.spreads_frames is None else not self.spreads_frames:
                    value = without_frame(value, name)
            if type(value) is Labelled:
                values[place] = value._replace(value=convert(value.value, name))
            else:
                values[place] = convert(value, name)
        given, named = values + binding.defaults, {}
        for place in binding.dots if self.labelled else ():
            if not isinstance(value := values[place], Labelled):
                keyword = keywords[place] or ""
                given[place] = Labelled(value, keyword, partial(written, place))
        for name, place in binding.named:
            named[name] = given[place]
        return map(given.__getitem__, binding.positional), named

    @cached_property
    def call_from_python(self) -> Callable[..., Any]:
        """The function that Python calls."""

        @wraps(self.body)
        def call_from_python(*arguments: Any, **named: Any) -> Any:
            __tracebackhide__ = True  # for IPython and pytest
            direct = self._method_for(*arguments[:1]) if self.methods else self.shortcut
            if direct and (result := direct(*arguments, **named)) is not None:
                return result
            keywords = (None,) * len(arguments) + tuple(named)
            values = (*arguments, *named.values()) if named else arguments
            earlier = FLOAT_ERRORS.set(IGNORED)
            try:
                binding = self._bindings.get(keywords) or self.bind(keywords)
                if self.pairs and len(values) > 1:
                    self._check_pairing(values, keywords)
                if binding.is_as_written and binding.finds_ready(values):
                    result = self.body(*arguments, **named)
                else:
                    written = self.labelled and partial(Caller(self.body).written, arguments)
                    leading, others = self._arrange(binding, list(values), keywords, written)
                    result = self.body(*leading, **others)
                return self._for_python(result, values)
            except PolyformulaError as error:
                frames = traceback.walk_tb(error.__traceback__)
                if all(is_ours(frame) for frame, _ in frames):  # they would only hide the cause
                    raise error.with_traceback(None) from error.__cause__
                raise
            except (TypeError, ValueError, LookupError, AttributeError) as error:
                if self.is_basic and not any(map(_is_callback, values)):
                    raise self._unsuitable(values, keywords) from error
                raise
            finally:
                FLOAT_ERRORS.reset(earlier)

        # help() shows it as R's usage line. The types are in the source.
        bare = [p.replace(annotation=p.empty) for p in self.signature.parameters.values()]
        call_from_python.__signature__ = inspect.Signature(bare)  # type: ignore[attr-defined]
        call_from_python.definition = self  # type: ignore[attr-defined]
        return call_from_python

    def _method_for(self, first: object = None) -> Callable[..., Any] | None:
        for kind, method in self.methods.items():
            if isinstance(first, kind):
                return method
        return self.shortcut

    @property
    def is_basic(self) -> bool:
        """Base R's functions are thin, and leave the odder mistakes for NumPy to find."""
        return self.body.__module__.startswith(("polyformula.functions", "polyformula.design"))

    def _unsuitable(
        self, values: Sequence[Any], keywords: tuple[str | None, ...]
    ) -> PolyformulaError:
        given = zip(self.bind(keywords).parameters, values)
        kinds = ", ".join(f"`{p.name}` of type {type(value).__name__}" for p, value in given)
        return PolyformulaError(f"{self.name}() cannot work with {kinds or 'no arguments'}.")

    def _check_pairing(self, values: Sequence[Any], keywords: tuple[str | None, ...]) -> None:
        if sum([isinstance(x, LABELLED) for x in values]) > 1:
            names = (
                str(key or (isinstance(x, pd.Series) and x.name) or parameter.name)
                for key, x, parameter in zip(keywords, values, self.bind(keywords).parameters)
            )
            check_labels_agree(values, names)

    def _for_python(self, result: Any, given: Sequence[Any]) -> Any:
        if self.present:
            return self.present(result, given[0])
        if type(result) is Learned:
            result = result.value
        if self.keeps_class and given and hasattr(type(given[0]), "with_values"):
            return given[0].with_values(to_python(result))
        if self.keeps_class and self.reach is Reach.ROW and given and is_tibble(given[0]):
            result = like(result, given[0]) if type(result) is pd.DataFrame else result
        if self.reach is Reach.ROW and all(isinstance(x, SCALARS) for x in given):
            return as_scalar(result)
        return to_python(result)


def _is_callback(value: Any) -> bool:
    """An error in the user's own function must reach them as it is."""
    return callable(value) and not is_our_function(value)


class _Decorator(Protocol):
    """Python gets pandas' and NumPy's objects where the body returns R's values."""

    @overload
    def __call__(self, body: Callable[P, NDArray[Any]]) -> Callable[P, NDArray[Any]]: ...
    @overload
    def __call__(self, body: Callable[P, Value | Learned | List | None]) -> Callable[P, Any]: ...
    @overload
    def __call__(self, body: Callable[P, T]) -> Callable[P, T]: ...


@overload
def r_function(
    *names: str, labelled: Literal[True], **traits: Any
) -> Callable[[Callable[..., Any]], Callable[..., Any]]: ...
@overload
def r_function(*names: str, **traits: Any) -> _Decorator: ...
def r_function(*names: str, **traits: Any) -> Any:
    """Define an R function under its names. The traits are the fields of `RFunction`."""

    def define(body: Callable[..., Any]) -> Callable[..., Any]:
        function = RFunction(names[0], body, **traits)
        FUNCTIONS.update(dict.fromkeys(names, function))
        R_NAMES.update(names)
        if next(iter(function.signature.parameters), "") == "formula":
            TAKING_FORMULAS.update(names)
        return function.call_from_python

    return define


def r_method(body: Callable[P, T]) -> Callable[P, T]:
    """Give a method R's matching and checking of arguments."""
    return RFunction(body.__name__, body).call_from_python


def body_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """An R function that converts no argument: for another body, which holds R's values."""
    return inspect.unwrap(function)


def defined(body: Callable[..., Any], name: str, summary: str, **traits: Any) -> Callable[..., Any]:
    """Define one of a family of R functions, whose bodies one function makes."""
    body.__name__ = body.__qualname__ = name
    body.__doc__ = summary
    return r_function(name, **traits)(body)
