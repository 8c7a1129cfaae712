"""Components by R's names, abbreviated as `$` allows: `fit.coef` for `fit.coefficients`."""

from typing import TYPE_CHECKING, Any

from polyformula.errors import suggestion
from polyformula.reports.report import Report


class Components(Report):
    _COMPONENTS: tuple[str, ...] = ()

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            longer = [each for each in self._COMPONENTS if each.startswith(name)]
            if len(longer) == 1 and longer[0] != name:
                return getattr(self, longer[0])
            hint = "" if name.startswith("_") else suggestion(name, self._COMPONENTS)
            raise AttributeError(f"{type(self).__name__} has no component '{name}'.{hint}")
