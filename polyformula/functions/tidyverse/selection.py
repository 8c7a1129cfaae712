"""The tidyverse's language for choosing columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, Any, Protocol, TypeAlias

from polyformula.calls.arguments import Labelled, as_value, text
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, suggestion
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node, Number, String
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import List, kind_of, names_of, numbers


class Chooser(Protocol):
    def __call__(self, frame: Any, /) -> list[str]: ...


Selection: TypeAlias = str | Sequence[str] | Chooser

NamedSelection: TypeAlias = Annotated[Labelled, None, Selection]
NewName: TypeAlias = Annotated[str, text, "a column's name, which R lets go unquoted"]

PATTERNS = {"starts_with": "^{}", "ends_with": "{}$", "contains": "{}", "matches": "{}"}
HELPERS = (*PATTERNS, "all_of", "any_of", "one_of", "everything", "last_col", "where")


@r_function("selection", package="polyformula")
def selection(source: str, env: Mapping[str, Any] | None = None) -> Chooser:
    """A function that lists a frame's columns as dplyr's `select` would. pandas takes it in `[]`.

    `env` has the variables that `source` names, such as the vector in `all_of`.

    >>> from polyformula import r
    >>> list(dataset("mtcars")[r.selection("mpg:hp, -starts_with('d')")])
    ['mpg', 'cyl', 'hp']
    """
    node = parse(f"c({source})")

    def choose(frame: Any) -> list[str]:
        selector = _Selector(frame, list(frame.columns), env or {}, {})
        names = selector.names(node)
        return List(names, [selector.renamed.get(name, "") for name in names])

    return choose


def chosen(wanted: Selection, frame: Any) -> list[str]:
    """The names of some of a frame's columns."""
    if not isinstance(wanted, str | Iterable):
        found = wanted(frame)
        return found if isinstance(found, list) else chosen(found, frame)
    names = [wanted] if type(wanted) is str else strings_of(as_value(wanted, "the columns"))
    for name in (name for name in names if name not in frame):
        raise no_column(name, frame)
    return list(dict.fromkeys(names))


def all_chosen(selections: Iterable[Selection], frame: Any) -> list[str]:
    return list(dict.fromkeys(name for each in selections for name in chosen(each, frame)))


def no_column(name: str, frame: Any) -> PolyformulaError:
    hint = suggestion(str(name), map(str, frame.columns))
    return PolyformulaError(f"There is no column named '{name}'.{hint}")


def is_negative(node: Node) -> bool:
    if isinstance(node, Call) and node.function == ":":
        return all(map(is_negative, node.arguments))
    return isinstance(node, Call) and node.function == "-" and len(node.arguments) == 1


@dataclass(frozen=True)
class _Selector:
    frame: Any
    every: list[str]
    env: Mapping[str, Any]
    renamed: dict[str, str]

    def names(self, node: Node) -> list[str]:
        match node:
            case Call(helper, _, keys) if keys and helper in HELPERS:
                pass
            case Name(name) if name in self.every or name not in self.env:
                return chosen(name, self.frame)
            case Name() | Number() | String() | Call("all_of"):
                return self._known(node.arguments[0] if isinstance(node, Call) else node)
            case Call("c" | "(" | "vars", items):
                found = self.every if items and is_negative(items[0]) else []
                for item, key in zip_longest(items, node.keywords):
                    own = self.names(item)
                    self.renamed.update(dict.fromkeys(own, key) if key else {})
                    found = [x for x in found if x in own] if is_negative(item) else found + own
                return list(dict.fromkeys(found))
            case Call(":", (Call("-", (first,)), Call("-", (last,)))):
                return self.names(Call("!", (Call(":", (first, last)),)))
            case Call(":", ends):
                places = [self.every.index(x) for end in ends for x in self.names(end)]
                if len(places) != 2:
                    raise PolyformulaError(f"Each end of {deparse(node)} must be one column.")
                a, b = places
                return self.every[a : b + 1] if a <= b else self.every[b : a + 1][::-1]
            case Call("-" | "!", (inner,)):
                left_out = self.names(inner)
                return [x for x in self.every if x not in left_out]
            case Call("&" | "-" as operator, (left, right)):
                second = self.names(right)
                return [x for x in self.names(left) if (x in second) == (operator == "&")]
            case Call("|", sides):
                return list(dict.fromkeys(x for side in sides for x in self.names(side)))
            case Call("everything" | "last_col" as helper, ()):
                return self.every if helper == "everything" else self.every[-1:]
            case Call("any_of" | "one_of", given):
                return [x for x in dict.fromkeys(self._strings(given)) if x in self.every]
            case Call("where", (Name(test),)):
                is_wanted = self.env.get(test) or required_function(test).call_from_python
                return [x for x in self.every if is_wanted(self.frame[x])]
            case Call(helper, (given,)) if helper in PATTERNS:
                texts = map(str if helper == "matches" else re.escape, self._strings([given]))
                patterns = [re.compile(PATTERNS[helper].format(x), re.I) for x in texts]
                return list(dict.fromkeys(x for p in patterns for x in self.every if p.search(x)))
        raise PolyformulaError(f"Columns cannot be chosen by {deparse(node)}.")

    def _value(self, node: Node) -> Any:
        if isinstance(node, Name) and node.name in self.env:
            return as_value(self.env[node.name], node.name)
        if not isinstance(node, Number | String):
            raise PolyformulaError(f"Give {deparse(node)} as a variable in `env`.")
        return as_value(node.value, "a column")

    def _strings(self, nodes: Sequence[Node]) -> list[str]:
        return [text for node in nodes for text in strings_of(self._value(node))]

    def _known(self, node: Node) -> list[str]:
        """By names, or by positions from 1, of which negative ones leave a column out."""
        if isinstance(node, Name) and callable(self.env.get(node.name)):
            return self.env[node.name](self.frame)
        if kind_of(value := self._value(node)) != "numeric":
            if (new := names_of(value)) is not None:
                self.renamed.update(zip(strings_of(value), new))
            return chosen(strings_of(value), self.frame)
        places = numbers(value)
        if not (abs(places) <= len(self.every)).all():
            raise PolyformulaError(f"There are only {len(self.every)} columns.")
        if (places < 0).any():
            return [x for k, x in enumerate(self.every, 1) if -k not in places]
        return [self.every[int(k) - 1] for k in places if k]
