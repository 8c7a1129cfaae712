"""A course or a book, ported as it lies in its folder."""

import runpy
import shutil
from functools import partial
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import polyformula
from polyformula import PolyformulaError
from tests.tools.record_documents import written

port = partial(polyformula.port, run=False)


@pytest.fixture
def ported(ported):
    return partial(ported, run=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code_of(notebook):
    cells = nbformat.read(notebook, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


def test_a_course_runs_in_jupyter_with_its_original_deleted(monkeypatch, tmp_path):
    shutil.copytree(Path(__file__).with_name("course"), "course")
    assert not any(done.gaps for done in port("course", "handout", run=True))
    shutil.rmtree("course")
    assert not Path("handout/private").exists() and Path("handout/figures/bed.svg").exists()
    assert "from helpers import peak_of, rmse" in code_of("handout/labs/light.ipynb")

    lab, chapter = (
        nbformat.read(f"handout/{x}.ipynb", 4) for x in ("labs/light", "notes/01-noise")
    )
    assert "unused" not in code_of("handout/notes/01-noise.ipynb")
    written({"raw.Rmd": "```{r, results='asis'}\ncat('### Notes\\n')\n```"}, Path())
    chapter.cells += nbformat.read(port("raw.Rmd")[0].output, 4).cells
    lab.cells += [nbformat.v4.new_code_cell("%reset -f\n%cd ../notes"), *chapter.cells]
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(polyformula.__file__).parents[1]))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    NotebookClient(lab, resources={"metadata": {"path": "handout/labs"}}, timeout=120).execute()
    outputs = [out for cell in lab.cells for out in cell.get("outputs", ())]

    def shown(kind):
        return [out.data[kind] for out in outputs if kind in out.get("data", ())]

    assert shown("text/markdown") == [
        "Height peaks at 8.9 units of light, over 10 plots.\n"
        "The error is $2.4959968\\times 10^{-6}$.",
        "All 10 plots.",
        "### Notes\n",
    ]
    assert "<caption>The curve</caption>" in shown("text/html")[0]
    assert len(shown("image/svg+xml")) == len(shown("image/png")) == 1
    printed = "".join(out.text for out in outputs if out.output_type == "stream")
    assert "[1] 10  3\n" in printed and printed.endswith("[1] 0.587\n")
    assert Path("handout/results/plants.csv").read_text().startswith("plot,light,height\n1,2,4.1\n")


def test_a_file_in_the_handout_is_replaced_only_with_force():
    written({"a/s.R": 'read.csv("d.csv")', "a/d.csv": "x\n1\n", "b/d.csv": "mine"}, Path())
    with pytest.raises(PolyformulaError, match="d.csv exists"):
        port("a", "b")
    assert Path("b/d.csv").read_text() == "mine"
    port("a", "b", force=True)
    assert Path("b/d.csv").read_text() == "x\n1\n"


@pytest.mark.parametrize(
    ("helper", "printed"),
    [
        ("f <- function() k", "[1] 2\n"),  # it reads a variable of the script's
        ("k <- k + 1\nf <- function() k", "[1] 3\n"),
        ("f <- function() 1\nf()\nprint(5)", "[1] 5\n[1] 1\n"),  # source() prints only when told
        ('source("R/more.R")', "[1] 7\n"),
    ],
)
def test_a_helper_that_does_not_stand_alone_runs_in_place(helper, printed, capsys):
    script = 'k <- 2\nsource("R/helper.R")\nf()'
    written({"s.R": script, "R/helper.R": helper, "R/more.R": "f <- function() 7"}, Path())
    port(".")
    assert "from helper" not in Path("s.py").read_text()
    runpy.run_path("s.py")
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("helper", ["absent.R", "lesson.R"])
def test_a_source_that_cannot_be_followed_is_a_gap(helper, ported):
    done = ported(f'x <- 1\nsource("{helper}")\nx')
    assert done.gaps and done.run() == ""


def test_a_script_in_a_project_runs_from_its_root(monkeypatch, capsys):
    script = 'd <- read.csv("data/d.csv")\nwrite.csv(d, "data/e.csv")\nd$x'
    written({"p/R/s.R": script, "p/p.Rproj": "", "p/data/d.csv": "x\n1\n"}, Path())
    port("p/R/s.R")
    monkeypatch.chdir("p/R")
    for _ in range(2):  # as a notebook may be
        runpy.run_path(str(Path.cwd().parent / "R/s.py") if _ == 0 else "R/s.py")
    assert capsys.readouterr().out == "[1] 1\n" * 2
    assert Path("data/e.csv").exists()


def test_a_script_that_reads_what_it_wrote_is_not_moved_to_the_root(monkeypatch):
    script = 'write.csv(cars, "d.csv")\nd <- read.csv("d.csv")'
    written({"p/R/s.R": script, "p/p.Rproj": "", "p/d.csv": "raw"}, Path())
    port("p/R/s.R")
    monkeypatch.chdir("p/R")
    runpy.run_path("s.py")
    assert Path("../d.csv").read_text() == "raw" and Path("d.csv").exists()


def test_chapters_in_sessions_of_their_own_share_nothing():
    chapters = {"index.Rmd": "```{r}\nx <- 1\n```", "b.Rmd": "```{r}\nx\n```"}
    written({"_bookdown.yml": "new_session: yes", **chapters}, Path())
    assert "`x`" in port("b.Rmd")[0].gaps[0].reason


def test_a_sentence_that_cannot_be_ported_is_kept_and_is_a_gap():
    (done,) = port(written({"a.Rmd": "First.\n\nIt is `r unheard_of()` so.\n"}, Path()))
    assert [line for line, _ in done.gaps] == [3]
    prose = [x.source for x in nbformat.read(done.output, 4).cells if x.cell_type == "markdown"]
    assert prose == ["First.", "It is `r unheard_of()` so."]


def test_a_setup_script_is_named_from_the_chapter():
    files = {"_bookdown.yml": "before_chapter_script: first.R", "first.R": "x <- 1"}
    written({**files, "index.Rmd": "```{r}\nx\n```"}, Path())
    assert '# source("first.R")\nx = 1' in code_of(port("index.Rmd")[0].output)
