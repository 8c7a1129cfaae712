"""Writing to the console."""

from polyformula.calls.function import r_function
from polyformula.options import checked
from polyformula.values.printing import printed


@r_function("print", "rprint")
def rprint(
    x: object,
    digits: int | None = None,
    signif_stars: bool | None = None,
    *,
    quote: bool = True,
    row_names: bool = True,
) -> None:
    """Print a result, a number, a vector, a matrix, a data frame or a dict as R does.

    A Series prints as a named vector, categorical data as a factor, and a dict as a list.
    None in a list, and NaN, print as NA. Like R, it stops after 99,999 entries.

    >>> rprint([1.5, None, 3])
    [1] 1.5  NA 3.0
    >>> rprint(2 / 3, digits=3)
    [1] 0.667
    """
    digits = None if digits is None else checked("digits", digits)
    print(printed(x, digits, signif_stars, quote=quote, row_names=row_names), end="")
