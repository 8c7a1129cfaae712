"""R functions that we do not have: whose they are, what they do, and what to use in their place.

`lacking.toml` declares them, as a definition would. One that it does not list may do anything.
"""

import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from polyformula.calls.effects import Effect

ANYTHING = Effect.DRAWS | Effect.STARTS_PLOT | Effect.PRINTS
_EFFECTS = {
    "computes": Effect.NONE,
    "plots": Effect.STARTS_PLOT,
    "writes": Effect.WRITES,
    "draws": ANYTHING,
}


class Lacking(NamedTuple):
    package: str
    effects: Effect
    advice: str
    masks: bool  # it hides a function of ours from another package


@cache
def _packages() -> dict[str, dict[str, Any]]:
    return tomllib.loads((files("polyformula.calls") / "lacking.toml").read_text("utf-8"))


@cache
def lacking(name: str) -> dict[str, Lacking]:
    """The functions of this name, by package."""
    return {
        package: Lacking(
            package,
            effects,
            own.get("use", {}).get(name, own.get("advice", "")),
            name in own.get("masks", "").split(),
        )
        for package, own in _packages().items()
        for key, effects in _EFFECTS.items()
        if any(x == name or "*" in x and fnmatchcase(name, x) for x in own.get(key, "").split())
    }


def attached_by(package: str) -> Iterator[str]:
    """The packages that `library(package)` puts on R's search path, in order."""
    for other in _packages().get(package, {}).get("attaches", "").split():
        yield from attached_by(other)
    yield package
