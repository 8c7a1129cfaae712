"""The scale of a fit's linear predictor, and the way back from it to the response."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.models.families.links import link_named
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.typical import columns_read
from polyformula.syntax.tree import Call, Name, Node, Number
from polyformula.text.numbers import format_number
from polyformula.values.kinds import Floats, numbers

_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda x: 10**x,
    "log1p": np.expm1,
    "exp": np.log,
    "sqrt": lambda x: np.maximum(x, 0) ** 2,
    "asin(sqrt(mu))": lambda x: np.sin(np.clip(x, 0, np.pi / 2)) ** 2,
    "qlogis": special.expit,
    "inverse": lambda x: 1 / np.maximum(x, 0),
}
_LINKS = ("logit", "probit", "cloglog", "cauchit", "inverse")
_LABELS = {"binomial": "prob", "poisson": "rate"}


@dataclass(frozen=True)
class Scale:
    """The response is `shift + f(linkinv(eta) / divisor) * spread`, where f undoes `function`."""

    link: str = ""
    function: str = ""
    spelling: str = ""  # of the transformation, in the notes under a table
    label: str = "response"  # of the estimates, once they are carried back
    divisor: float = 1.0
    shift: float = 0.0
    spread: float = 1.0
    is_as_in_r: bool = True

    @property
    def shown(self) -> str:
        """The name of the scale that the estimates are on."""
        return "log odds ratio" if self.label == "odds.ratio" else self.link or self.spelling

    @property
    def name(self) -> str:
        """That of the whole way back."""
        return f"{self.spelling}[{self.shown}]" if self.spelling and self.link else self.shown

    def back(self, eta: Floats) -> Floats:
        if self.function and self.function not in _INVERSES:
            raise PolyformulaError(
                f'type="response" cannot undo {self.function}. It undoes logs, sqrt, 1/y, scale, '
                "qlogis and asin(sqrt(y))."
            )
        if (self.link or self.function) == "log":  # where R ends a one-sided interval
            eta = np.where(eta == -np.inf, math.log(sys.float_info.epsilon), eta)
        if not self.is_as_in_r:
            departs_from_r("This undoes the transformation as it was written; emmeans does not.")
        if self.link:
            link = link_named(self.link)
            # Past zero, such a link would carry an end of an interval round to the other side.
            eta = link.inverse(eta if link.at_zero is None else np.maximum(eta, 0))
        undo: Any = _INVERSES.get(self.function, np.asarray)
        return self.shift + self.spread * undo(eta / self.divisor)

    def slope(self, eta: Floats) -> Floats:
        # Where the way back breaks at zero, a step must not cross it. Elsewhere it must not vanish.
        breaks = self.function in ("exp", "sqrt", "asin(sqrt(mu))", "inverse")
        breaks = link_named(self.link).at_zero is not None if self.link else breaks
        step = 1e-6 * (np.where(eta == 0, 1, np.abs(eta)) if breaks else np.maximum(np.abs(eta), 1))
        return (self.back(eta + step) - self.back(eta - step)) / (2 * step)

    def of_differences(self) -> "Scale | None":
        """That of ratios, if a difference on this scale is the log of one."""
        if self.link in ("log", "logit") and not self.function:
            is_odds = self.link == "logit" or self.label == "odds.ratio"
            return replace(self, link="log", label="odds.ratio" if is_odds else "ratio")
        if self.function in _BASES and not (self.link or self.shift):
            return replace(self, label="ratio")
        return None


def scale_of(fit: LinearPredictor) -> Scale | None:
    """None if the linear predictor is the response itself."""
    link = "" if fit.family.link == "identity" else fit.family.link
    label = _LABELS.get(fit.family.family.removeprefix("quasi"), "response")
    response: Any = fit.terms.response
    scale = _transformation(response, fit) if label != "prob" else Scale()
    if label == "prob" and getattr(response, "function", "") == "I":
        scale = Scale(spelling="identity")
    scale = replace(scale, link=link, label="response" if scale.spelling else label)
    return scale if scale.name or scale.function else None


def scale_named(name: str, known: Scale | None) -> Scale:
    """For `tran=`: that of a response which was transformed before the fit."""
    if known and known.link:
        raise PolyformulaError("`tran` is for a fit that has no link of its own.")
    name = match_choice(name, [*_BASES, "log1p", "sqrt", *_LINKS], "tran")
    return Scale(link=name) if name in _LINKS else Scale("", name, name)


def _transformation(node: Node, fit: LinearPredictor) -> Scale:
    """Where emmeans would undo another function than the one written, this undoes the right one."""
    match node:
        case Call("(", (inner,)):
            return _transformation(inner, fit)
        case Call("I", (inner,)):
            found = _transformation(inner, fit)
            plain = "inverse" if found.function == "inverse" else "identity"
            return replace(found, spelling=found.spelling or plain)
        case Call("*", (Number(times), inner)) if (found := _transformation(inner, fit)).function:
            spelling = f"{format_number(times)}*{found.spelling}"
            return replace(found, spelling=spelling, divisor=found.divisor * times)
        case Call("/", (Number(1), _)) if fit.response.min() > 0:
            return Scale(function="inverse", is_as_in_r=False)
        case Call("asin", (Call("sqrt"),)):
            return Scale("", "asin(sqrt(mu))", "asin(sqrt(mu))")
        case Call("log", (inner, Number(base))) if base > 0 and base != 1:
            found = _transformation(Call("log", (inner,)), fit)
            return replace(found, divisor=1 / math.log(base), is_as_in_r=False)
        case Call("scale", (Name(),)):
            (column,) = map(numbers, columns_read(fit.frame, 0).values())
            spread = float(np.ptp(column) / np.ptp(fit.response))
            centre = float(column[0] - spread * fit.response[0])
            spelling = f"scale({format_number(centre, 3)}, {format_number(spread, 3)})"
            return Scale(spelling=spelling, shift=centre, spread=spread)
        case Call(name, (Call("+", (_, Number(shift)) | (Number(shift), _)),)) if name in _INVERSES:
            is_last = isinstance(node.arguments[0].arguments[1], Number)  # type: ignore[union-attr]
            spelling = f"{name}(mu + {format_number(shift)})"
            return Scale("", name, spelling, shift=-shift, is_as_in_r=is_last)
        case Call(name, (_,)) if name in _INVERSES:
            return Scale("", name, name)
        case Call(name) if name.replace(".", "").isalnum() and name not in ("cbind", "as.numeric"):
            return Scale("", f"{name}()", name)
        case Call("^"):
            return Scale(function="a power")
    return Scale()
