"""The base of every result that prints in R's layout."""

import html
import keyword
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import pandas as pd

from polyformula.reports import export


class Report(ABC):
    """A result that shows R's layout under print, repr and rprint, and exports its table."""

    _COMPONENTS: tuple[str, ...] = ()

    def components(self) -> Iterable[str]:
        """R's names() of the result: what `$` can ask for."""
        return [name.rstrip("_").replace("_", ".") for name in self._COMPONENTS]

    def component(self, name: str) -> Any:
        """One of the `components`."""
        return getattr(self, name.replace(".", "_") + "_" * keyword.iskeyword(name))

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

    def __repr__(self) -> str:
        # print() adds the final newline.
        return self.render().removesuffix("\n")

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        style = "font-family: monospace; white-space: pre; overflow-x: auto"
        return f'<pre style="{style}">{html.escape(str(self))}</pre>'
