"""The command: `polyformula DATA FORMULA [FORMULA...]`."""

import argparse
import ast
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from polyformula.data.datasets.catalog import dataset, dataset_names
from polyformula.data.files.r_data import load, readRDS
from polyformula.data.files.reading import read_csv
from polyformula.design.evaluation.scope import Scope
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.interop.tidy import glance
from polyformula.models.linear.fit import LinearModel
from polyformula.models.specification import Specification, parse_formula
from polyformula.plots.diagnostics.panels import plot_diagnostics
from polyformula.plots.fitted.curves import plot_fit
from polyformula.reports import export
from polyformula.syntax.tree import Name
from polyformula.text.console import for_console
from polyformula.values.columns import required_columns
from polyformula.values.labels import is_marked_matrix, syntactic_name

_EXPORTS = {"markdown": export.markdown, "latex": export.latex, "html": export.html}
_PICTURES = (".png", ".pdf", ".svg", ".jpg")
_STATISTICS = ["nobs", "sigma", "r.squared", "adj.r.squared", "statistic", "df", "p.value"]


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def _name_or_number(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _column_class(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"write NAME=CLASS, as in day=Date, not {text!r}")
    return name, kind


_OFF = {"action": "store_false"}
_MANY = {"action": "append"}
# Each of read_csv's arguments: its flag, the flag's value, its help, and how argparse takes it.
_READING: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "sep": ("--sep", "MARK", "between cells: a character, tab, or ''", {"type": _separator}),
    "dec": ("--dec", "MARK", "the decimal mark", {}),
    "thousands": ("--thousands", "MARK", "the mark that groups digits", {}),
    "quote": ("--quote", "MARK", "the quotation mark, or ''", {}),
    "comment_char": ("--comment-char", "MARK", "starts a comment", {}),
    "na_strings": ("--na-strings", "TEXT", "a missing cell, besides NA (repeatable)", _MANY),
    "header": ("--no-header", "", "the first line is data; the columns are V1, V2, ...", _OFF),
    "col_names": ("--col-names", "NAME", "the next column's name (repeatable)", _MANY),
    "check_names": ("--no-check-names", "", "keep column names as written", _OFF),
    "row_names": ("--row-names", "COLUMN", "the row labels' column", {"type": _name_or_number}),
    "colClasses": (
        "--col-classes",
        "NAME=CLASS",
        "character, factor, numeric, integer, logical or Date (repeatable)",
        {**_MANY, "type": _column_class},
    ),
    "date_format": ("--date-format", "FORMAT", "the spelling of dates, as in %%d/%%m/%%y", {}),
    "skip": ("--skip", "N", "lines before the header", {"type": int}),
    "skip_lines": ("--skip-lines", "N", "a line to leave out (repeatable)", {**_MANY, "type": int}),
    "nrows": ("--nrows", "N", "how many rows to read", {"type": int}),
    "fileEncoding": (
        "--encoding",
        "NAME",
        "the file's encoding, unless UTF-8, UTF-16 or cp1252",
        {},
    ),
    "sheet": (
        "--sheet",
        "SHEET",
        "a workbook's sheet, by name or from 1",
        {"type": _name_or_number},
    ),
}
_QUOTED = r""""[^"]*"|'(?:[^'\\]|\\.)*'"""
_ARGUMENT = re.compile(
    rf"(?P<call>read_csv\(\.\.\., )?\b(?P<name>{'|'.join(_READING)})="
    rf"(?P<value>{_QUOTED}|\d+|False|[\[{{](?:{_QUOTED}|[\d:, ])*[\]}}])?(?(call)\))"
)
_PYTHON_ADVICE = {
    ' or pd.to_numeric(..., errors="coerce")': "",
    " and convert it with pd.to_numeric()": " from the file",
    "convert it with pd.to_numeric()": "write as.numeric() around it in the formula",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"polyformula: {message}. See polyformula --help.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments[:1] == ["port"]:
        from polyformula.porter.command import main as port_main

        return port_main(arguments[1:])
    if arguments[:1] == ["data"] and not (os.path.isfile("data") and "~" in "".join(arguments)):
        from polyformula.data.datasets.command import main as data_main

        return data_main(arguments[1:])
    parser = _parser()
    given = parser.parse_intermixed_args(arguments)
    for formula in given.formulas:
        if "~" not in formula:
            parser.error(f"{formula!r} has no ~. Put each formula in quotes, as in 'y ~ x'")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _run(given)
    except PolyformulaError as error:
        print(f"polyformula: {_with_flags(str(error))}", file=sys.stderr)
    except MemoryError:
        print("polyformula: There is not enough memory for this model.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes again as it exits, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"polyformula: Cannot write the output: {error.strerror}.", file=sys.stderr)
    else:
        return 0
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="polyformula",
        usage="%(prog)s DATA FORMULA [FORMULA ...] [options]",
        description="Fit R formulas by least squares. One formula prints its summary and anova; "
        "several print each summary and the comparison.",
        epilog="Example: polyformula cars 'dist ~ speed' 'dist ~ poly(speed, 2)'. "
        "See also `polyformula port --help` and `polyformula data --help`.",
    )
    add = parser.add_argument
    add("data", metavar="DATA", help="a data set's name; a .csv, .xlsx or .rds file; - for stdin")
    add("formulas", metavar="FORMULA", nargs="+", help="an R formula, in quotes")
    add("--format", choices=["text", *_EXPORTS], default="text", help="text is R's layout")
    add("--plot", metavar="FILE", help=f"draw the fits in a file: {', '.join(_PICTURES)}")
    reading = parser.add_argument_group("reading a file")
    for name, (flag, value, text, settings) in _READING.items():
        settings = {**settings, "metavar": value} if value else settings
        reading.add_argument(flag, dest=name, default=argparse.SUPPRESS, help=text, **settings)
    return parser


def _run(given: argparse.Namespace) -> None:
    formulas = list(map(parse_formula, given.formulas))
    if given.plot is not None:
        _check_plot_file(given.plot, given.data)
    table = required_columns(_read(given), "DATA")
    stem = Path(given.data).name.partition(".")[0]
    name = Name("data" if stem in ("", "-") else syntactic_name(stem))
    # A scope with nothing outside it: the formula sees the data's columns alone.
    fits = [
        LinearModel.fit(
            Specification("lm", node, Scope(table), {}, {"formula": node, "data": name})
        )
        for node in formulas
    ]
    for passage in _passages(fits, given.format):
        print(for_console(passage), end="", flush=True)
    if given.plot is not None:
        _save_plot(fits, given.plot)


def _read(given: argparse.Namespace) -> Any:
    source = given.data
    settings = {name: value for name, value in vars(given).items() if name in _READING}
    if "na_strings" in settings:
        # Before Python 3.13, argparse turns the value "--" into an empty list.
        marks = ["--" if mark == [] else mark for mark in settings["na_strings"]]
        settings["na_strings"] = ["NA", *marks]
    if "colClasses" in settings:
        settings["colClasses"] = dict(settings["colClasses"])
    if source in dataset_names() and not os.path.isfile(source):
        for name in settings:
            raise PolyformulaError(f"{_READING[name][0]} is for files; {source} is a data set.")
        return dataset(source)
    if os.path.isdir(source):
        raise PolyformulaError(f"'{source}' is a folder. Give a file in it.")
    if source.isidentifier() and not os.path.exists(source):
        hint = suggestion(source, dataset_names())
        raise PolyformulaError(f"'{source}' is neither a file nor a data set.{hint}")
    if saved := re.search(r"\.(rds|rda|rdata)(?:$|[?#])", source, re.IGNORECASE):
        for name in settings:
            raise PolyformulaError(f"{_READING[name][0]} does not apply to a file saved by R.")
        return _only_frame({"": readRDS(source)} if saved[1].lower() == "rds" else load(source))
    frame = read_csv(sys.stdin.buffer if source == "-" else source, **settings, strip_white=True)
    # What a separator at the end of each line leaves would spoil `y ~ .`.
    unnamed = frame.filter(regex=r"^X(\.\d+)?$")
    return frame.drop(columns=[name for name in unnamed if unnamed[name].isna().all()])


def _only_frame(objects: dict[str, Any]) -> pd.DataFrame:
    frames = [
        k for k, x in objects.items() if isinstance(x, pd.DataFrame) and not is_marked_matrix(x)
    ]
    if len(frames) != 1:
        raise PolyformulaError(
            f"The file holds {len(frames)} data frames ({', '.join(frames) or 'none'}). Save the "
            "one you want with saveRDS() in R, or choose it in Python from what load() gives."
        )
    return objects[frames[0]]


def _passages(fits: list[LinearModel], style: str) -> Iterator[str]:
    """One at a time, so that the summaries are out even if the models cannot be compared."""
    if style == "text":
        yield from (fit.summary().render() for fit in fits)
        yield fits[0].anova(*fits[1:]).render()
        return
    draw = _EXPORTS[style]
    for fit in fits:
        yield draw(fit.summary().to_frame().rename_axis(fit.formula[:])) + "\n\n"
        yield draw(glance(fit)[_STATISTICS].reset_index(drop=True)) + "\n\n"
    table = fits[0].anova(*fits[1:]).to_frame()
    yield draw(table.set_axis([fit.formula[:] for fit in fits]) if fits[1:] else table) + "\n"


def _check_plot_file(path: str, data: str) -> None:
    data = os.path.expanduser(data)
    if os.path.exists(path) and os.path.exists(data) and os.path.samefile(path, data):
        raise PolyformulaError(f"--plot would overwrite the data in '{path}'. Name another file.")
    if Path(path).suffix.lower() not in _PICTURES:
        raise PolyformulaError(f"--plot needs a name that ends in one of {', '.join(_PICTURES)}.")


def _save_plot(fits: list[LinearModel], path: str) -> None:
    from matplotlib import pyplot

    pyplot.switch_backend("agg")  # a file needs no screen
    try:
        figure: Any = plot_fit(*fits).figure
    except PolyformulaError as error:
        warn(f"The plot shows the diagnostics of {fits[-1].formula[:]}, and no curve. {error}")
        figure = plot_diagnostics(fits[-1])
    try:
        figure.savefig(path, dpi=150)
    except OSError as error:
        raise PolyformulaError(f"Cannot write '{path}': {error.strerror}.") from error
    finally:
        pyplot.close(figure)


def _show_warning(message: Warning | str, *place: Any, **more: Any) -> None:
    text = " ".join(_with_flags(str(message)).splitlines())
    print(f"polyformula: warning: {text}", file=sys.stderr)


def _with_flags(message: str) -> str:
    """The message, with each of read_csv's arguments respelt as the flag that gives it."""
    # Any further lines quote the user's formula.
    advice, newline, formula = message.partition("\n")
    for python, plain in _PYTHON_ADVICE.items():
        advice = advice.replace(python, plain)
    return _ARGUMENT.sub(_as_flag, advice) + newline + formula


def _as_flag(match: re.Match[str]) -> str:
    flag = _READING[match["name"]][0]
    try:
        value = ast.literal_eval(match["value"] or "False")
    except (SyntaxError, ValueError):
        return match[0]
    if value is False:
        return flag
    if isinstance(value, dict):
        value = [f"{name}={kind}" for name, kind in value.items()]
    values = [str(each) for each in (value if isinstance(value, list) else [value]) if each != "NA"]
    # argparse would take a separate value such as -- for a flag.
    return " ".join(f"{flag}{'=' if x.startswith('-') else ' '}{shlex.quote(x)}" for x in values)
