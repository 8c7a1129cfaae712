"""arm's `display`: a fit in a few lines, as Gelman and Hill's books show it."""

from typing import Any

from polyformula.calls.arguments import count
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.models.mixed.summary import rounded_estimates
from polyformula.models.protocols.factorised import factorised
from polyformula.models.protocols.model import AnyFit, generic
from polyformula.models.protocols.scored import Scored
from polyformula.reports.source import wrapped
from polyformula.text.console import write
from polyformula.text.numbers import fixed_rounded


@r_function("display", package="arm", effects=Effect.PRINTS)
@generic
def display(object: AnyFit, digits: int = 2, detail: bool = False) -> None:
    """Print estimates and standard errors to `digits` decimals and, with `detail`, their tests."""
    object, digits = factorised(object, "object"), count(digits, "digits")
    summary: Any = object.summary()
    lines = [f"n = {object.observations}, k = {object.rank}"]
    (sigma,) = fixed_rounded([summary.sigma], digits)
    if isinstance(object, Scored):
        own, null = summary.deviance, summary.null_deviance
        own, null, fall, dispersion = fixed_rounded([own, null, null - own, summary.dispersion], 1)
        lines.append(f"residual deviance = {own}, null deviance = {null} (difference = {fall})")
        if not object.family.has_known_dispersion:
            lines.append(f"overdispersion parameter = {dispersion}")
        if object.family.family == "gaussian":
            lines.append(f"residual sd is sqrt(overdispersion) = {sigma}")
    else:
        (share,) = fixed_rounded([summary.r_squared], 2)
        lines.append(f"residual sd = {sigma}, R-Squared = {share}")
    footer = "".join(f"{'  ' * isinstance(object, Scored)}{line}\n" for line in lines)
    body = rounded_estimates(summary.coefficients, digits, detail)
    write(f"{wrapped(object.specification.call)}\n{body}---\n{footer}")
