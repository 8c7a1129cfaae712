"""R's argument matching: exact names, then abbreviations, then positions."""

from collections.abc import Iterable, Sequence
from inspect import Parameter

from polyformula.errors import PolyformulaError, is_strict, suggestion

_FROM_STATSMODELS = {
    "cov_type": ' Write summary(fit, vcov="HC3"), or vcov="~ firm" for clusters.',
    "missing": " Write na_action=.",
    "exog": " Write newdata=.",
    **dict.fromkeys(["freq_weights", "var_weights"], " Write weights=."),
}


def match_arguments(
    parameters: Sequence[Parameter],
    name: str,
    keywords: Sequence[str | None],
    labelled: bool = False,
) -> list[Parameter]:
    """The parameter that each argument goes to. If `labelled`, `*args` takes named ones too."""
    leading = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    known = leading + [p for p in parameters if p.kind == p.KEYWORD_ONLY]
    dots = next((p for p in parameters if p.kind == p.VAR_POSITIONAL), None)
    others = dots if labelled else next((p for p in parameters if p.kind == p.VAR_KEYWORD), None)

    free = {_plain(p.name): p for p in known}
    given = {i: _plain(key) for i, key in enumerate(keywords) if key}
    matched = {i: free.pop(key) for i, key in given.items() if key in free}
    for i, key in given.items():
        if i in matched:
            continue
        # After `...`, R wants names in full.
        longer = [n for n, p in free.items() if n.startswith(key) and (p in leading or not dots)]
        longer = [n for n in longer if n != "self"]
        if any(key == _plain(p.name) for p in known):
            raise PolyformulaError(f"{name}() is given the same argument twice: `{keywords[i]}`.")
        if len(longer) == 1:
            matched[i] = free.pop(longer[0])
        elif len(longer) > 1:
            raise PolyformulaError(f"`{keywords[i]}` could mean {_listed(longer)} in {name}().")
        elif others:
            matched[i] = others
        else:
            raise unknown_argument(name, str(keywords[i]), [p.name for p in known])

    unfilled = [p for p in leading if _plain(p.name) in free]
    for i in (i for i in range(len(keywords)) if i not in given):
        if not (unfilled or dots):
            raise PolyformulaError(f"{name}() takes at most {len(leading)} unnamed argument(s).")
        matched[i] = free.pop(_plain(unfilled.pop(0).name)) if unfilled else dots  # type: ignore[assignment]
    for p in free.values():
        if p.default is p.empty:
            raise PolyformulaError(f"{name}() needs its argument {_listed([p.name])}.")
    return [matched[i] for i in range(len(keywords))]


def unknown_argument(function: str, keyword: str, known: Iterable[str]) -> PolyformulaError:
    """R ignores many arguments that it does not know. Name the one that was meant instead."""
    names = [_spelt(name) for name in known if name != "self"]
    hint = _FROM_STATSMODELS.get(keyword) or suggestion(keyword, names)
    hint = hint or f" It takes {_listed(names)}."
    return PolyformulaError(f"{function}() has no argument `{keyword}`.{hint}")


def _plain(name: str) -> str:
    return name.replace(".", "_").removesuffix("_")


def _spelt(name: str) -> str:
    return _plain(name).replace("_", ".") if is_strict() else name


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{_spelt(name)}`" for name in names) or "no named arguments"
