"""The names of rows that were picked from a small frame, as a loop of fits picks them.

pandas picks from an Index in a third of the time that it takes to make one. So the names that rows
of a frame can get are made once.
"""

import weakref
from functools import cached_property

import numpy as np
import pandas as pd

from polyformula.values.kinds import Integers, object_index
from polyformula.values.labels import labels_of, unique_names
from polyformula.values.storage import picked_index

_COPIES = 10  # a bootstrap sample seldom holds a row more often


class _RowNames:
    def __init__(self, index: pd.Index):
        # A part of a range may be a range again, and so seem automatic.
        self.own = pd.Index(index.values) if isinstance(index, pd.RangeIndex) else index.view()
        self.visits = 0

    @cached_property
    def with_copies(self) -> pd.Index | None:
        """Every name, then each with ".1", and so on. None if any of those clash."""
        names, ends = labels_of(self.own), ["", *(f".{k}" for k in range(1, _COPIES))]
        index = object_index(name + end for end in ends for name in names)
        return index if index.is_unique else None

    def repeating(self, places: list[int]) -> pd.Index:
        self.visits += 1
        if self.visits > _COPIES and self.with_copies is not None:
            count = len(self.own)
            latest, cells = list(range(-count, 0)), []
            for place in places:
                latest[place] += count
                cells.append(latest[place])
            if max(cells) < _COPIES * count:
                return picked_index(self.with_copies, np.array(cells))
        return object_index(unique_names(map(labels_of(self.own).__getitem__, places)))


_known: dict[int, _RowNames] = {}  # by the identity of the index, for as long as that lives


def are_row_names(index: pd.Index) -> bool:
    """Whether these are labels such as R has: plain, and all different."""
    return type(index) in (pd.RangeIndex, pd.Index) and index.is_unique


def picked_row_names(index: pd.Index, places: Integers) -> pd.Index:
    """Of labels that `are_row_names`, those at these places, made unique as R makes them."""
    names = _known.get(key := id(index))
    if names is None:
        names = _known[key] = _RowNames(index)
        weakref.finalize(index, _known.pop, key)
    if len(set(chosen := places.tolist())) < len(chosen):
        return names.repeating(chosen)
    labels = picked_index(names.own, places)
    return labels if labels.name == index.name else labels.rename(index.name)
