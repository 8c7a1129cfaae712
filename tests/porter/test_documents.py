"""A ported document runs the code that knitr runs."""

import json
import runpy
from pathlib import Path

import pytest

from polyformula import PolyformulaError, port
from tests.tools.record_documents import RECORDING, documents, written


@pytest.fixture
def knitted(tmp_path, monkeypatch, capsys):
    """Port a document to a Python file, and give the gaps and the lines that it prints."""
    monkeypatch.chdir(tmp_path)

    def knit(files):
        (done,) = port(written(files, Path()), "port.py", run=False)
        runpy.run_path("port.py")
        return done.gaps, capsys.readouterr().out.splitlines()

    return knit


@pytest.mark.parametrize("files", [*documents()], ids=lambda files: next(iter(files)))
def test_the_same_code_runs_as_in_knitr(files, knitted):
    expected = json.loads(RECORDING.read_text())[next(iter(files))]
    assert knitted(files) == ([], [f"RAN {x}" for x in expected])


def chunk(code, options=""):
    return f"```{{r{options}}}\n{code}\n```\n"


@pytest.mark.parametrize(
    "settings",
    [
        {"a.qmd": "---\nexecute:\n  eval: false\n---\n"},
        {"a.qmd": "---\nformat:\n  html:\n    execute: {eval: false}\n---\n"},
        {"a.qmd": "---\nknitr:\n  opts_chunk:\n    eval: false\n---\n"},
        {"a.qmd": "", "_quarto.yml": "execute:\n  eval: false\n"},
        {"a.qmd": "", "_quarto.yml": "execute: {eval: true}", "_metadata.yml": "eval: false"},
    ],
)
def test_quarto_switches_chunks_off(settings, knitted):
    body = chunk("1") + chunk("#| eval: true # quick\n2")
    assert knitted(settings | {"a.qmd": settings["a.qmd"] + body}) == ([], ["[1] 2"])


def test_quarto_includes_a_file(knitted):
    files = {"a.qmd": "{{< include _b.qmd >}}\n\n" + chunk("x"), "_b.qmd": chunk("x <- 4")}
    assert knitted(files) == ([], ["[1] 4"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (chunk("x <- 2", ", code = 'x <- 3'"), "`code`"),
        (chunk("x <- 2", ", opts.label = 'quiet'"), "`opts.label`"),
        (chunk("", ", child = 'absent.Rmd'"), "absent.Rmd"),
        (chunk("", ", child = 'a.Rmd'"), "itself"),
        (chunk("<<a>>", " a"), "over and over"),
        (chunk("", ", ref.label = knitr::all_labels()"), "`ref.label`"),
        (chunk("x <- 2", ", eval = unheard_of()"), "unheard_of"),
        (chunk("x <- (2"), "Syntax"),
        (chunk("#| eval: [\nx <- 2"), "YAML"),
        (chunk("knitr::opts_chunk$set(settings)"), "opts_chunk"),
        (chunk("knitr::opts_hooks$set(a = function(o) { o$eval <- FALSE; o })"), "opts_hooks"),
    ],
)
def test_what_may_change_which_code_runs_is_a_gap(text, reason, knitted):
    gaps, printed = knitted({"a.Rmd": chunk("x <- 1") + text + chunk("x")})
    assert printed == []
    assert any(reason in x for _, x in gaps), gaps


def test_yaml_that_holds_itself_is_refused(knitted):
    with pytest.raises(PolyformulaError, match="levels"):
        knitted({"a.Rmd": "---\nparams:\n  a: &a [*a]\n---\n"})


def test_another_language_is_a_gap_and_the_rest_runs(knitted):
    gaps, printed = knitted({"a.Rmd": chunk("x <- 1") + "```{python}\nx = 2\n```\n" + chunk("x")})
    assert (gaps, printed) == ([(4, "This chunk is python, not R.")], ["[1] 1"])


def test_a_chunk_that_only_shows_runs_if_nothing_defines_its_condition(knitted):
    text = "".join(chunk(code, ", eval = wanted") for code in ('cat("a\\n")', "x <- 1", "runif(1)"))
    gaps, printed = knitted({"a.Rmd": chunk("attach(cars)") + text + chunk("detach(); x")})
    assert printed == ["a"] and "always runs" in gaps[0].reason


def test_a_chunk_does_not_run_if_its_condition_is_lost(knitted):
    _, printed = knitted({"a.Rmd": chunk("wanted <- unheard_of()") + chunk("1", ", eval = wanted")})
    assert printed == []


def test_a_sentence_may_name_the_version_of_r(knitted):
    gaps, printed = knitted({"a.Rmd": chunk("(R.version.string)\nversion$major\nversion")})
    assert printed == ['[1] "R version 4.5.3"', '[1] "4"'] and [x.line for x in gaps] == [4]
