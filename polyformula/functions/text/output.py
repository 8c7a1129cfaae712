"""Writing to the console."""

import inspect
import itertools
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from polyformula.calls.arguments import ObjectLike, Strings, VectorLike, as_value
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.matching import unknown_argument
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, RError, match_choice, warn
from polyformula.functions.text.formats import shown_alone
from polyformula.functions.text.strings import paste
from polyformula.options import checked, current
from polyformula.reports.report import Report
from polyformula.text.console import write
from polyformula.values.coercion import as_vector, bare
from polyformula.values.kinds import List, Logical
from polyformula.values.labels import is_tibble
from polyformula.values.printing import printed
from polyformula.values.tibble_print import tibble_text


@r_function_returning[None](
    "rprint", package="polyformula", effects=Effect.PRINTS | Effect.INVISIBLE
)
def rprint(
    x: object,
    digits: int | None = None,
    signif_stars: bool | None = None,
    *,
    quote: bool = True,
    row_names: bool = True,
    n: float | None = None,
    width: float | None = None,
    **options: object,
) -> None:
    """Print a result, a number, a vector, a matrix, a data frame or a dict as R does.

    A Series prints as a named vector, categorical data as a factor, and a dict as a list.
    None in a list, and NaN, print as NA. Like R, it stops after 99,999 entries. `n` and `width` are
    the rows and characters to show of a tibble, and some reports take `options` of their own.

    >>> rprint([1.5, None, 3])
    [1] 1.5  NA 3.0
    >>> rprint(2 / 3, digits=3)
    [1] 0.667
    """
    digits = None if digits is None else checked("digits", digits)
    library = type(x).__module__.partition(".")[0]
    known = inspect.signature(getattr(x, "render", rprint)).parameters if options else {}
    for name in options.keys() - known:
        raise unknown_argument("rprint", name, known)
    if options:
        write(x.render(digits, signif_stars, **options))  # type: ignore[attr-defined]
    elif library in ("polyformula", "plotnine") and hasattr(type(x), "show"):
        x.show()  # type: ignore[attr-defined]
    elif inspect.isroutine(x):
        raise PolyformulaError("R prints a function's source, which this one does not have.")
    elif n is not None or width is not None:
        if not (isinstance(x, pd.DataFrame) and is_tibble(x)):
            raise PolyformulaError("`n` and `width` are for a tibble. Use head() or options().")
        write(tibble_text(x, n, width))
    elif library != "matplotlib" or "_in_r" in vars(x):
        write(printed(x, digits, signif_stars, quote=quote, row_names=row_names))


def _to_file(parameter: str) -> dict[str, Any]:
    prints = Effect.PRINTS | Effect.INVISIBLE
    return {"effects": prints | Effect.WRITES, "effects_with": {(parameter, ""): prints}}


def write_text(text: str | bytes, file: Any, append: bool = False, encoding: str = "") -> None:
    """To a path, to an open file, or with "" to the console."""
    try:
        if file == "" or hasattr(file, "write"):
            sink: Any = file.write if file else write
            sink(text)
        else:
            # First, so that a failure leaves the file.
            data = text if isinstance(text, bytes) else text.encode(encoding or "utf-8")
            with open(os.path.expanduser(file), "ab" if append else "wb") as stream:
                stream.write(data)
    except (OSError, LookupError, ValueError, TypeError) as error:
        name = f"'{file}'" if isinstance(file, str | os.PathLike) else "the file"
        cause = getattr(error, "strerror", None) or error
        raise PolyformulaError(f"Cannot write {name}: {cause}.") from error


@r_function("cat", pairs=False, **_to_file("file"))
def cat(
    *values: ObjectLike,
    file: str = "",
    sep: Strings = (" ",),
    fill: float = False,
    append: bool = False,
) -> None:
    """Write the values with `sep` between them. The line ends only if `sep` holds a newline.

    With `fill`, it ends too, and is broken at that width or at the console's.
    """
    # R puts a separator after a NULL only if that comes first.
    given = [x for place, x in enumerate(values) if x is not None or not place]
    items = (item for x in given for item in (x if isinstance(x, List) else [x]))
    vectors = (bare(as_vector(as_value(item, "x")), "cat()") for item in items)
    texts = ["NA" if x is None else x for vector in vectors for x in shown_alone(vector) or [""]]
    gaps = itertools.cycle(sep or [""])
    pieces, width = [text + next(gaps) for text in texts], 0
    for place, piece in enumerate(pieces if fill else ()):
        if width and width + len(piece) > (current().width if fill == 1 else fill):
            pieces[place - 1], width = pieces[place - 1] + "\n", 0
        width += len(piece)
    line = "".join(pieces[:-1] + texts[-1:])
    write_text(line + "\n" * (bool(fill) or any("\n" in gap for gap in sep)), file, append)


@r_function("writeLines", **_to_file("con"))
def writeLines(text: Strings, con: str = "", sep: str = "\n") -> None:
    """Write each string on a line of its own, to the console or to the file `con`."""
    write_text("".join(f"{'NA' if line is None else line}{sep}" for line in text), con)


@r_function("noquote")
def noquote(obj: Any) -> "Unquoted":
    """Text that prints without quotes."""
    return Unquoted(obj)


@dataclass(frozen=True, repr=False, eq=False)
class Unquoted(Report):
    value: Any

    def as_value(self) -> Any:
        return self.value

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.value, digits, quote=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.value)


def _joined(values: Sequence[Any]) -> str:
    return "".join(paste(value, collapse="") for value in values)


@r_function("message", pairs=False, effects=Effect.PRINTS | Effect.INVISIBLE)
def message(*values: Any) -> None:
    """Write the values, joined, to the standard error."""
    print(_joined(values), file=sys.stderr)


@r_function("warning", pairs=False, effects=Effect.PRINTS | Effect.INVISIBLE)
def warning(*values: Any, call_: bool = True) -> None:
    """Warn with the values, joined."""
    warn(_joined(values))


@r_function("stop", pairs=False)
def stop(*values: Any, call_: bool = True) -> None:
    """Raise an error with the values, joined."""
    raise RError(_joined(values), in_r=_joined(values))


@r_function("conditionMessage")
def conditionMessage(c: Exception) -> str:
    """An error's message in R's own words, where those are known."""
    if (words := getattr(c, "in_r", None)) is None:
        raise PolyformulaError(f"R's words for this error are not known. Ours are: {c}")
    return words


@r_function("stopifnot", pairs=False, effects=Effect.INVISIBLE)
def stopifnot(*conditions: VectorLike) -> None:
    """Raise an error unless every value is true."""
    for number, condition in enumerate(conditions, 1):
        if not (isinstance(condition, Logical) and (condition.values == 1).all()):
            raise RError(f"Condition {number} is not all TRUE.")


@r_function("print", effects=Effect.PRINTS | Effect.INVISIBLE)
def print_(x: Any, digits: int | None = None, **settings: Any) -> Any:
    """As `rprint`, but it gives `x` back, as R's print does."""
    rprint(x, digits, **settings)
    return x


@r_function("autoprint", package="polyformula", effects=Effect.PRINTS | Effect.INVISIBLE)
def autoprint(x: object) -> None:
    """`rprint`, except of None: for a function that prints on only some paths."""
    if x is not None:
        rprint(x)


@r_function("match.arg", pairs=False)
def match_arg(arg: Strings, choices: Strings) -> str:
    """The choice that `arg` abbreviates, or the first if `arg` is all of them."""
    if arg in (choices, []):
        return choices[0]
    return match_choice(arg[0] if len(arg) == 1 else arg, choices, "arg")
