"""`boot`: a statistic on resampled data (Davison and Hinkley 1997)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value, count
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.numerics.callbacks import with_arguments
from polyformula.functions.random.sampling import sample
from polyformula.functions.statistics.written import written_call
from polyformula.models.arguments import Data, Values
from polyformula.reports.report import ListReport, name_list
from polyformula.reports.source import Source, wrapped
from polyformula.text.layout import grid
from polyformula.text.numbers import format_numbers
from polyformula.text.progress import progress
from polyformula.values.coercion import as_factor, as_floats, as_vector
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Integers, names_of
from polyformula.values.limits import MAX_LENGTH, check_size


@r_function("boot", pairs=False, package="boot", effects=Effect.DRAWS)
def boot(
    data: Data | Values,
    statistic: Callable[..., Any],
    R: int,
    sim: Literal["ordinary", "parametric"] = "ordinary",
    stype: Literal["i", "f", "w"] = "i",
    strata: Values | None = None,
    *,
    ran_gen: Callable[[Any, Any], Any] | None = None,
    mle: object = None,
    **for_statistic: Any,
) -> "Bootstrap":
    """Compute a statistic on `R` resamples: the ones R draws after the same seed.

    The result has its value on the data, `.t0`, and a row for each resample, `.t`. See `boot_ci`.
    There are no importance weights.

    Parameters
    ----------
    statistic
        A function of the data and of row numbers, which count from 1 as in R. Subtract 1, as
        below, or name them in quotes: `subset="rows"`.
    sim, ran_gen, mle
        With "parametric", the statistic takes just the data, which `ran_gen(data, mle)` draws.
    stype
        "f" and "w" give the statistic each row's frequency or weight, in place of row numbers.
    strata
        Groups within which to resample.

    Examples
    --------
    >>> def line(data, rows):
    ...     return coef(lm("dist ~ speed", data=data.iloc[rows - 1]))
    >>> set_seed(2)
    >>> boot(dataset("cars"), line, R=200).t[0].round(2).tolist()
    [-16.5, 4.09]
    """
    given: dict[str, object] = {"data": data, "statistic": statistic, "R": R}
    given |= {"sim": sim} if sim != "ordinary" else {}
    given |= {"stype": stype} if stype != "i" else {}
    given |= {"strata": strata, "ran_gen": ran_gen, "mle": mle} | for_statistic
    call, R = written_call("boot", Caller(), given, 3), count(R, "R", 2)
    check_size(R, "boot()", unit="resamples")
    if not (
        callable(statistic) and (callable(ran_gen) if sim == "parametric" else ran_gen is None)
    ):
        raise PolyformulaError('`statistic` must be a function, and `ran_gen` for "parametric".')
    if not (hasattr(data, "__len__") and (size := len(data))):  # type: ignore[arg-type]
        raise PolyformulaError("`data` must be a frame or a vector, with some rows.")
    groups = as_factor(np.ones(size) if strata is None else value_of(strata, "strata"))
    if len(groups) != size or groups.codes.min() < 0:
        raise PolyformulaError(f"`strata` needs a group for each of the {size} rows.")
    applied = with_arguments(statistic, (), for_statistic)
    result = Bootstrap(data, statistic, applied, sim, stype, groups, call)
    if ran_gen is not None:
        first = applied(data)
        draws = (applied(ran_gen(data, mle)) for _ in progress(range(R), "boot"))
    else:
        check_size(R * size, "boot()", 10 * MAX_LENGTH, "row numbers")
        rows = np.empty((size, R), np.int32)
        for members in (np.flatnonzero(groups.codes == k) for k in range(len(groups.levels))):
            for part in np.array_split(members, 1 + len(members) * R // 100_000):
                drawn = sample(members + 1, len(part) * R, True) if members[1:].size else part + 1
                rows[part] = np.reshape(drawn, (len(part), R if members[1:].size else 1))
        result.rows = rows.T if size <= R else None
        try:
            first = result.on(np.arange(1, size + 1))
        except IndexError as error:
            raise PolyformulaError(
                "`statistic` failed on the data itself. Its row numbers count from 1, as in R: "
                "for Python's positions, subtract 1."
            ) from error
        draws = (result.on(each.astype(np.int64)) for each in progress(rows.T, "boot"))
    value = as_value(first, "statistic")
    result.originals, result.labels = _numbers(value), names_of(value)
    values = list(map(_numbers, draws))
    if any(len(each) != len(result.originals) for each in values):
        raise PolyformulaError(
            "`statistic` gave different numbers of values, as when a resample lacks some level."
        )
    result.t = np.array(values)
    return result


def _numbers(found: object) -> Floats:
    value = as_vector(as_value(found, "statistic"))
    if isinstance(value, Factor) or not len(value):
        raise PolyformulaError("`statistic` must return numbers.")
    return as_floats(value).copy()


@dataclass(repr=False, eq=False)
class Bootstrap(ListReport):
    R_CLASS = ("boot",)
    _COMPONENTS = name_list("t0 t R data statistic sim call stype")

    data: Any
    statistic: Callable[..., Any]
    applied: Callable[..., Any]
    sim: str
    stype: str
    groups: Factor
    call: Source
    t: Floats = None  # type: ignore[assignment]
    originals: Floats = None  # type: ignore[assignment]
    labels: pd.Index | None = None
    rows: Integers | None = None  # of each resample, if there are enough to regress on

    R = property(lambda self: len(self.t))

    @property
    def t0(self) -> Any:
        values = self.originals.copy()
        return values if self.labels is None else pd.Series(values, self.labels.view())

    def on(self, rows: Integers) -> Any:
        """The statistic of these rows."""
        second: Any = rows
        if self.stype != "i":
            codes, second = self.groups.codes, np.bincount(rows - 1, minlength=len(self.data))
            second = second / np.bincount(codes, second)[codes] if self.stype == "w" else second
        return self.applied(self.data, second)

    def influence(self, place: int) -> Floats:
        """Of each row: by its weight, by regression on its draws, or else by the jackknife."""
        codes, size, t = self.groups.codes, len(self.data), self.t[:, place]
        sizes = np.bincount(codes)[codes]
        if self.stype == "w":
            step = 0.001 / size
            moved = (
                (1 - step * (codes == codes[k])) / sizes + step * (np.arange(size) == k)
                for k in range(size)
            )
            found = np.array([_numbers(self.applied(self.data, w))[place] for w in moved])
            return (found - self.originals[place]) / step
        if self.rows is not None:
            shares = [np.bincount(x - 1, minlength=size) / sizes for x in self.rows[np.isfinite(t)]]
            design = np.array(shares) - np.mean(shares, axis=0)
            found = np.linalg.lstsq(design, t[np.isfinite(t)], rcond=1e-9)[0]
        else:
            others = (np.delete(np.arange(1, size + 1), k) for k in progress(range(size), "boot"))
            found = (1 - sizes) * np.array([_numbers(self.on(rows))[place] for rows in others])
        return found - np.bincount(codes, found)[codes] / sizes

    def to_frame(self) -> pd.DataFrame:
        t = pd.DataFrame(self.t)
        columns = {"original": self.originals, "bias": t.mean() - self.originals}
        names = [f"t{k + 1}*" for k in range(t.shape[1])]
        return pd.DataFrame(columns | {"std. error": t.std()}).set_axis(names)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        kind = "STRATIFIED" if len(self.groups.levels) > 1 else "ORDINARY NONPARAMETRIC"
        table = self.to_frame()
        cells = [format_numbers(column, digits) for _, column in table.items()]
        return (
            f"\n{'PARAMETRIC' if self.sim == 'parametric' else kind} BOOTSTRAP\n\n\nCall:\n"
            f"{wrapped(self.call.node)}\n\n\nBootstrap Statistics :\n"
            + grid(table.index, ["original", " bias  ", " std. error"], cells)
        )
