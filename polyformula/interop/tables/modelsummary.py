"""modelsummary's arguments, for `model_table`."""

from typing import Any, Literal

import numpy as np

from polyformula.calls.arguments import Strings, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.interop.tables.model_table import USUAL_STATISTICS, ModelTable, model_table
from polyformula.models.arguments import Covariance, Level
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import names_of

_ERRORS = {"robust": "HC3", "stata": "HC1", "iid": "classical", "constant": "classical"}


@r_function("modelsummary", "msummary", package="modelsummary", pairs=False)
def modelsummary(
    models: object,
    output: Literal["default", "markdown"] = "default",
    fmt: int = 3,
    *,
    statistic: Literal["std.error", "conf.int"] = "std.error",
    vcov: Covariance = None,
    conf_level: Level = 0.95,
    stars: object = False,
    coef_omit: str | None = None,
    coef_rename: object = None,
    gof_map: Strings | None = None,
    title: str = "",
    notes: Strings = (),
) -> ModelTable:
    """A fit, a list of them or a dict by name, as `model_table` shows them, for a ported script."""
    departs_from_r("This is model_table(), whose layout and last rows are not modelsummary's.")
    many: Any = models if isinstance(models, dict | list | tuple) else [models]
    fits = list(many.values() if isinstance(many, dict) else many)
    names = list(many) if isinstance(many, dict) else [f"({k + 1})" for k in range(len(fits))]
    given: Any = vcov
    is_each = isinstance(given, list | tuple) or np.ndim(given) == 1
    choices = given if is_each else [given] * len(fits)
    labels: Any = None if coef_rename is None else as_value(coef_rename, "coef_rename")
    if labels is not None and names_of(labels) is None:
        raise PolyformulaError("`coef_rename` must have the present names as its names.")
    limits = [0.05, 0.01, 0.001] * stars if isinstance(stars, bool) else as_value(stars, "stars")
    return model_table(
        *fits,
        names=names,
        labels=None if labels is None else dict(zip(labels.labels[0], strings_of(labels))),
        omit=coef_omit,
        decimals=fmt,
        vcov=[_ERRORS.get(x, x) if isinstance(x, str) else x for x in choices],
        conf_int=statistic == "conf.int",
        conf_level=conf_level,
        stars=limits,
        caption=title,
        notes=notes,
        statistics=list(USUAL_STATISTICS) if gof_map is None else gof_map,
    )
