"""The limit on the width of a design, whose factorisation holds several square matrices."""

from polyformula.errors import PolyformulaError

MAX_COLUMNS = 5000


def check_columns(count: int, cause: str = "") -> None:
    if count > MAX_COLUMNS:
        raise PolyformulaError(
            f"The model would have at least {count:,} columns, and the limit is {MAX_COLUMNS:,}."
            + cause
        )
