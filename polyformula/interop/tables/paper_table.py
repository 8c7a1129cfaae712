"""What the tables for a paper have in common: their formats, and showing and saving them."""

import os
import sys
from abc import abstractmethod
from pathlib import Path
from typing import Literal, TypeAlias

from polyformula.calls.function import r_method
from polyformula.errors import PolyformulaError
from polyformula.functions.text.output import write_text
from polyformula.interop.tables.sheet import Sheet
from polyformula.reports.report import Report
from polyformula.text.console import write

Format: TypeAlias = Literal["text", "markdown", "latex", "html"]
ENDINGS: dict[str, Format] = {
    ".txt": "text",
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
}


class PaperTable(Report):
    """A table with a caption and notes. Jupyter shows it as HTML."""

    _EXTRAS = ("save", "show")

    @abstractmethod
    def sheet(self) -> Sheet: ...

    def to_markdown(self) -> str:
        """A pipe table, between its caption and its notes."""
        return self.sheet().markdown()

    def to_latex(self) -> str:
        """A tabular, in a table if it has a caption. It needs booktabs and dcolumn."""
        return self.sheet().latex()

    def to_html(self) -> str:
        """A table element that needs no style sheet."""
        return self.sheet().html()

    _repr_html_ = to_html

    def formatted(self, format: Format) -> str:
        return getattr(self.sheet(), format)().removesuffix("\n") + "\n"

    @r_method
    def save(self, file: str | os.PathLike[str], format: Format | None = None) -> None:
        """Write a .tex, .html, .md or .txt file, in UTF-8. Any other ending needs a `format`."""
        is_path = isinstance(file, str | os.PathLike)
        format = format or ENDINGS.get(Path(file).suffix.lower() if is_path else "")
        if format is None:
            raise PolyformulaError(f"Give a `format`, or a file that ends in {', '.join(ENDINGS)}.")
        start = '<meta charset="utf-8">\n' * (format == "html")
        write_text(start + self.formatted(format), file, False, "utf-8")

    @r_method
    def show(self, format: Format | None = None) -> None:
        """Display the table in a notebook. Elsewhere, print it."""
        if "ipykernel" in sys.modules:
            from IPython.display import display

            display(self)
        else:
            write(self.formatted(format) if format else self.render())
