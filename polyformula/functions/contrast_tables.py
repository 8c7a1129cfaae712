"""R's contrasts() and contr.* functions, in Python. lm's `contrasts=` takes any of their results.

Rows and columns that R leaves without names are labelled as R prints them: "[1,]" and "[,1]".
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.functions.contrasts import levels_for, named_contrasts, unnamed_columns
from polyformula.options import current
from polyformula.values.coercion import as_factor
from polyformula.values.convert import from_python, value_of
from polyformula.values.kinds import Factor, Logical, Matrix, kind_of

__all__ = ["contr_SAS", "contr_helmert", "contr_poly", "contr_sum", "contr_treatment", "contrasts"]


def contrasts(x: Any) -> pd.DataFrame:
    """The columns that a model gives each level of a factor, under the options in force.

    >>> rprint(contrasts(dataset("warpbreaks")["tension"]))
      M H
    L 0 0
    M 1 0
    H 0 1
    """
    value = value_of(x, "x")
    if not isinstance(value, Factor | Logical):
        raise PolyformulaError(f"contrasts() needs a factor, not {kind_of(value)}. Use factor().")
    factor = as_factor(value)
    levels = ("FALSE", "TRUE") if isinstance(value, Logical) else factor.levels
    name = current().contrasts[factor.ordered]
    return _table(named_contrasts(name, levels), None if name == "contr.poly" else levels)


def contr_treatment(n: Any, base: int = 1) -> pd.DataFrame:
    """Each level against the level at position `base`. `n` is the levels, or their number.

    >>> rprint(contr_treatment(["a", "b", "c"], base=2))
      a c
    a 1 0
    b 0 0
    c 0 1
    """
    return _named("contr.treatment", n, base)


def contr_SAS(n: Any) -> pd.DataFrame:
    """Each level against the last.

    >>> rprint(contr_SAS(3))
      1 2
    1 1 0
    2 0 1
    3 0 0
    """
    return _named("contr.SAS", n)


def contr_sum(n: Any) -> pd.DataFrame:
    """Each level but the last against the mean of all levels.

    >>> rprint(contr_sum(3))
      [,1] [,2]
    1    1    0
    2    0    1
    3   -1   -1
    """
    return _named("contr.sum", n)


def contr_helmert(n: Any) -> pd.DataFrame:
    """Each level against the mean of those before it.

    >>> rprint(contr_helmert(3))
      [,1] [,2]
    1   -1   -1
    2    1   -1
    3    0    2
    """
    return _named("contr.helmert", n)


def contr_poly(n: Any, scores: Any = None) -> pd.DataFrame:
    """Linear, quadratic and higher trends over up to 95 levels, equally spaced or at `scores`.

    >>> rprint(contr_poly(3))
                 .L         .Q
    [1,] -0.7071068  0.4082483
    [2,]  0.0000000 -0.8164966
    [3,]  0.7071068  0.4082483
    """
    levels = levels_for(value_of(n, "n"))
    return _table(named_contrasts("contr.poly", levels, scores=from_python(scores, "scores")), None)


def _named(name: str, n: Any, base: int | None = None) -> pd.DataFrame:
    levels = levels_for(value_of(n, "n"))
    return _table(named_contrasts(name, levels, base), levels)


def _table(matrix: Matrix, levels: Sequence[str] | None) -> pd.DataFrame:
    rows, columns = matrix.values.shape
    width = len(f"[{rows + 1},]")
    index = levels or [f"[{row + 1},]".rjust(width) for row in range(rows)]
    names = matrix.names or unnamed_columns(columns)
    return pd.DataFrame(matrix.values, index=list(index), columns=list(names), copy=True)
