"""Tests that several estimates are all zero."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from polyformula.inference.means.table import MeansTable
from polyformula.models.grid import Grid, Points
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.uncertainty import quadratic_form
from polyformula.models.tails import f_p
from polyformula.solver.rank import select_columns
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Floats

_NOTES = {"d": "linear dependence", "e": "non-estimability"}


class JointTest(NamedTuple):
    functions: Floats  # independent and estimable
    values: Floats
    chisq: float
    df: float
    note: str


def joint_test(fit: Parametric, functions: Floats, values: Floats) -> JointTest:
    """Of as much of the functions as the fit determines."""
    sizes = np.hypot.reduce(fit.stable_root, 1)
    sizes[sizes == 0] = 1.0

    def independent(rows: Floats) -> Floats:
        scaled = (rows * sizes).T
        floors = 1e-7 * np.linalg.norm(scaled, axis=0)
        return np.eye(len(rows))[
            select_columns(scaled, np.zeros(len(sizes)), floors, None, False).kept
        ]

    mixing = independent(functions)
    note = "d" * (len(mixing) < len(functions))
    if (is_open := fit.undetermined(mixing @ functions)).any():
        beyond = np.where(is_open[:, None], mixing @ functions @ fit.null_space, 0.0)
        mixing = linalg.null_space(beyond.T, 1e-7).T @ mixing if beyond.size else mixing[~is_open]
        note = f"{note:1} e"
    rounding = 1e-10 * np.abs(functions).max(axis=0)
    functions, values = mixing @ functions, mixing @ values
    functions[np.abs(functions) < rounding] = 0
    if not len(values):
        return JointTest(functions, values, math.nan, math.nan, note)
    own = fit.uncertainty
    chisq = quadratic_form(own.loadings(functions), own.negative, values)
    # emmeans takes the least df in an orthonormal basis of the functions as they are written.
    written = functions @ fit.stable_of(np.eye(len(sizes)))
    df = np.min(fit.df_of(lambda: fit.to_stable(np.linalg.qr(written.T)[0].T)))
    return JointTest(functions, values, chisq, float(df), note)


def joint_table(grid: Grid, by: list[str], tests: Sequence[JointTest]) -> MeansTable:
    count, chisq, df = np.array([(len(x.values), x.chisq, x.df) for x in tests]).reshape(-1, 3).T
    columns = {"df1": count, "df2": df.round(2), "F.ratio": (chisq / count).round(3)}
    if np.isinf(df).all():  # joint_tests multiplies the rounded ratio
        is_by_term = "model term" in grid.points
        columns["Chisq"] = columns["F.ratio"] * count if is_by_term else chisq.round(3)
    columns["p.value"] = f_p(chisq / count, count, df)
    marks = [test.note for test in tests]
    notes = [f"{x}: df1 reduced due to {y}" for x, y in _NOTES.items() if x in "".join(marks)]
    marked: Points = {"note": text_of([f" {x:3}" if x else "" for x in marks])} if notes else {}
    return MeansTable(grid, by, columns, notes, texts=marked)
