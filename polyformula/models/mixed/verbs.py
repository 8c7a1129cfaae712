"""The generic functions of models with effects for groups."""

from typing import Any

import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.protocols.model import AnyFit, Model


def _method(fit: Model, name: str) -> Any:
    if not hasattr(type(fit), name):
        raise PolyformulaError(
            f"{name}() needs a model with effects for groups, such as one from lmer(), but this "
            f"one is from {fit.specification.function}()."
        )
    return getattr(fit, name)


@r_function("fixef", "fixed.effects", package="lme4")
def fixef(object: AnyFit, **options: Any) -> pd.Series:
    """The coefficients that all groups of a mixed model share, or the effects a fit absorbed."""
    return _method(object, "fixef")(**options)


@r_function("ranef", "random.effects", package="lme4")
def ranef(object: AnyFit, **options: Any) -> Any:
    """Each group's predicted departure from the fixed effects."""
    return _method(object, "ranef")(**options)
