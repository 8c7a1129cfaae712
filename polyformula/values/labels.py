"""Names and row labels: as text, as R makes them unique, and whether two sets of them agree."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, pairs_by_position
from polyformula.syntax.grammar import CONSTANTS, KEYWORDS, is_name_character, is_plain_name
from polyformula.text.numbers import number_text
from polyformula.values.coercion import strings_of
from polyformula.values.kinds import names_of
from polyformula.values.storage import listed_labels
from polyformula.values.times import from_moments

LABELLED = (pd.Series, pd.DataFrame)
# A frame's further attributes lie on the object. pandas would pass `attrs` on where R drops them.
FURTHER = "_further_attributes"


def label(value: object) -> str:
    """One value as a name or a level, as R's as.character() writes it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    return number_text(float(value)) if isinstance(value, float | np.floating) else str(value)


def labels_of(index: pd.Index) -> list[str]:
    """The names in an index. The parts of a name with several levels are joined by a dot."""
    if isinstance(index, pd.MultiIndex):
        return [".".join(map(label, parts)) for parts in index]
    names = strings_of(from_moments(index)) if index.dtype.kind == "M" else listed_labels(index)
    if (types := set(map(type, names))) <= {str, int}:
        return list(map(str, names)) if int in types else names
    return ["<NA>" if x is None or x is pd.NA or x != x else label(x) for x in names]


def name_texts(value: object) -> list[str] | None:
    """The names of a vector's elements, if it has any."""
    return None if (names := names_of(value)) is None else labels_of(names)


def column_place(frame: pd.DataFrame, name: str) -> int:
    """In a frame whose names are all different."""
    return cast(int, frame.columns.get_loc(name))


def rows_from_one(count: int) -> pd.RangeIndex:
    """R's automatic row names."""
    return pd.RangeIndex.from_range(range(1, count + 1))


def has_automatic_rows(frame: pd.DataFrame) -> bool:
    """Whether the labels merely count the rows, from 1 as in R or from 0 as in pandas."""
    index = frame.index
    return isinstance(index, pd.RangeIndex) and index.start in (0, 1) and index.step == 1


def is_marked_matrix(frame: pd.DataFrame) -> bool:
    """Whether a DataFrame stands for a matrix or a table. One with a column added may not."""
    return "class" in frame.attrs and (
        frame.to_numpy().dtype != object or frame.dtypes.nunique() < 2
    )


def is_tibble(frame: object) -> bool:
    return isinstance(frame, pd.DataFrame) and "tibble" in frame.attrs


def groups_of(frame: pd.DataFrame) -> tuple[str, ...]:
    """The columns that a tibble is grouped by."""
    return tuple(name for name in frame.attrs.get("tibble", ()) if name in frame.columns)


def as_tibble(frame: pd.DataFrame, groups: Iterable[str] = ()) -> pd.DataFrame:
    """Mark a frame of our own making as a tibble, which has no row names."""
    frame.attrs["tibble"] = tuple(groups)
    frame.index = rows_from_one(len(frame))
    return frame


def like(new: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame:
    """Give a frame of our own making its source's further attributes, and its marks as a tibble."""
    if FURTHER in vars(source):
        vars(new)[FURTHER] = vars(source)[FURTHER]
    if not is_tibble(source):
        return new
    new.attrs.update({k: x for k, x in source.attrs.items() if str(k).startswith("tibble")})
    return as_tibble(new, groups_of(new))


def further_attributes(value: object) -> dict[str, Any]:
    """Those of a frame, an array or a list, besides its names, dimensions and class."""
    if isinstance(value, pd.DataFrame):
        return dict(vars(value).get(FURTHER, {}))
    return dict(getattr(value, "attributes", None) or {})


def as_plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Take a tibble's marks from a frame of our own making."""
    frame.attrs = {k: x for k, x in frame.attrs.items() if not str(k).startswith("tibble")}
    return frame


def unique_names(names: Iterable[str], separator: str = ".") -> list[str]:
    """R's make.unique(): a repeated name gets the next number that is free."""
    result = list(names)
    taken, uses = set(result), dict[str, int]()
    for place, name in enumerate(result):
        if name in uses:
            while result[place] in taken:
                uses[name] += 1
                result[place] = f"{name}{separator}{uses[name]}"
            taken.add(result[place])
        else:
            uses[name] = 0
    return result


def syntactic_name(name: str) -> str:
    """R's make.names() of one name."""
    name = name if name[:1].isalpha() or name[:1] == "." else "X" + name
    name = "".join(character if is_name_character(character) else "." for character in name)
    if name in KEYWORDS or name in CONSTANTS - {"True", "False"}:
        return name + "."
    return name if is_plain_name(name) else "X" + name


def row_labels_from(row_names: Iterable[Any], count: int) -> pd.Index:
    """The user's row names as an index: one for each row, none missing and none repeated."""
    labels = pd.Index([row_names] if isinstance(row_names, str | int | float) else row_names)
    if len(labels) != count:
        raise PolyformulaError(f"row_names has {len(labels)} labels for {count} rows.")
    if labels.hasnans:
        raise PolyformulaError("row_names has a missing label. Every row needs one.")
    if not labels.is_unique:
        repeated = labels[labels.duplicated()][0]
        raise PolyformulaError(f"row_names repeats '{repeated}'. Each row needs its own label.")
    return labels.rename(None)


def checked_labels(vector: object, name: str, labels: pd.Index | None) -> pd.Index | None:
    """The row labels so far, or else the vector's own.

    Vectors pair up by position, as in R, while pandas pairs them by label. Where the two differ,
    either could be meant.
    """
    own = vector.index if isinstance(vector, LABELLED) else vector
    if not isinstance(own, pd.Index) or "by_position" in getattr(vector, "attrs", ()):
        return labels
    if labels is None:
        return own
    is_other = len(own) == len(labels) and not own.equals(labels)
    if is_other and _disagree(own, labels) and not pairs_by_position():
        raise PolyformulaError(
            f"'{name}' has row labels of the other variables, in another order. Put it in "
            "their order with .loc[], or pass its .to_numpy() to pair the rows by position."
        )
    return labels


def check_labels_agree(vectors: Iterable[Any], names: Iterable[str]) -> None:
    """As `checked_labels`, for vectors that are to pair up. An Index among them is only values."""
    labels = None
    for vector, name in zip(vectors, names):
        if isinstance(vector, LABELLED):
            labels = checked_labels(vector, name, labels)


def _disagree(own: pd.Index, labels: pd.Index) -> bool:
    """Labels that are all moved by one distance are a lag, or a count from another start."""
    if own.nlevels != labels.nlevels:  # pandas' groupby puts its keys before a row's own label
        inner = [x.get_level_values(-1) for x in (own, labels)]
        return all(x.is_unique for x in inner) and _disagree(*inner)
    if not labels.is_unique:
        return bool(own.isin(labels).any())
    places = labels.get_indexer(own)
    distances = (places - np.arange(len(own)))[places >= 0]
    return bool((distances != distances[:1]).any())
