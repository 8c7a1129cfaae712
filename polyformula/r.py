"""Every R function by name, base R's included, with `_` for `.`.

>>> from polyformula import r
>>> rprint(r.round(coef(lm("dist ~ speed", data=dataset("cars"))), 2))
(Intercept)       speed
     -17.58        3.93

`r.pyi`, which tells editors the names, is written by `python -m tests.tools.manual`.
"""

import math as _math
import string as _string
from typing import Any as _Any

import numpy as _np
import pandas as _pd

from polyformula.calls import registry as _registry
from polyformula.errors import suggestion as _suggestion
from polyformula.text.undefined import NOT_A_NUMBER as _NOT_A_NUMBER

NA: _Any = _pd.NA
NaN: float = _NOT_A_NUMBER
Inf: float = _math.inf
pi: float = _math.pi
p_adjust_methods: _Any = _np.array(
    ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"], object
)
letters: _Any = _np.array(list(_string.ascii_lowercase), object)
LETTERS: _Any = _np.array(list(_string.ascii_uppercase), object)
month_name: _Any = _pd.date_range("2000", periods=12, freq="MS").month_name().to_numpy(object)
month_abb: _Any = _np.array([name[:3] for name in month_name], object)


def __getattr__(name: str) -> _Any:
    function = None if name.startswith("_") else _registry.find_function(name)
    if function is None:
        hint = "" if name.startswith("_") else _suggestion(name, __dir__())
        raise AttributeError(f"polyformula.r has no function '{name}'.{hint}")
    globals()[name] = function.call_from_python
    return function.call_from_python


def __dir__() -> list[str]:
    names = {*map(_registry.python_name, _registry.all_functions()), *globals()}
    return [name for name in names if name.isidentifier() and not name.startswith("_")]
