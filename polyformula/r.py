"""Every R function by name, base R's included, with `_` for `.`.

>>> from polyformula import r
>>> rprint(r.round(coef(lm("dist ~ speed", data=dataset("cars"))), 2))
(Intercept)       speed
     -17.58        3.93

`r.pyi`, which tells editors the names, is written by `python -m tests.tools.manual`.
"""

from typing import Any as _Any

from polyformula.calls import registry as _registry
from polyformula.errors import suggestion as _suggestion


def __getattr__(name: str) -> _Any:
    function = None if name.startswith("_") else _registry.find_function(name)
    if function is None:
        hint = "" if name.startswith("_") else _suggestion(name, __dir__())
        raise AttributeError(f"polyformula.r has no function '{name}'.{hint}")
    globals()[name] = function.door
    return function.door


def __dir__() -> list[str]:
    names = map(_registry.python_name, _registry.all_functions())
    return [name for name in names if name.isidentifier()]
