"""What the source alone tells of a value. Plain Python is written only where this allows."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from polyformula.syntax.tree import Node

Shape = Literal[
    "scalar",
    "vector",
    "matrix",
    "frame",
    "list",
    "null",
    "formula",
    "function",
    "fit",
    "summary",
    "report",
    "plot",
    "paper",  # a table for a paper
    "options",  # as they were before a change; its `columns` are those that changed
]
Element = Literal["double", "integer", "number", "logical", "text", "factor"]


@dataclass(frozen=True, eq=False)
class Function:
    """A function that the script defines."""

    parameters: list[inspect.Parameter]
    is_visible: bool | None = True  # whether R prints its result; None if only on some paths
    reads: frozenset[str] = frozenset()  # the variables around it that it uses
    is_random: bool = False
    result: "Kind | None" = None
    required: tuple[str, ...] = ()  # by Python, where R needs an argument only when it is used


@dataclass(frozen=True)
class Kind:
    """Each field's default claims nothing."""

    shape: Shape | None = None  # a scalar is Python's own number, string or truth value
    element: Element | None = None
    rows: object = None  # values with equal `rows` are of one length, and any labels are the same
    is_bare: bool = False  # it has no labels
    is_column: bool = False  # a Series whose labels are no names in R, as those of `d$x` are not
    is_complete: bool = False  # it has no NA
    is_positive: bool = False
    may_be_zero: bool = False  # on ordinary data, as a count may be. Python refuses to divide by it
    text: str | None = None  # a string that is known, or the formula of a plain lm
    # Of a frame:
    columns: Mapping[str, "Kind"] = field(default_factory=dict)  # some that it has
    is_closed: bool = False  # it has no others
    is_tibble: bool = False
    groups: tuple[str, ...] | None = None  # the columns that dplyr has grouped a tibble by
    is_unshared: bool = False  # no other value holds it, so it can be changed in place
    lost: tuple[tuple[str, int], ...] = ()  # columns that a gap would have set, and its line
    # Of a fit:
    fitter: str | None = None  # "lm" or "glm"
    data: Node | None = None  # as it was written
    versions: Mapping[str, object] = field(default_factory=dict)  # of the variables that it read
    function: Function | None = None

    @property
    def is_number(self) -> bool:
        return self.element in ("double", "integer", "number")

    @property
    def is_flat(self) -> bool:
        return self.shape in ("scalar", "vector")

    def column(self, name: str) -> "Kind":
        """Of a frame's `d["name"]`."""
        own = self.columns.get(name, UNKNOWN)
        return Kind("vector", own.element, self.rows, is_column=True, is_complete=own.is_complete)

    def with_other_rows(self) -> "Kind":
        """Of some of a frame's rows, among which an NA index may have put blank ones."""
        columns = {name: Kind(element=own.element) for name, own in self.columns.items()}
        return replace(self, rows=object(), columns=columns, is_unshared=True)


UNKNOWN = Kind()
NULL = Kind("null", is_bare=True)
PLOT, LAYER = Kind("plot"), Kind("plot", text="layer")  # a ggplot, and what is added to one


def scalar(element: Element | None = None, **facts: Any) -> Kind:
    return Kind("scalar", element, is_bare=True, **facts)


def vector(element: Element | None = None, rows: object = None, **facts: Any) -> Kind:
    """A plain array of a length of its own, unless it has the `rows` of others."""
    return Kind("vector", element, object() if rows is None else rows, is_bare=True, **facts)


def frame(**facts: Any) -> Kind:
    """A data frame that has just been made."""
    groups = None if facts.get("is_tibble") else ()
    return Kind("frame", **{"rows": object(), "is_unshared": True, "groups": groups, **facts})


def either(first: Kind, second: Kind) -> Kind:
    """What is known of a value that may be of either kind."""
    if first is second:
        return first
    shared = {
        f.name: x for f in fields(Kind) if (x := getattr(first, f.name)) == getattr(second, f.name)
    }
    if first.is_number and second.is_number:
        shared.setdefault("element", "number")
    if first.shape == second.shape == "frame":
        names = first.columns.keys() & second.columns.keys()
        shared["columns"] = {
            name: either(first.columns[name], second.columns[name]) for name in names
        }
        shared["is_closed"] = (
            first.is_closed
            and second.is_closed
            and len(names) == len(first.columns) == len(second.columns)
        )
    shared["may_be_zero"] = first.may_be_zero or second.may_be_zero
    shared["lost"] = tuple(dict.fromkeys(first.lost + second.lost))
    # A fit of either kind has changed data if the two had different data.
    shared["versions"] = {
        k: x if second.versions.get(k) is x else None
        for k, x in {**second.versions, **first.versions}.items()
    }
    return Kind(**shared)
