"""Going back to a fit's data, which the user may have changed since.

What the new call names is read as it is now. If anything else that the fit stands on has changed,
the call has two readings, and the user must choose.
"""

import re
from collections.abc import Callable, Set
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.design.evaluation.scope import NOT_FOUND, Scope
from polyformula.errors import DEPARTURES, PolyformulaError, departs_from_r
from polyformula.values.coercion import same_values
from polyformula.values.columns import Columns, as_columns
from polyformula.values.from_python import from_python
from polyformula.values.kinds import VALUE_TYPES, Value
from polyformula.values.labels import checked_labels

# Rows of a frame, as in `d[train, ]`, `d.iloc[rows]`, `d.query("x > 0")` and `subset(d, x > 0)`.
_PICKING = "dropna|query|head|tail|sample|sort_values|sort_index|drop_duplicates|nlargest|nsmallest"
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_ROWS_OF = re.compile(
    rf"(?!.*ignore_index)(?:(\w+)(?:(?:\.i?loc)?\[.*\]|\.(?:{_PICKING}){_ARGUMENTS}){{1,3}}"
    r"|(?:subset|na.omit|head|tail)\((\w+)\b.*\))"
)


def frame_behind(written: str) -> str:
    """The variable of which an expression in parentheses takes some rows; or blank."""
    found = _ROWS_OF.fullmatch(written[1:-1])
    return found[found.lastindex or 0] if found else ""


def reread_data(
    scope: Scope, written: str, used: Set[str], named: Set[str], keeps_rows: bool
) -> None:
    """Give the scope the data as it is now. `written` is how the fit was given it."""
    kept = scope.data
    if kept is None:
        return
    now = as_columns(scope.present_value(written)) or as_columns(kept.original())
    now = now or _same_rows_now(kept, scope.present_value(frame_behind(written)), named)
    if now is None or kept.is_still(now):
        return
    # A new column may hide a variable, or join a dot.
    new = set(now.names) - set(kept.names) - named
    new = new if "." in used else new & used
    if change := _change_in(kept, now, used - named) or (new and f"its column '{min(new)}' is new"):
        is_usable = not (keeps_rows and has_other_rows(kept, now, used))
        present = f"give data={written or 'the frame'}" if is_usable else "fit again"
        raise PolyformulaError(
            f"The data has changed since the fit: {change}. For the data as it is now, {present}. "
            "For the fit's own, give its .data, as in data=fit.data."
        )
    scope.data = now


def _same_rows_now(kept: Columns, whole: object, named: Set[str]) -> Columns | None:
    if not (isinstance(whole, pd.DataFrame) and whole.index.is_unique) or kept.labels is None:
        return None
    rows = whole.index.get_indexer(kept.labels)
    columns = whole.columns.astype(str).isin([*kept.names, *named])
    return as_columns(whole.iloc[rows, columns]) if rows.min(initial=0) >= 0 else None


def reread_variables(
    scope: Scope, used: Set[str], named: Set[str], by_row: Callable[[str], bool]
) -> None:
    """Forget the variables that the call names, so that they are read again, and check the rest.

    One that does not go `by_row` is a setting, such as a degree, and stays as the fit had it.
    """
    columns, changed = scope.data.names if scope.data else (), []
    for name in sorted((used | named) & scope.captured.keys() - set(columns)):
        kept, now = scope.captured[name], scope.present_value(name)
        if isinstance(kept, Columns):
            table = as_columns(now)
            changed += [name] * bool(table and _change_in(kept, table, used - named))
        else:
            changed += [name] * (name not in named and by_row(name) and differs(kept, now))
    renewed = sorted(x for x in named if x not in (*columns, *changed) and scope.can_read(x))
    if changed:
        present, own = (", ".join(f'"{x}": {x}' for x in xs) for xs in (changed + renewed, renewed))
        raise PolyformulaError(
            f"'{changed[0]}' has changed since the fit. For its present value, give "
            f"env={{{present}}}. For the fit's own, give env={{{own}}}."
        )
    if DEPARTURES.get() is not None:
        note_stale(scope, used - named)
    for name in renewed:
        scope.captured.pop(name, None)


def note_stale(kept: Scope, variables: Set[str], written: str = "") -> None:
    """For a port, where R reads these variables again, or the data that was `written`."""
    now = Scope(kept.data, Caller(), kept)
    vectors = {x: y for x, y in kept.captured.items() if isinstance(y, VALUE_TYPES)}
    stale = [x for x in vectors if x in variables and differs(vectors[x], now.present_value(x))]
    table = as_columns(now.present_value(written))
    if kept.data and table and _change_in(kept.data, table, variables):
        stale.append(written)
    for name in stale:
        departs_from_r(f"`{name}` has changed since the fit. This takes the old, and R the new.")


def has_other_rows(kept: Columns, given: Columns, names: Set[str]) -> bool:
    """A column that was recomputed is no sign of that, but one that was reordered is."""
    try:
        checked_labels(given.labels, "data", kept.labels)
    except PolyformulaError:
        return True
    pairs: Any = [(kept.column(x), given.column(x)) for x in names & {*kept.names} & {*given.names}]
    changed = [pair for pair in pairs if not same_values(*pair)]
    return 1 < len(pairs) == len(changed) or any(_is_shuffled(*pair) for pair in changed)


def _is_shuffled(kept: Value, now: Value) -> bool:
    """Or of another length. A factor's codes say nothing, since its levels may have moved."""
    if not (isinstance(kept, np.ndarray) and isinstance(now, np.ndarray)):
        return len(kept) != len(now)
    return len(kept) != len(now) or np.array_equal(np.sort(kept), np.sort(now), equal_nan=True)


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


def differs(kept: object, now: object) -> bool:
    """False if the name can no longer be read, or has been given to another kind of thing."""
    if not isinstance(kept, VALUE_TYPES):
        return now is not NOT_FOUND and kept is not now
    value = from_python(now)
    return isinstance(value, VALUE_TYPES) and not same_values(kept, value)
