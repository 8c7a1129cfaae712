"""R's argument matching: exact names, then abbreviations, then positions."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from polyformula.errors import PolyformulaError, suggestion

LABELS = "labels_"  # a function with this parameter is told how its `...` arguments were written


class Matching(NamedTuple):
    """Indexes of a call's arguments, as Python is to pass them."""

    positional: tuple[int, ...]
    named: tuple[tuple[str, int], ...]
    parameters: tuple[str | None, ...]  # the parameter that each argument went to; None for `...`
    wants_labels: bool


@lru_cache(maxsize=1024)
def match_arguments(
    compute: Callable[..., Any], name: str, keywords: tuple[str | None, ...]
) -> Matching:
    everything = inspect.signature(compute).parameters
    parameters = [p for p in everything.values() if p.name != LABELS]
    leading = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    trailing = [p.name for p in parameters if p.kind == p.KEYWORD_ONLY]
    has_dots = any(p.kind == p.VAR_POSITIONAL for p in parameters)
    takes_any_name = any(p.kind == p.VAR_KEYWORD for p in parameters)
    wants_labels = LABELS in everything

    given = {i: key.replace(".", "_") for i, key in enumerate(keywords) if key}
    if len(set(given.values())) < len(given):
        raise PolyformulaError(f"{name}() is given the same argument twice.")
    matched = {key: i for i, key in given.items() if key in leading or key in trailing}
    dots, extra = [], []
    for i, key in given.items():
        if key in matched:
            continue
        # After `...`, R wants names in full.
        options = leading if has_dots else leading + trailing
        longer = [p for p in options if p.startswith(key) and p not in matched]
        if len(longer) == 1:
            matched[longer[0]] = i
        elif len(longer) > 1:
            raise PolyformulaError(f"`{keywords[i]}` could mean {_listed(longer)} in {name}().")
        elif wants_labels:
            dots.append(i)
        elif takes_any_name:
            extra.append((str(keywords[i]), i))
        else:
            known = [p.replace("_", ".") for p in leading + trailing]
            hint = suggestion(str(keywords[i]), known) or f" It takes {_listed(known)}."
            raise PolyformulaError(f"{name}() has no argument `{keywords[i]}`.{hint}")

    unnamed = [i for i in range(len(keywords)) if i not in given]
    free = [p for p in leading if p not in matched]
    matched.update(zip(free, unnamed))
    dots = sorted(dots + unnamed[len(free) :])
    if dots and not has_dots:
        raise PolyformulaError(f"{name}() takes at most {len(leading)} unnamed argument(s).")
    for p in parameters:
        if p.name in leading + trailing and p.default is p.empty and p.name not in matched:
            raise PolyformulaError(f"{name}() needs its argument `{p.name.replace('_', '.')}`.")

    in_order = next((k for k, p in enumerate(leading) if p not in matched), len(leading))
    owners = {i: parameter for parameter, i in matched.items()}
    return Matching(
        (*(matched[p] for p in leading[:in_order]), *dots),
        (*((p, i) for p, i in matched.items() if p not in leading[:in_order]), *extra),
        tuple(owners.get(i) for i in range(len(keywords))),
        wants_labels,
    )


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name.replace('_', '.')}`" for name in names) or "no named arguments"
