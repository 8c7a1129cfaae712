"""The verbs that choose, rename and move columns."""

import re
import unicodedata
from collections import Counter
from typing import Any

import pandas as pd

from polyformula.calls.arguments import Labelled, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.tidyverse.groups import Grouped, check_distinct, column_in, frame_of
from polyformula.functions.tidyverse.mapping import Mapper
from polyformula.functions.tidyverse.selection import NamedSelection, Selection, chosen
from polyformula.values.coercion import strings_of
from polyformula.values.indexing import member
from polyformula.values.kinds import Value, with_names
from polyformula.values.labels import groups_of, is_tibble


def labelled_columns(frame: pd.DataFrame, selections: tuple[Labelled, ...]) -> dict[str, str]:
    """Each chosen column with the name that it was chosen under, or a blank."""
    found: dict[str, str] = {}
    for each in selections:
        names = chosen(each.value, frame)
        for old, new in zip(names, getattr(names, "names", None) or [each.name] * len(names)):
            if new and found.get(old) not in (None, "", new):
                raise PolyformulaError(f"'{old}' is given two new names. Copy it with mutate().")
            found[old] = new or found.get(old, "")
    return found


def _renamed(frame: pd.DataFrame, new: dict[str, str]) -> pd.DataFrame:
    result = frame.set_axis([new.get(name) or name for name in frame.columns], axis=1)
    check_distinct(result.columns)
    if is_tibble(frame):
        result.attrs["tibble"] = tuple(new.get(name) or name for name in groups_of(frame))
    return result


@r_function("select", package="dplyr", labelled=True, pairs=False)
def select(_data: Grouped, /, *columns: NamedSelection) -> pd.DataFrame:
    """These columns, after any that group the frame. A keyword renames one."""
    frame = frame_of(_data)
    new = labelled_columns(frame, columns)
    return _renamed(frame[[*(x for x in groups_of(frame) if x not in new), *new]], new)


@r_function("rename", package="dplyr", labelled=True, pairs=False)
def rename(_data: Grouped, /, *columns: NamedSelection) -> pd.DataFrame:
    """The frame with some columns renamed, each given as `new="old"`."""
    new = labelled_columns(frame := frame_of(_data), columns)
    if not all(new.values()):
        raise PolyformulaError('Give each column as new="old".')
    return _renamed(frame, new)


@r_function("rename_with", package="dplyr", pairs=False)
def rename_with(
    _data: Grouped, _fn: Mapper, _cols: Selection | None = None, *arguments: Any, **named: Any
) -> pd.DataFrame:
    """The frame with a function applied to the names of some columns, or of all."""
    frame = frame_of(_data)
    old = list(frame.columns if _cols is None else chosen(_cols, frame))
    new = strings_of(as_value(_fn(old, *arguments, **named), "the new names"))
    return _renamed(frame, dict(zip(old, new, strict=True)))


@r_function("clean_names", package="janitor")
def clean_names(dat: Grouped) -> pd.DataFrame:
    """The frame with its names in snake case and plain letters. A repeated one gains a number."""
    frame, uses, names = frame_of(dat), Counter[str](), []
    for old in frame.columns:
        text = re.sub("['\"]", "", old).replace("%", "_percent_").replace("#", "_number_")
        text = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
        text = "".join(x for x in text if not unicodedata.combining(x))
        text = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text)
        name = "_".join(re.findall(r"[^\W_]+", text)).lower()
        if not name.isascii():
            raise PolyformulaError(f"clean_names() cannot spell '{old}' in plain letters.")
        uses[name := name if name[:1].isalpha() else f"x{name}"] += 1
        names.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
    return _renamed(frame, dict(zip(frame.columns, names)))


@r_function("relocate", package="dplyr", labelled=True, pairs=False)
def relocate(
    _data: Grouped,
    /,
    *columns: NamedSelection,
    _before: Selection | None = None,
    _after: Selection | None = None,
) -> pd.DataFrame:
    """The frame with these columns first, or before or after some others."""
    frame = frame_of(_data)
    moved, names, place = labelled_columns(frame, columns), list(frame), 0
    if _before is not None:
        place = min(map(names.index, chosen(_before, frame)))
    elif _after is not None:
        place = max(map(names.index, chosen(_after, frame))) + 1
    first = [name for name in names[:place] if name not in moved]
    return _renamed(frame[list(dict.fromkeys([*first, *moved, *names]))], moved)


@r_function("pull", package="dplyr", pairs=False)
def pull(_data: Grouped, var: Selection | int = -1, name: Selection | None = None) -> Value:
    """A column, with another as its names. A negative number counts from the right."""
    frame = frame_of(_data)
    (key,) = chosen(frame.columns[var - (var > 0)] if isinstance(var, int) else var, frame)
    if name is None:
        return member(frame, key)
    return with_names(column_in(frame, key), strings_of(column_in(frame, *chosen(name, frame))))
