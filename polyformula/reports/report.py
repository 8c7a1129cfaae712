"""The base of every result that prints in R's layout."""

import copy
import html
import keyword
from abc import ABCMeta, abstractmethod
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, suggestion
from polyformula.reports import export
from polyformula.text.console import for_console
from polyformula.text.numbers import format_numbers
from polyformula.values.indexing import has_all_components
from polyformula.values.printing import printed

LOSES_CLASS = "This gives a plain value, where R's keeps its class and its layout."


def name_list(text: str) -> tuple[str, ...]:
    return tuple(text.split())


class _Abstract(ABCMeta):
    """No class is a report by registration, so `isinstance` is spared the slow search for one."""

    __instancecheck__ = type.__instancecheck__


class Report(metaclass=_Abstract):
    """A result that shows R's layout under print, repr and rprint, and exports its table.

    Its components are attributes, which may be abbreviated as R's `$` allows.
    """

    R_CLASS: tuple[str, ...]
    _COMPONENTS: tuple[str, ...] = ()  # in R's order; one marked "?" is listed unless it is None
    _EXTRAS: tuple[str, ...] = ()  # what else users may use
    _REPLACEABLE: tuple[str, ...] = ()  # the components that all else reads from `_assigned`
    _assigned: Mapping[str, Any] = MappingProxyType({})  # by the user

    def components(self) -> Iterable[str]:
        """R's names() of the result: what `$` can ask for."""
        names = (name.rstrip("_?").replace("_", ".") for name in self._COMPONENTS)
        pairs = zip(names, self._COMPONENTS)
        found = [name for name, own in pairs if own[-1] != "?" or self.component(name) is not None]
        return found + [name for name in self._assigned if name not in found]

    def always_has(self, name: str) -> bool:
        """Whether this is among the `components`, as far as is known without making any."""
        return "_" not in name and name.replace(".", "_") in self._COMPONENTS

    def component(self, name: str) -> Any:
        """One of the `components`, of the type that it has in R."""
        if name in self._assigned:
            return self._assigned[name]
        return getattr(self, name.replace(".", "_") + "_" * keyword.iskeyword(name))

    def with_component(self, name: str, value: Any) -> Self:
        """A copy with a further component. The others were computed together, so few can change."""
        changed, own = copy.copy(self), {x.rstrip("_?").replace("_", ".") for x in self._COMPONENTS}
        vars(changed)["_assigned"] = {**self._assigned, name: copy.copy(value)}
        is_new = has_all_components(self) and name not in {*own, *self.components()}
        if value is None or not (is_new or name in (*self._assigned, *self._REPLACEABLE)):
            raise PolyformulaError(
                f"`{name}` cannot be set in this result. Keep the new value in a variable."
            )
        return changed

    @abstractmethod
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """What R prints, final newline included."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The report's main table, unrounded."""

    def to_markdown(self) -> str:
        """The main table as a Markdown pipe table."""
        return export.markdown(self.to_frame())

    def to_latex(self) -> str:
        """The main table as a LaTeX tabular, which needs no package."""
        return export.latex(self.to_frame())

    def to_html(self) -> str:
        """The main table as an HTML table."""
        return export.html(self.to_frame())

    def __dir__(self) -> list[str]:
        own = [name.rstrip("?") for name in self._COMPONENTS]
        return [*{*own, *self._EXTRAS, "to_frame", "to_markdown", "to_latex", "to_html"}]

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            own = [each.rstrip("?") for each in self._COMPONENTS]
            longer = [each for each in own if each.startswith(name)]
            if len(longer) == 1 and longer[0] != name:
                return getattr(self, longer[0])
            hint = "" if name.startswith("_") else suggestion(name, dir(self))
            raise AttributeError(f"{type(self).__name__} has no component '{name}'.{hint}")

    def __repr__(self) -> str:
        # print() adds the final newline.
        return for_console(self.render().removesuffix("\n"))

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        style = "font-family: monospace; white-space: pre; overflow-x: auto"
        text = html.escape(self.render().removesuffix("\n"))
        return f'<pre style="{style}">{text}</pre>'


class ListReport(Report):
    """One that is a list of its components in R, and prints as that unless it says otherwise."""

    R_CLASS: tuple[str, ...] = ("list",)

    def __getitem__(self, name: str) -> Any:
        if name not in (names := list(self.components())):
            raise PolyformulaError(f"There is no component {name!r}, only {', '.join(names)}.")
        return self.component(name)

    def as_value(self) -> dict[str, Any]:
        return {name: self.component(name) for name in self.components()}

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.as_value(), digits)


class TableReport(Report):
    """One that is a data frame or a matrix in R. `table["name"]` gives a column as a Series."""

    R_CLASS: tuple[str, ...] = ("data.frame",)

    def __getitem__(self, name: str) -> pd.Series:
        table = self.to_frame()
        if not (isinstance(name, str) and name in table):
            raise PolyformulaError(
                f"The table has no column {name!r}.{suggestion(str(name), table.columns)} "
                f"Its columns are {', '.join(map(repr, table))}."
            )
        return table[name]

    def components(self) -> Iterable[str]:
        return list(self.to_frame().columns)

    def component(self, name: str) -> Any:
        return np.array(self[name])

    def as_value(self) -> Any:
        return self.to_frame()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.to_frame(), digits)


def blanked(table: pd.DataFrame, digits: int | None) -> str:
    """As R prints a data frame, but with nothing where a number is missing."""
    shown = table.copy()
    for name, column in table.select_dtypes("number").items():
        shown[name] = np.where(column.isna(), "", format_numbers(column, digits))
    return printed(shown)
