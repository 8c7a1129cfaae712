"""The stated limits on what a call may make. Each is checked before the memory is taken."""

from polyformula.errors import PolyformulaError

MAX_LENGTH = 100_000_000
MAX_LEVELS = 1_000_000
MAX_COLUMNS = 5000  # of a design, whose factorisation holds several square matrices


def check_size(size: float, what: str, limit: int = MAX_LENGTH, unit: str = "values") -> None:
    if not size <= limit:
        raise PolyformulaError(f"{what} would make {size:,.0f} {unit}. The limit is {limit:,}.")


def check_columns(count: int, cause: str = "") -> None:
    if count > MAX_COLUMNS:
        raise PolyformulaError(
            f"The model would have at least {count:,} columns, and the limit is {MAX_COLUMNS:,}."
            + cause
        )
