"""Every R function by its name. A module is imported when one of its functions may be wanted."""

import importlib
import keyword
import pkgutil
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Annotated, Any, TypeAlias

import polyformula
from polyformula.calls.arguments import text
from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.errors import PolyformulaError, suggestion

# The quickest to load come first. The rest of the functions are among the package's public names.
_FOLDERS = (
    *("functions", "data", "design", "models", "inference", "curves", "plots"),
    *("interop.tables", "interop.knitr", "interop.tidy", "interop.augment", "interop.tibbles"),
)


@lru_cache(maxsize=4096)
def python_name(name: str) -> str:
    """R's name in Python: `is_na` for `is.na`, `class_`, and `set_names` for `names<-`."""
    name = f"set.{name[:-2]}" if name.endswith("<-") else name
    return name.replace(".", "_").replace("::", "_") + "_" * keyword.iskeyword(name)


def find_function(name: str) -> RFunction | None:
    """The function with this name in R or in Python."""
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    wanted = python_name(name)
    for _ in _loading(wanted):
        if found := _by_python_name(len(FUNCTIONS)).get(wanted):
            return found
    return None


@lru_cache(maxsize=1)
def _by_python_name(defined: int) -> dict[str, RFunction]:
    return {python_name(name): function for name, function in reversed(FUNCTIONS.items())}


def required_function(name: str) -> RFunction:
    function = find_function(name)
    if function is None:
        raise PolyformulaError(
            f"There is no R function '{name}' here.{suggestion(name, FUNCTIONS)}"
        )
    return function


def _as_function(given: Any, name: str) -> Callable[..., Any]:
    if callable(given):
        return given
    function = required_function(text(given, name))
    if function.package == "polyformula":  # a script's `do.call` reaches only what R has
        raise PolyformulaError(f"R has no function '{given}'. Give the function itself.")
    return function.call_from_python


FunctionLike: TypeAlias = Annotated[Any, _as_function]  # a callable, or an R function's name


def all_functions() -> dict[str, RFunction]:
    for name in polyformula.__all__:
        getattr(polyformula, name)
    for folder in _FOLDERS:
        load_folder(folder)
    return FUNCTIONS


def _loading(name: str) -> Iterator[None]:
    """Pause after each step of loading that may have defined the name."""
    if name in polyformula.__all__:
        getattr(polyformula, name)
    yield
    for folder in _FOLDERS:
        load_folder(folder)
        yield


@cache
def load_folder(folder: str) -> None:
    """Import every module in it."""
    package = importlib.import_module(f"polyformula.{folder}")
    for module in pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}."):
        if "._" not in module.name:  # such a module needs an optional library
            importlib.import_module(module.name)


@lru_cache(maxsize=1024)
def variable_spellings(name: str) -> tuple[str, ...]:
    """Python's names for an R variable, the rarest first: `a.b` is `a_b` unless that is taken."""
    plain = re.sub(r"\W", "_", name)
    return (name.replace(".", "_dot_"), plain + "_", plain)[name == plain :]
