"""R source as a value: a formula or a call."""

from typing import Any

import pandas as pd

from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse, deparse_lines
from polyformula.syntax.tree import Call, Name, Node, Number, String
from polyformula.values.kinds import List

_CLASSES = {Number: "numeric", String: "character"}


class Source(Report, str):
    """R source, such as a formula or a call: a string that prints as R prints the expression."""

    @staticmethod
    def of(node: Node) -> "Source":
        source = Source(deparse(node))
        source.node = node
        return source

    node: Node
    home: Any = None  # where a formula was written, for `Scope` to look its variables up
    keeps_order = False  # of its terms as they were written, and not main effects first

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "home": None}

    @property
    def R_CLASS(self) -> tuple[str, ...]:  # type: ignore[override]
        if not isinstance(self.node, Call):
            return (_CLASSES.get(type(self.node), "name"),)
        return ("formula" if self.node.function == "~" else "call",)

    def parts_in_r(self) -> List:
        """R's `as.list`: a call is its function and then its arguments."""
        if not isinstance(node := self.node, Call):
            return List([self])
        parts = (Name(node.function), *node.arguments)
        names = ["", *(key or "" for key in node.keywords)] if node.keywords else None
        return List(map(Source.of, parts), names)

    def components(self) -> list[str]:
        """The named arguments of a call."""
        return [key for key in getattr(self.node, "keywords", ()) if key]

    def component(self, name: str) -> "Source":
        call: Any = self.node
        return Source.of(call.arguments[call.keywords.index(name)])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return wrapped(self.node) + "\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"source": [self[:]]})


def wrapped(node: Node) -> str:
    """An expression over as many lines as R gives it."""
    return "\n".join(deparse_lines(node))
