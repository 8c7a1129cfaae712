"""arm's `display`: a fit in a few lines, as Gelman and Hill's books show it."""

from typing import Any

import numpy as np

from polyformula.calls.arguments import count
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.models.protocols.factorised import FactorisedFit
from polyformula.models.protocols.scored import Scored
from polyformula.reports.source import wrapped
from polyformula.text.console import write
from polyformula.text.layout import grid
from polyformula.text.numbers import fixed_rounded
from polyformula.text.strings import padded


@r_function("display", package="arm", effects=Effect.PRINTS)
def display(object: FactorisedFit, digits: int = 2, detail: bool = False) -> None:
    """Print estimates and standard errors to `digits` decimals and, with `detail`, their tests."""
    summary: Any = object.summary()
    table, digits = summary.coefficients, count(digits, "digits")
    headers = ["coef.est", "coef.se", *(table.columns[2:] if detail else ())]
    cells = padded(fixed_rounded(table.to_numpy()[:, : len(headers)].ravel("F"), digits))
    columns = np.reshape(cells, (len(headers), -1)).tolist()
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
        lines.append(
            f"residual sd = {sigma}, R-Squared = {fixed_rounded([summary.r_squared], 2)[0]}"
        )
    footer = "".join(f"{'  ' * isinstance(object, Scored)}{line}\n" for line in lines)
    body = grid(list(table.index), headers, columns, right=False)
    write(f"{wrapped(object.specification.call)}\n{body}---\n{footer}")
