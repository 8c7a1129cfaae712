"""Several grids of estimates, or their tables, each under its name."""

from dataclasses import dataclass, replace
from functools import partialmethod
from typing import Any

from polyformula.reports.list_of import ListOf


@dataclass(frozen=True, repr=False, eq=False)
class MeansList(ListOf):
    """Such as `.emmeans` and `.contrasts`. Verbs that need one grid take the first."""

    kind: str = "table"
    layout: str = "${name}\n{text}\n"
    R_CLASS: tuple[str, ...] = ("emm_list", "list")

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("parts", ()):
            return self.parts[name]
        return super().__getattr__(name)  # type: ignore[misc]

    def _each(self, verb: str, *arguments: Any, **options: Any) -> "MeansList":
        parts = {x: getattr(y, verb)(*arguments, **options) for x, y in self.parts.items()}
        return replace(self, parts=parts)

    summary = partialmethod(_each, "summary")
    confint = partialmethod(_each, "confint")
    test = partialmethod(_each, "test")

    def contrast(self, *arguments: Any, **options: Any) -> Any:
        """Of each grid of means."""
        means = {x: y for x, y in self.parts.items() if not y.contrasted} or self.parts
        found = {f"contrasts of {x}": y.contrast(*arguments, **options) for x, y in means.items()}
        return MeansList(found) if len(found) > 1 else found.popitem()[1]

    def pairs(self, reverse: bool = False, **options: Any) -> Any:
        return self.contrast("pairwise", reverse=reverse, **options)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        parts = {f"`{x}`" if " " in x else x: y for x, y in self.parts.items()}
        return ListOf(parts, self.kind, layout=self.layout).render(digits, signif_stars)
