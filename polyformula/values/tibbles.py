"""A frame as a tibble, and the column that a port could not compute."""

from dataclasses import dataclass
from typing import NoReturn

import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.values.labels import as_tibble


@dataclass(frozen=True, eq=False, repr=False)
class NotPorted:
    """Each cell of a column that a gap would have made. Rows can move, but nothing can read it."""

    line: int

    def refuse(self, *others: object) -> NoReturn:
        raise PolyformulaError(f"It needs a value from line {self.line}, which is not ported.")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = refuse
    __bool__ = __float__ = __repr__ = refuse


def tibble_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame as a tibble, whose rows have no names."""
    return as_tibble(frame.copy(deep=False))
