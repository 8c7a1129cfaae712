"""Going back to a fit's data, which the user may have changed since.

What the new call names is read as it is now. If anything else that the fit stands on has changed,
the call has two readings, and the user must choose.
"""

from collections.abc import Callable, Set
from typing import Any

import numpy as np

from polyformula.design.evaluation.scope import NOT_FOUND, Scope
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import same_values, sort_keys
from polyformula.values.columns import Columns, as_columns
from polyformula.values.from_python import from_python
from polyformula.values.kinds import VALUE_TYPES, Factor, Value
from polyformula.values.labels import checked_labels


def reread_data(scope: Scope, variable: str | None, used: Set[str], named: Set[str]) -> None:
    """Give the scope the data as it is now. `variable` is the name that the fit was given it by."""
    kept = scope.data
    if kept is None:
        return
    now = as_columns(scope.present_value(variable)) if variable else None
    now = now or as_columns(kept.original())
    if now is None or kept.is_still(now):
        return
    hidden = [name for name in used - named if name in scope.captured and name in now.names]
    change = _change_in(kept, now, used - named) or (hidden and f"its column '{hidden[0]}' is new")
    if change:
        name = variable or "the frame"
        raise PolyformulaError(
            f"The data has changed since the fit: {change}. For the data as it is now, give "
            f"data={name}. For the fit's own, give data=fit.data."
        )
    scope.data = now


def reread_variables(
    scope: Scope, used: Set[str], named: Set[str], by_row: Callable[[str], bool]
) -> None:
    """Forget the variables that the call names, so that they are read again, and check the rest.

    One that does not go `by_row` is a setting, such as a degree, and stays as the fit had it.
    """
    for name in [name for name in scope.captured if name in used or name in named]:
        kept, now = scope.captured[name], scope.present_value(name)
        change: object
        if isinstance(kept, Columns):
            columns = as_columns(now)
            change = columns and _change_in(kept, columns, used - named)
        else:
            change = (
                name not in named and now is not NOT_FOUND and by_row(name) and _differs(kept, now)
            )
        if change and not (scope.data and name in scope.data.names):
            raise PolyformulaError(
                f"'{name}' has changed since the fit. For its present value, give "
                f'env={{"{name}": {name}}}. For the fit\'s own, give env={{}}.'
            )
        if name in named and scope.can_read(name):
            del scope.captured[name]


def check_same_rows(kept: Columns | None, given: Columns, names: Set[str]) -> None:
    """`given` stands for the fit's rows. A column may have been recomputed, but not reordered."""
    if kept is None:
        return
    checked_labels(given.labels, "data", kept.labels)
    pairs: Any = [(kept.column(x), given.column(x)) for x in names & {*kept.names} & {*given.names}]
    changed = [pair for pair in pairs if not same_values(*pair)]
    if 1 < len(pairs) == len(changed) or any(_is_shuffled(*pair) for pair in changed):
        raise PolyformulaError(
            "`data` has other rows than the fit had, or has them in another order. Give the frame "
            "that was fitted, or data=fit.data."
        )


def _is_shuffled(kept: Value, now: Value) -> bool:
    before, after = (np.sort(sort_keys(x), axis=0) for x in (kept, now))
    return (
        type(kept) is type(now)
        and np.array_equal(before, after, equal_nan=True)
        and not isinstance(now, Factor)
    )


def _change_in(kept: Columns, now: Columns, names: Set[str]) -> str | None:
    if kept.rows != now.rows and None not in (kept.rows, now.rows):
        return f"it had {kept.rows} rows, and now has {now.rows}"
    if not (kept.labels is None or now.labels is None or kept.labels.equals(now.labels)):
        return "its rows are others, or in another order"
    now.expect(names)
    for name in sorted(names & set(kept.names)):
        before, after = kept.column(name), now.column(name)
        if after is None or not same_values(before, after):  # type: ignore[arg-type]
            return f"its column '{name}' is not what it was"
    return None


def _differs(kept: Any, now: Any) -> bool:
    if not isinstance(kept, VALUE_TYPES):
        return kept is not now
    value = from_python(now)
    if not isinstance(value, VALUE_TYPES):  # the name has since been given to something else
        return False
    return not same_values(kept, value)
