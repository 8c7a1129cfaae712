"""pandas' objects, made and read through their storage. That takes private names.

The public constructors, copies and indexers would take a third of the time of a small fit, most of
it to find out what they were given. tests/values/test_pandas_contract.py compares the two ways.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas._libs.internals import BlockPlacement  # type: ignore[import-not-found, unused-ignore]
from pandas.core.internals.blocks import NumpyBlock, new_block_2d  # type: ignore[import-not-found, unused-ignore]
from pandas.core.internals.managers import (  # type: ignore[import-not-found, unused-ignore]
    BlockManager,
    SingleBlockManager,
)

_Frame: Any = pd.DataFrame
_Index: Any = pd.Index
_Series: Any = pd.Series
_PLAIN_KINDS = "fib"  # pandas stores arrays of these as they are


def index_around(labels: NDArray[Any], name: Any = None) -> pd.Index:
    """An Index that takes over an array of objects or of int64."""
    return _Index._simple_new(labels, name)


def viewed(index: Any) -> pd.Index:
    """As `index.view()`: the same labels, under a name that can change by itself."""
    if type(index) is not _Index:
        return index.view()
    view = object.__new__(_Index)
    view._data, view._name, view._id = index._data, index._name, index._id
    view._cache, view._references = index._cache, index._references
    index._references.add_index_reference(view)
    return view


def picked_index(index: Any, places: NDArray[np.intp]) -> pd.Index:
    """As `index[places]`."""
    is_plain = type(index) is pd.Index
    return _Index._simple_new(index._data[places], index._name) if is_plain else index[places]


def series_around(values: Any, index: pd.Index) -> pd.Series:
    """A Series that takes over an array and an index."""
    is_plain = type(values) is np.ndarray and values.dtype.kind in _PLAIN_KINDS + "O"
    if not is_plain or values.shape != (len(index),):
        return pd.Series(values, index, values.dtype, copy=False)
    block = NumpyBlock(values, BlockPlacement(slice(0, len(values))), 1)
    series = _Series._from_mgr(SingleBlockManager(block, index), None)
    object.__setattr__(series, "_name", None)
    return series


def frame_around(columns: NDArray[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    """A frame that takes over an array of columns by rows, and both its indexes."""
    width = len(names)
    if columns.dtype.kind not in _PLAIN_KINDS or not width or columns.shape != (width, len(index)):
        return pd.DataFrame(columns.T, index, names, columns.dtype, copy=False)
    block = NumpyBlock(columns, BlockPlacement(slice(0, width)), 2)
    manager = BlockManager((block,), [names, index], False)
    manager._blknos, manager._blklocs = np.zeros(width, np.intp), np.arange(width)
    return _Frame._from_mgr(manager, None)


def joined_arrays(arrays: list[Any]) -> Any:
    """Extension arrays end to end, as `pd.concat` joins their Series."""
    if all(x.dtype == arrays[0].dtype for x in arrays):
        return arrays[0]._concat_same_type(arrays)
    return pd.concat(map(pd.Series, arrays)).array


def frame_of(arrays: Sequence[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    """A frame that takes over an array for each column, and both its indexes."""
    blocks = []
    for place, x in enumerate(arrays):
        is_plain = type(x) is np.ndarray and x.dtype.kind in _PLAIN_KINDS
        if (is_plain or type(x) is pd.Categorical) and x.shape == (len(index),):
            blocks.append(new_block_2d(x[None] if is_plain else x, BlockPlacement(place)))
    if len(blocks) == len(arrays) == len(names):
        return _of_blocks(blocks, [names, index])
    frame = pd.DataFrame(dict(enumerate(arrays)), index, copy=False)
    frame.columns = names
    return frame


def listed_labels(index: Any) -> list[Any]:
    """As `index.tolist()`. Text is slow to read from Arrow, so a few are read from pandas' copy."""
    if type(index) is not _Index or not isinstance(index.dtype, pd.StringDtype):
        return index.tolist()
    return (index._engine.values if len(index) <= 1000 else np.asarray(index)).tolist()


def series_array(series: Any) -> Any:
    """The NumPy or extension array of a Series or an Index. It must not be changed."""
    return series._values


def column_array(frame: Any, place: int) -> Any:
    """As `series_array`, of a column by its place from 0."""
    return frame._mgr.iget_values(place)


def place_of(index: Any, label: Any) -> Any:
    """As `index.get_loc(label)`, or None if there is no such label."""
    is_plain = type(index) is _Index and type(label) is str
    finder = index._engine if is_plain else index
    try:
        return finder.get_loc(label)
    except (KeyError, TypeError):  # as an engine of numbers says of text
        return None


def numpy_blocks(frame: Any) -> list[NDArray[Any]]:
    """The arrays that hold a frame's columns of NumPy's types. One may hold several."""
    return [block.values for block in frame._mgr.blocks if type(block) is NumpyBlock]


def snapshot(frame: Any) -> Callable[[], pd.DataFrame]:
    """A function that gives the frame as it is now, sharing its arrays. It is seldom called."""
    blocks = [block.copy(deep=False) for block in frame._mgr.blocks]
    make = partial(_of_blocks, blocks, list(map(viewed, frame._mgr.axes)))
    return make if is_bare(frame) else partial(_dressed(make(), frame).copy, deep=False)


def taken_rows(frame: Any, places: NDArray[np.intp], index: pd.Index) -> pd.DataFrame:
    """As `frame.take(places)`, for rows that all exist, with other labels."""
    manager, blocks = frame._mgr, []
    for block in manager.blocks:
        held = block.values
        cells = held.take(places, axis=1) if held.ndim == 2 else held.take(places)
        blocks.append(type(block)(cells, block.mgr_locs, 2))
    part = _of_blocks(blocks, [viewed(frame.columns), index])
    part._mgr._blknos, part._mgr._blklocs = manager.blknos.copy(), manager.blklocs.copy()
    return part if is_bare(frame) else _dressed(part, frame)


def _of_blocks(blocks: list[Any], axes: list[pd.Index]) -> Any:
    return _Frame._from_mgr(BlockManager(tuple(blocks), axes, False), axes)


def is_bare(frame: Any) -> bool:
    """Whether it is of no subclass, and has no `attrs`."""
    return type(frame) is pd.DataFrame and not frame._attrs


def _dressed(bare: Any, source: Any) -> Any:
    """With the source's class and `attrs`."""
    return source._constructor_from_mgr(bare._mgr, bare.axes).__finalize__(source)
