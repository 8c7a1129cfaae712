"""`printCoefmat`: any matrix in the layout of a table of coefficients."""

from polyformula.calls.arguments import Numbers, ObjectLike, as_value
from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.matrices.shapes import as_matrix
from polyformula.text.coefficients import coefficient_table, stars_legend
from polyformula.text.console import write
from polyformula.text.numbers import model_digits
from polyformula.text.strings import padded
from polyformula.values.kinds import numbers


@r_function("printCoefmat", package="stats", pairs=False, effects=Effect.PRINTS | Effect.INVISIBLE)
def printCoefmat(
    x: ObjectLike,
    digits: int | None = None,
    signif_stars: bool | None = None,
    signif_legend: bool = True,
    *,
    cs_ind: Numbers | None = None,
    tst_ind: Numbers | None = None,
    zap_ind: Numbers = (),
    P_values: bool | None = None,
    has_Pvalue: bool | None = None,
    na_print: str = "NA",
) -> ObjectLike:
    """Print estimates, standard errors, statistics and p-values as a summary does.

    `cs_ind`, `tst_ind` and `zap_ind` count from 1 the columns of estimates and errors, those of
    statistics, and those in which rounding noise is shown as 0.
    """
    table = body_of(as_matrix)(as_value(x, "x"))
    values, (rows, columns) = numbers(table), table.labels
    if columns is None:
        raise PolyformulaError("printCoefmat() needs a matrix with column names.")
    if has_Pvalue is None:
        has_Pvalue = len(columns) >= 4 and columns[-1].startswith(("Pr(", "p-v"))
    if P_values not in (None, has_Pvalue):
        raise PolyformulaError("`P_values` and `has_Pvalue` must agree.")
    last = len(columns) - has_Pvalue
    statistics = [last] if tst_ind is None else tst_ind
    estimates = range(1, last + 1 - len(statistics)) if cs_ind is None else cs_ind
    shared, tested, zapped = ([int(k) - 1 for k in x] for x in (estimates, statistics, zap_ind))
    names = padded([f"[{k + 1},]" for k in range(len(values))]) if rows is None else rows
    layout = signif_stars, shared, tested, zapped, has_Pvalue, na_print
    text = coefficient_table(names, columns, values, model_digits(digits, 2), *layout)
    write(text if signif_legend else text.removesuffix(stars_legend()))
    return x
