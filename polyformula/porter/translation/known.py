"""Which R function a name means: ours, or that of a package whose function we lack."""

from collections.abc import Sequence
from functools import cache

from polyformula.calls.function import RFunction
from polyformula.calls.lacking import Lacking, lacking
from polyformula.calls.registry import all_functions

_OWN_ALIASES = ("put", "put.element", "element", "member")  # our names for `[<-`, `$` and the like


@cache
def _from_r() -> dict[str, RFunction]:
    """A name that only a package qualifies, as `readr::read_csv`, is found without it too."""
    own = {name: x for name, x in all_functions().items() if x.package != "polyformula"}
    own = {name: x for name, x in own.items() if name not in _OWN_ALIASES}
    return {name.rpartition("::")[2]: x for name, x in own.items()} | own


def known_function(name: str) -> RFunction | None:
    """Our function of this name in R."""
    return _from_r().get(name)


def meant(name: str, packages: Sequence[str]) -> RFunction | Lacking | None:
    """As in R, a name comes from the package that was attached last."""
    own, others = known_function(name), lacking(name)
    for package in reversed(packages):
        if qualified := known_function(f"{package}::{name}"):
            return qualified
        if own and own.package == package:
            return own
        if package in others and (others[package].masks or not own):
            return others[package]
    return own or next(iter(others.values()), None)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
