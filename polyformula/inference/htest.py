"""R's "htest": the report that every classical test returns."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from polyformula.models.tails import critical_value, t_quantile
from polyformula.options import current
from polyformula.reports.report import ListReport, name_list
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_number, format_numbers, format_pvalues
from polyformula.values.kinds import Array, Floats, with_names
from polyformula.values.labels import rows_from_one
from polyformula.values.named_number import NamedNumber
from polyformula.values.printing import printed
from polyformula.values.to_python import to_python

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
_LISTED_LAST = {
    "Wilcoxon": name_list("conf.int estimate"),
    "Bartlett": name_list("data.name method"),
    "correlation": name_list("conf.int"),
    "proportions": name_list("conf.int alternative method data.name"),
    **dict.fromkeys(
        ["Breusch", "Durbin", "RESET", "Goldfeld"],
        name_list("method alternative p.value data.name"),
    ),
}
_BROOM = {"num df": "num.df", "denom df": "den.df"}


Alternative: TypeAlias = Literal["two.sided", "less", "greater"]


# The type of a test's degrees of freedom: one number, unless an F test says that it has a Series.
if TYPE_CHECKING:  # Python's own TypeVar takes a default from 3.13
    import typing_extensions

    Df = typing_extensions.TypeVar("Df", default=float, covariant=True)
else:
    Df = TypeVar("Df")


class _Figure(NamedNumber):
    """A plain number, which can also be asked for by its name, as R's can."""

    def __getitem__(self, key: Any) -> Any:
        return {self.name: float(self)}[key] if isinstance(key, str) else np.asarray(self)[key]


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisTest(ListReport, Generic[Df]):
    """`statistic`, `parameter` and `p_value` are numbers, but two degrees of freedom are a Series.

    `estimate` and `null_value` are named vectors, as in R.
    """

    R_CLASS = ("htest",)
    _COMPONENTS = name_list(
        "statistic? parameter? p_value conf_int? estimate? null_value? stderr? alternative? method "
        "data_name"
    )

    method: str
    data_name: str
    statistics: dict[str, float]
    p_value: float
    parameters: dict[str, float] = field(default_factory=dict)
    estimates: dict[str, float] = field(default_factory=dict)
    null_values: dict[str, float] = field(default_factory=dict)
    alternative: str | None = None
    conf_int: Floats | None = None
    conf_level: float | None = None
    stderr: float | None = None
    p_name: str | None = None  # the name that R leaves on the p-value

    def components(self) -> Iterable[str]:
        last = next((x for words, x in _LISTED_LAST.items() if words in self.method), ())
        return sorted(super().components(), key=lambda x: (1 + last.index(x)) if x in last else 0)

    def component(self, name: str) -> Any:
        if not {"statistic": self.statistics, "parameter": self.parameters}.get(name, True):
            return None
        value = super().component(name)
        if name == "conf.int" and value is not None:
            return to_python(
                Array(value.copy(), (2,), (None,), False, {"conf.level": self.conf_level})
            )
        return _named({self.p_name: value}) if name == "p.value" and self.p_name else value

    def with_component(self, name: str, value: Any) -> Self:
        if name in ("data.name", "method") and isinstance(value, str):
            return replace(self, **cast(Any, {name.replace(".", "_"): value}))
        return super().with_component(name, value)

    @property
    def statistic(self) -> float:
        """NaN if the test has none."""
        return next((_Figure(x, name) for name, x in self.statistics.items()), np.nan)

    @property
    def parameter(self) -> Df:
        """The degrees of freedom; NaN if the test has none."""
        if len(self.parameters) > 1:
            return _named(self.parameters)
        return cast(Df, next((_Figure(x, name) for name, x in self.parameters.items()), np.nan))

    @property
    def estimate(self) -> pd.Series:
        return _named(self.estimates)

    @property
    def null_value(self) -> pd.Series:
        return _named(self.null_values)

    def to_frame(self) -> pd.DataFrame:
        """One row, with the columns of broom's `tidy`."""
        several = len(self.parameters) > 1
        row: dict[str, Any] = {_BROOM.get(k, k): x for k, x in self.parameters.items() if several}
        match list(self.estimates.values()):
            case [estimate]:
                row = {"estimate": estimate} | row
            case [*estimates]:
                row |= {"estimate": estimates[0] - estimates[1]} if self.stderr else {}
                row |= {f"estimate{k}": x for k, x in enumerate(estimates, 1)}
        row |= dict(zip(["statistic"], self.statistics.values())) | {"p.value": self.p_value}
        if len(self.parameters) == 1:
            (row["parameter"],) = self.parameters.values()
        if self.conf_int is not None:
            row["conf.low"], row["conf.high"] = self.conf_int
        row["method"] = self.method.strip()
        if self.alternative:
            row["alternative"] = self.alternative
        return pd.DataFrame(row, rows_from_one(1))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = current().digits if digits is None else digits
        results = [
            f"{name} = {cell.strip()}"
            for named in (self.statistics, self.parameters)
            for name, cell in zip(named, format_numbers(named.values(), max(1, digits - 2)))
        ]
        (p,) = format_pvalues([self.p_value], max(1, digits - 3))
        results.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
        lines = ["", *("\t" + line for line in _wrapped(self.method)), ""]
        lines += [f"data:  {self.data_name}", *_wrapped(", ".join(results))]
        if self.alternative:
            claim, nulls = self.alternative, self.null_values
            if len(nulls) > 1:
                claim += f"\nnull values:\n{printed(self.null_value, digits)[:-1]}"
            for name, value in nulls.items() if len(nulls) == 1 else ():
                claim = f"true {name} is {_RELATIONS[claim]} {format_number(value)}"
            lines.append(f"alternative hypothesis: {claim}")
        if self.conf_int is not None and self.conf_level:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int, digits)))
        text = "\n".join(lines) + "\n"
        if self.estimates:
            cells = format_numbers(self.estimates.values(), digits)
            text += "sample estimates:\n" + named_vector(self.estimates, cells)
        return text + "\n"


def tail_p(lower: float, upper: float, alternative: str) -> float:
    """The p-value, from the chances of a statistic at most and at least the one observed."""
    if alternative == "two.sided":
        return float(min(2 * min(lower, upper), 1.0))
    return float(lower if alternative == "less" else upper)


def confidence_bounds(level: float, df: float, alternative: str) -> Floats:
    """The ends of an interval, in standard errors from the estimate."""
    if alternative == "two.sided":
        return critical_value(level, df) * np.array([-1.0, 1.0])
    end = t_quantile(level, df)
    return np.array([-np.inf, end] if alternative == "less" else [-end, np.inf])


def _named(values: dict[str, float]) -> Any:
    return to_python(with_names(np.array([*values.values()], float), values)) if values else None


def _wrapped(text: str) -> list[str]:
    """R's strwrap()."""
    width = -(-9 * current().width // 10) - 1
    return textwrap.wrap(
        " ".join(text.split()), width, break_long_words=False, break_on_hyphens=False
    )
