import io
import os
import shlex
import subprocess
import sys
from inspect import signature
from pathlib import Path

import pytest

from polyformula import *
from polyformula.cli import _READING, main

ROWS = "x,y\n1,2.5\n2,4.25\n3,5.5\n4,8.75\n5,9.5\n6,13.25\n"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, text=None):
        if text is not None:
            (tmp_path / "d.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_one_formula_prints_its_summary_and_anova(run):
    cars = dataset("cars")
    fit = lm("dist ~ poly(speed, 2)", data=cars)
    assert run("cars 'dist~poly(speed,2)'") == (0, f"{summary(fit)}\n{anova(fit)}\n", "")


def test_several_formulas_are_compared(run):
    cars = dataset("cars")
    a, b = lm("dist ~ 1", data=cars), lm("dist ~ speed", data=cars)
    expected = f"{summary(a)}\n{summary(b)}\n{anova(a, b)}\n"
    assert run("cars dist~1 --format text dist~speed") == (0, expected, "")


def test_summaries_are_printed_even_if_the_models_do_not_compare(run):
    status, out, err = run("airquality Ozone~Wind Ozone~Wind+Solar.R")
    assert (status, out.count("Call:")) == (1, 2) and "different rows" in err


def test_the_call_names_the_file(run, tmp_path, monkeypatch):
    (tmp_path / "2024 trial.csv").write_text(ROWS)
    assert "lm(formula = y ~ x, data = X2024.trial)" in run("'2024 trial.csv' y~x")[1]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ROWS.encode())))
    assert run("- y~x")[1] == run("d.csv y~x", ROWS)[1].replace("data = d", "data = data")


@pytest.mark.parametrize(
    ("style", "marks"),
    [
        ("markdown", [r"| mpg \~ I(wt\^2)", r"Pr(\>\|t\|)", "r.squared", "Res.Df"]),
        ("latex", [r"\begin{tabular}", r"wt\textasciicircum{}2"]),
        ("html", ["<table>", "Pr(&gt;F)"]),
    ],
)
def test_formats(run, style, marks):
    status, out, _ = run(f"mtcars mpg~1 'mpg ~ I(wt^2)' --format {style}")
    assert status == 0 and all(mark in out for mark in marks)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("none.csv y~x", "No such file"),
        ("mtcar y~x", "Did you mean 'mtcars'"),
        (". y~x", "is a folder"),
        ("cars dist~sped", "Did you mean 'speed'"),
        ("cars dist~given", "neither a column"),
        ("cars 'dist ~ (speed'", "^"),
        ("cars dist /home speed", "in quotes"),
        ("cars", "FORMULA"),
        ("cars dist~speed --sep ';'", "--sep is for files"),
        ("d.csv y~x --col-classes x", "NAME=CLASS"),
        ("d.csv y~x --plot d.csv", "overwrite the data"),
        ("d.csv y~x --plot out", ".png"),
        ("d.csv y~x --plot none/out.png", "Cannot write 'none/out.png'"),
    ],
)
def test_a_mistake_gets_a_short_message(run, line, message):
    status, _, err = run(line, ROWS)
    assert status and message in err and len(err.splitlines()) <= 3


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (ROWS + "7,n/a\n", "--na-strings n/a"),
        (ROWS + "7,--\n", "--na-strings=--"),
        (ROWS.replace("x,y\n", "x,y\ncm,kg\n"), "--skip-lines 2"),
        (ROWS + "Total,43.75\n", "--nrows 6"),
    ],
)
def test_a_message_names_the_flag_that_settles_it(run, text, flags):
    err = run("d.csv y~x", text)[2]
    assert flags in err and "read_csv" not in err and "pd." not in err
    status, out, err = run(f"d.csv y~x {flags}")
    assert (status, err) == (0, "")
    assert out.partition("Analysis")[2] == run("d.csv y~x", ROWS)[1].partition("Analysis")[2]


def test_a_file_saved_by_r_must_hold_one_frame(run):
    saved = shlex.quote(str(Path(__file__).parent / "data/files/saved"))
    assert "height" in run(f"{saved}/session.RData weight~height")[1]
    assert "2 data frames (plants, kept)" in run(f"{saved}/workspace.RData y~x")[2]


def test_padding_and_a_last_separator_do_not_reach_the_model(run):
    text = "g,y\na,1\nb,2\na,4\nb,8\n"
    untidy = text.replace("\n", ",\n").replace("b,8", " b , 8")
    assert run("d.csv y~.", untidy) == run("d.csv y~.", text)


def test_flags_reach_the_reader(run):
    assert _READING.keys() <= signature(read_csv).parameters.keys()
    text = ROWS.removeprefix("x,y\n").replace(",", "\t").replace(".", ",")
    flags = "--no-header --col-names x --col-names y --sep tab --dec , --col-classes x=numeric"
    assert run(f"d.csv y~x {flags}", text) == run("d.csv y~x", ROWS)


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(run):
    status, _, err = run("cars 'dist ~ speed + speed^2'")
    assert status == 0 and err.startswith("polyformula: warning: ") and err.count("\n") == 1


@pytest.mark.parametrize("formulas", ["mpg~wt mpg~wt+hp", "mpg~1", "mpg~."])
def test_a_plot_is_written(run, tmp_path, formulas):
    assert run(f"mtcars {formulas} --plot fit.svg")[0] == 0
    assert "<svg" in (tmp_path / "fit.svg").read_text()


def test_a_link_to_the_data_is_not_overwritten(run, tmp_path):
    (tmp_path / "d.csv").write_text(ROWS)
    os.link(tmp_path / "d.csv", tmp_path / "d.png")
    assert run("d.csv y~x --plot d.png")[0] == 1
    assert (tmp_path / "d.csv").read_text() == ROWS


def test_a_console_without_curly_quotes_gets_straight_ones(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", console)
    assert main(["cars", "dist ~ ifelse(speed > 15, 'é', 'a')"]) == 0
    assert b"'***'" in console.buffer.getvalue() and rb"\xe9" in console.buffer.getvalue()


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "polyformula", "cars", "dist ~ speed"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (1, b"")
