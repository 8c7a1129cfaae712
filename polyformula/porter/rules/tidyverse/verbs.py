"""What every verb shares: finding its data, its `.by` and its settings."""

from collections.abc import Callable
from typing import Any

from polyformula.porter.rules.tidyverse.packages import require_dplyr
from polyformula.porter.rules.tidyverse.pipeline import Given, Pipeline
from polyformula.porter.translation.names import keyed, one_line
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Empty, Name, Node, String

Verb = Callable[[Pipeline, str, Given], Py | None]  # it lengthens the pipeline, or ends it
_DATA = (".data", ".tbl", "data", "tbl", "x")
TRUE, FALSE = (Name("TRUE"), Name("T")), (Name("FALSE"), Name("F"))
EVERYTHING, SIZE = Call("everything", ()), Call("n", ())


def verb(*names: str) -> Callable[[Verb], Verb]:
    def register(lengthen: Verb) -> Verb:
        @rule(*names)
        def translate(t: Translator, node: Call) -> Py:
            require_dplyr(t, node)
            given: Given = [(key, x) for key, x in keyed(node) if x != Empty()]
            places = [k for k, (key, _) in enumerate(given) if key in _DATA or not (key or k)]
            if not places:
                raise Gap(f"{node.function}() needs a data frame.")
            p = Pipeline(t, given.pop(places[0])[1])
            if by := taken(given, "by" if node.function.startswith("slice_") else ".by"):
                p.by = tuple(p.names([by]))
            return lengthen(p, node.function, given) or p.result()

        return lengthen

    return register


def taken(given: Given, key: str) -> Node | None:
    """Take the argument of this name out."""
    return next((given.pop(k)[1] for k, pair in enumerate(given) if pair[0] == key), None)


def flag(given: Given, key: str) -> bool:
    if (value := taken(given, key)) not in (None, *TRUE, *FALSE):
        raise Gap(f"`{key}` is ported only as TRUE or FALSE.")
    return value in TRUE


def text_of(node: Node | None, default: Any = None) -> Any:
    if not isinstance(node, String | None):
        raise Gap(f"{one_line(node)} must be written as a string.")
    return node.value if node else default


def listing(*nodes: Node) -> Call:
    return Call("c", nodes)
