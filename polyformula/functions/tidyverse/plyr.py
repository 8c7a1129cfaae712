"""plyr's verbs, which know nothing of dplyr's groups."""

from typing import Any

import pandas as pd

from polyformula.calls.arguments import Strings, as_object
from polyformula.calls.function import body_of, r_function
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.tidyverse.computing import mutate, reframe
from polyformula.functions.tidyverse.groups import (
    Grouped,
    Groups,
    NamedComputation,
    column_in,
    frame_of,
    renumbered,
)
from polyformula.functions.tidyverse.making import tibble_from
from polyformula.functions.tidyverse.mapping import Mapper
from polyformula.functions.tidyverse.nesting import below_one_another, frames_of
from polyformula.functions.tidyverse.vectors import vector_of
from polyformula.values.indexing import as_list
from polyformula.values.kinds import take


@r_function("plyr::mutate", package="plyr", labelled=True, pairs=False)
def plyr_mutate(_data: Grouped, /, *columns: NamedComputation) -> pd.DataFrame:
    """dplyr's `mutate` of the whole frame."""
    return body_of(mutate)(_data, *columns, _by=[])


@r_function("plyr::summarise", "plyr::summarize", package="plyr", labelled=True, pairs=False)
def plyr_summarise(_data: Grouped, /, *columns: NamedComputation) -> pd.DataFrame:
    """dplyr's `reframe` of the whole frame, as a plain data frame."""
    return body_of(reframe)(as_data_frame(frame_of(_data)), *columns)


@r_function("ddply", package="plyr", pairs=False)
def ddply(_data: Grouped, _variables: Strings, _fun: Mapper, **named: Any) -> pd.DataFrame:
    """A function of the rows with each combination of some columns, stacked beside them."""
    frame = as_data_frame(frame_of(_data))
    codes = row_codes([column_in(frame, name) for name in _variables], len(frame), sort=True)
    groups = Groups(renumbered(frame.take(codes.argsort(kind="stable"))), _variables)
    parts = map(as_data_frame, frames_of(groups, list(frame.columns)))
    return below_one_another(groups, [_as_row(_fun(rows, **named)) for rows in parts])


def _as_row(result: object) -> pd.DataFrame:
    if isinstance(value := as_object(result, "a result"), pd.DataFrame):
        return value
    items = as_list(value)
    names = items.names or [f"V{k + 1}" for k in range(len(items))]
    return tibble_from({name: take(vector_of(value, name), [k]) for k, name in enumerate(names)})
