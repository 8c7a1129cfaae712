"""A chunk's options, each as R's own expression."""

import re
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import yaml

from polyformula.errors import PolyformulaError
from polyformula.porter.documents.markdown import Block
from polyformula.porter.parts import chunk_of
from polyformula.porter.translation.names import is_call, keyed, literal_name
from polyformula.syntax.tree import Call, Name, Node, Number, String

Options: TypeAlias = dict[str, Node]
TRUE, FALSE, NULL = Name("TRUE"), Name("FALSE"), Name("NULL")
_TRUTHS: dict[Node | None, bool] = {TRUE: True, Name("T"): True, FALSE: False, Name("F"): False}
_OWN_OPTIONS = re.compile(r"(?:(?:#\| .*(?:\n|\Z))+\n?)?")
_MOST_VALUES, _DEEPEST = 10_000, 20  # YAML's aliases can make a small header hold very many


class _Code(NamedTuple):
    source: str


class _Loader(yaml.SafeLoader):
    """`!expr x` and `!r x` are R. A date stays text, and any other tag is only its value."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_multi_constructor("!", lambda _, tag, node: _Code(str(node.value)))


def read_yaml(text: str) -> dict[str, Any]:
    try:
        found = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", None) or "it is nested too deeply"
        raise PolyformulaError(f"Its YAML cannot be read: {cause}.") from None
    return found if isinstance(found, dict) else {}


def expression_of(code: str) -> Node:
    statements = chunk_of(code).script.statements
    return statements[0] if len(statements) == 1 else Call("{", tuple(statements))


def as_r(value: Any) -> Node:
    """What R's yaml package makes of a value."""
    budget = iter(range(_MOST_VALUES))

    def converted(x: Any, depth: int) -> Node:
        if next(budget, None) is None or depth > _DEEPEST:
            raise PolyformulaError(f"Its YAML passes {_MOST_VALUES:,} values or {_DEEPEST} levels.")
        convert = partial(converted, depth=depth + 1)
        if isinstance(x, _Code):
            return expression_of(x.source)
        if isinstance(x, dict):
            return Call("list", tuple(map(convert, x.values())), tuple(map(str, x)))
        if isinstance(x, list):
            is_vector = len({type(each) for each in x}) == 1 and not isinstance(x[0], list | dict)
            return Call("c" if is_vector else "list", tuple(map(convert, x)))
        if x is None or isinstance(x, bool):
            return NULL if x is None else TRUE if x else FALSE
        if isinstance(x, int | float):
            size = Number(float(abs(x)), isinstance(x, int))
            return Call("-", (size,)) if x < 0 else size
        return String(str(x))

    return converted(value, 0)


def from_yaml(settings: Any) -> Options:
    items = settings.items() if isinstance(settings, dict) else ()
    return {str(key).replace("-", "."): as_r(x) for key, x in items if x is not None}


def _from_arguments(text: str) -> Options:
    """`label, eval = FALSE`. The label needs no quotes."""
    text = text.strip(" ,\n")
    label = re.match(r"""([^'"=,][^=,]*)(?:,|\Z)""", text)
    call = expression_of(f"list({text[label.end() if label else 0 :]}\n)")
    if not is_call(call, "list"):
        raise PolyformulaError("Its options cannot be read.")
    options = {key or "label": x for key, x in keyed(call) if key or isinstance(x, String)}
    return ({"label": String(label[1].strip())} if label else {}) | options


def options_of(block: Block) -> tuple[Options, str]:
    """The options in the braces and on `#|` lines, and the code after those lines."""
    own = _OWN_OPTIONS.match(block.code)
    text = re.sub(r"(?m)^#\| ", "", own[0]) if own else ""
    is_yaml = re.match(r"[^ :]+:(\s|$)", text)
    found = from_yaml(read_yaml(text)) if is_yaml else _from_arguments(text)
    return _from_arguments(block.settings) | found, block.code[own.end() if own else 0 :]


def truth(option: Node | None) -> bool | None:
    """None unless it is written as TRUE or FALSE."""
    return _TRUTHS.get(option)


def texts_of(option: Node | None) -> list[str] | None:
    """None unless it is written as a string or a vector of them."""
    items = option.arguments if is_call(option, "c") else (option,)
    texts = [x.value for x in items if isinstance(x, String)]
    return texts if len(texts) == len(items) else None


def numbers_of(option: Node | None) -> list[int] | None:
    """None unless it is written out in numbers, as `-(2:3)` is."""
    if isinstance(option, Number):
        return [int(option.value)] if option.value < _MOST_VALUES else None
    if not is_call(option, "c", "(", "-", ":"):
        return None
    parts = [numbers_of(x) or [] for x in option.arguments]
    flat = [x for part in parts for x in part]
    if not all(parts) or (option.function == "-" and len(parts) > 1):
        return None
    if option.function == ":":
        return list(range(min(flat), max(flat) + 1))
    return [-x for x in flat] if option.function == "-" else flat


def knitr_setting(node: Node) -> str | None:
    """Which of knitr's settings a call uses, as "opts_chunk$set"."""
    if is_call(node, "read_chunk", "knit_exit"):
        return node.function
    if is_call(node, "()") and is_call(callee := node.arguments[0], "$"):
        owner, method = callee.arguments
        name = literal_name(owner.arguments[1] if is_call(owner, "::") else owner) or ""
        if re.fullmatch("opts_(chunk|knit|hooks|template)|knit_(hooks|engines|theme)", name):
            return f"{name}${literal_name(method)}"
    return None
