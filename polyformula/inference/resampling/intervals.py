"""`boot_ci`: confidence intervals from a bootstrap (Davison and Hinkley 1997, chapter 5)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import Numbers, Strings
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.statistics.written import written_call
from polyformula.inference.resampling.bootstrap import Bootstrap
from polyformula.models.arguments import Picked, places_among
from polyformula.reports.report import ListReport, name_list
from polyformula.reports.source import Source, wrapped
from polyformula.text.numbers import fixed_rounded, format_number
from polyformula.text.strings import padded
from polyformula.values.kinds import Floats, matrix_of
from polyformula.values.to_python import to_python

# By the name of its type: the component, and its heading.
_KINDS = {
    "norm": ("normal", "      Normal        "),
    "basic": ("basic", "      Basic         "),
    "stud": ("student", "    Studentized     "),
    "perc": ("percent", "     Percentile     "),
    "bca": ("bca", "       BCa          "),
}


@r_function("boot.ci", pairs=False, package="boot")
def boot_ci(
    boot_out: Bootstrap,
    conf: Numbers | None = None,
    type: Strings | None = None,
    index: Picked = None,
) -> "BootstrapIntervals":
    """Intervals for one statistic of a bootstrap. Each kind is a matrix that ends with its bounds.

    With fewer resamples than rows, BCa uses the jackknife, where R stops.

    Parameters
    ----------
    conf
        One or more levels; by default 0.95.
    type
        Some of "norm", "basic", "stud", "perc" and "bca"; by default "all".
    index
        The statistic, by name or by number from 1; then, for "stud", the one that is its variance.
        By default the first two.
    """
    if not isinstance(boot_out, Bootstrap):
        raise PolyformulaError("`boot_out` must be a result of boot().")
    given: dict[str, object] = {"boot_out": boot_out, "conf": conf, "type": type, "index": index}
    call = written_call("boot.ci", Caller(), given, 4)
    levels, types = np.array([0.95]) if conf is None else conf, type or ["all"]
    if not (len(levels) and ((levels > 0) & (levels < 1)).all()):
        raise PolyformulaError("`conf` must be between 0 and 1, such as 0.95.")
    if not set(types) <= {"all", *_KINDS}:
        raise PolyformulaError(f'`type` takes "all", or some of: {", ".join(_KINDS)}.')
    names = [""] * len(boot_out.originals) if boot_out.labels is None else list(boot_out.labels)
    places = places_among(names, index, "statistic")[:2] or [0]
    is_finite = np.isfinite(boot_out.t[:, places[0]])
    (t, *variances), (t0, *v0) = boot_out.t[is_finite][:, places].T, boot_out.originals[places]
    if not (len(t) > 1 and np.ptp(t) > 1e-13 * np.abs(t).max() and math.isfinite(t0)):
        raise PolyformulaError("The statistic does not vary, or is missing, so it has no interval.")
    possible = {"stud": bool(v0) and v0[0] > 0, "bca": boot_out.sim != "parametric"}
    if lacking := [kind for kind in types if not possible.get(kind, True)]:
        need = "a variance, as the second of `index`" if "stud" in lacking else "resampled rows"
        warn(f'type="{lacking[0]}" needs {need}.')
    kinds = [x for x in _KINDS if {x, "all"} & set(types) and possible.get(x, True)]
    if "stud" in kinds and index is None and not 0.25 < v0[0] / t.var() < 4:
        warn(
            "As in R, the studentized interval takes the second statistic for the variance of the "
            "first, which it does not seem to be. Give index=1."
        )
    original = np.array([t0]) if boot_out.labels is None else boot_out.t0.iloc[places[:1]]
    tails, found = (1 + np.outer((-1, 1), levels)) / 2, {}
    for kind in kinds:
        if kind == "norm":
            columns = 2 * t0 - t.mean() + t.std(ddof=1) * special.ndtri(tails)
        elif kind in ("perc", "bca"):
            chances = tails if kind == "perc" else _adjusted(boot_out, places[0], t, tails)
            columns = np.vstack(_quantiles(t, chances))
        else:
            scale, scales = (v0[0] ** 0.5, variances[0] ** 0.5) if kind == "stud" else (1, 1)
            ranks, ends = _quantiles((t - t0) / scales, tails[::-1])
            columns = np.vstack([ranks, t0 - scale * ends])
        found[kind] = np.vstack([levels, columns]).T
    return BootstrapIntervals(len(t), original, call, found)


def _quantiles(t: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """The ranks, and the values there, interpolated on the normal scale."""
    ordered = np.sort(t[np.isfinite(t)])
    scores = special.ndtri(np.arange(1, len(ordered) + 1) / (len(ordered) + 1))
    ranks = np.round(chances * (len(ordered) + 1), 2)
    return ranks, np.interp(special.ndtri(chances), scores, ordered)


def _adjusted(result: Bootstrap, place: int, t: Floats, tails: Floats) -> Floats:
    """Efron's correction of the tails, for bias and acceleration."""
    bias, influence = special.ndtri(np.mean(t < result.originals[place])), result.influence(place)
    acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    if not math.isfinite(bias + acceleration):
        raise PolyformulaError('The BCa interval is undefined here. Use type="perc".')
    shifted = bias + special.ndtri(tails)
    return special.ndtr(bias + shifted / (1 - acceleration * shifted))


@dataclass(frozen=True, repr=False, eq=False)
class BootstrapIntervals(ListReport):
    R_CLASS = ("bootci",)
    _COMPONENTS = name_list("R t0 call normal? basic? student? percent? bca?")

    R: int
    t0: Any
    call: Source
    kinds: dict[str, Floats]  # a row for each level: the level, any two ranks, and the bounds

    normal = property(lambda self: self.kinds.get("norm"))
    basic = property(lambda self: self.kinds.get("basic"))
    student = property(lambda self: self.kinds.get("stud"))
    percent = property(lambda self: self.kinds.get("perc"))
    bca = property(lambda self: self.kinds.get("bca"))

    def component(self, name: str) -> Any:
        value = super().component(name)
        if np.ndim(value) < 2:
            return value
        is_named = name == "normal" and len(value) == 1 and isinstance(self.t0, pd.Series)
        columns = ["conf", *[""] * (value.shape[1] - 1)]
        return to_python(matrix_of(value, columns, self.t0.index if is_named else None))

    def to_frame(self) -> pd.DataFrame:
        rows = [(kind, row[0], *row[-2:]) for kind, table in self.kinds.items() for row in table]
        return pd.DataFrame(rows, columns=["type", "conf", "lower", "upper"])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = (
            f"BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS\nBased on {self.R} bootstrap replicates\n"
            f"\nCALL : \n{wrapped(self.call.node)}\n\nIntervals : "
        )
        kinds = list(self.kinds)
        first = len(kinds) if len(kinds) < 4 else len(kinds) - 2
        text += "".join(self._block(block) for block in (kinds[:first], kinds[first:]) if block)
        text += "Calculations and Intervals on Original Scale\n"
        for kind in kinds["norm" in kinds :]:
            name, ranks = _KINDS[kind][1].strip(), self.kinds[kind][:, 1:3]
            margin = min(ranks.min(), self.R + 1 - ranks.max())
            text += f"Warning : {name} Intervals used Extreme Quantiles\n" * bool(margin <= 1)
            name = name if kind == "bca" else name.lower()
            text += f"Some {name} intervals may be unstable\n" * bool(margin <= 10)
        return text

    def _block(self, kinds: list[str]) -> str:
        places = min(max(4 - math.ceil(math.log10(abs(self.t0.item()) or 1)), 0), 4)
        levels = 100 * self.kinds[kinds[0]][:, :1]
        table = np.hstack([levels, *(self.kinds[kind][:, -2:] for kind in kinds)])
        cells = fixed_rounded(table.flat, places)
        lines = [
            f"{format_number(level)}%  "
            + "".join(f" ({low}, {high} )  " for low, high in row[1:].reshape(-1, 2))
            for level, row in zip(levels.flat, np.reshape(padded(cells), table.shape))
        ]
        return f"\nLevel{''.join(_KINDS[kind][1] for kind in kinds)}\n" + " \n".join(lines) + "\n"
