"""R's "listof": a result for each response or stratum, each under its name."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from polyformula.reports.report import ListReport
from polyformula.values.printing import printed


@dataclass(frozen=True, repr=False, eq=False)
class ListOf(ListReport):
    """`result["name"]` takes R's name for a part, such as "Response mpg", or the bare "mpg"."""

    parts: dict[str, Any]
    kind: str  # of the parts: "response" or "stratum"
    prefix: str = ""
    layout: str = "{name} :\n{text}\n"
    footnote: str = ""
    R_CLASS: tuple[str, ...] = ("listof",)

    def components(self) -> list[str]:
        return [self.prefix + name for name in self.parts]

    def component(self, name: str) -> Any:
        return self.parts[name.removeprefix(self.prefix)]

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(f"{self.prefix}{name}" if str(name) in self.parts else str(name))

    def to_frame(self) -> pd.DataFrame:
        """All the tables, with their response or stratum in the first column."""
        return stacked({name: _table(part) for name, part in self.parts.items()}, self.kind)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        texts = (printed(part, digits, signif_stars) for part in self.parts.values())
        pairs = zip(self.components(), texts)
        return "".join(self.layout.format(name=x, text=text) for x, text in pairs) + self.footnote


def _table(part: Any) -> pd.DataFrame:
    return part if isinstance(part, pd.DataFrame) else part.to_frame()


def stacked(tables: dict[str, pd.DataFrame], kind: str) -> pd.DataFrame:
    frame = pd.concat(tables, names=[kind, None])
    frame.attrs = {}  # it is no longer a matrix
    return frame.reset_index(kind)
