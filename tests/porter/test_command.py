"""`polyformula port`: files, folders, paths, messages and exit statuses."""

import json
from pathlib import Path

import pytest

from polyformula import PolyformulaError, port
from polyformula.cli import main
from polyformula.porter.checking.comparing import MARK, compared, printed_by_port
from polyformula.porter.porting import planned


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_status_is_0_only_without_gaps(capsys):
    Path("a.R").write_text("1\n")
    Path("b.R").write_text("1\n\nx <- unknown()\nx\n")
    assert [main(["port", "a.R"]), main(["port", "b.R"])] == [0, 1]
    assert capsys.readouterr().out.splitlines() == [
        "Wrote a.py, with no gaps.",
        "b.R:3: There is no unknown() here. (1 more statement waits for this.)",
        "Wrote b.py, with 2 gaps.",
    ]


def test_a_file_is_replaced_only_with_force(capsys):
    Path("a.R").write_text("1\n")
    Path("a.py").write_text("mine")
    assert main(["port", "a.R"]) == 2
    assert "--force" in capsys.readouterr().err
    assert Path("a.py").read_text() == "mine"
    assert main(["port", "a.R", "--force"]) == 0
    assert "rprint(1)" in Path("a.py").read_text()


def test_the_trial_can_be_skipped_or_limited(capsys):
    Path("a.R").write_text("lm(dist ~ sped, cars)\n")
    assert main(["port", "a.R", "--no-run"]) == 0
    assert main(["port", "a.R", "--force", "--seconds", "100"]) == 1
    assert main(["port", "a.R", "--force", "--seconds", "0"]) == 2
    assert "`seconds` must be" in capsys.readouterr().err


def test_a_long_import_becomes_one_line(ported):
    verbs = ["summary", "anova", "coef", "confint", "vcov", "AIC", "BIC"]
    done = ported("fit <- lm(dist ~ speed, cars)\n" + "\n".join(f"{x}(fit)" for x in verbs))
    assert "from polyformula import *\n" in done.text
    assert done.run().endswith("[1] 419.1569\n[1] 424.8929\n")


def test_a_folder_ports_a_course():
    Path("course/week2").mkdir(parents=True)
    for name in ("course/random.R", "course/week2/b.Rmd", "course/week2/c.qmd"):
        Path(name).write_text("1\n")
    Path("course/renv").mkdir()
    Path("course/renv/activate.R").write_text("1\n")
    outputs = [done.output.as_posix() for done in port("course", "python")]
    assert outputs == ["python/random_port.py", "python/week2/b.ipynb", "python/week2/c.ipynb"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x <- 1\ny <- (2 +\n", "a.R:2:"),
        ("x <- 1\n\nx y\n", "a.R:3:"),
        ("x <- 'open\n", "a.R:1:"),
        ("(" * 5000 + "1" + ")" * 5000, "nested"),
        ("# padding\n" * 300_000, "limit"),
    ],
    ids=["bracket", "symbol", "string", "nesting", "size"],
)
def test_a_bad_script_gets_a_message_and_no_file(source, message, capsys):
    Path("a.R").write_text(source)
    assert main(["port", "a.R"]) == 2
    assert message in capsys.readouterr().err
    assert not Path("a.py").exists()


@pytest.mark.parametrize("arguments", [["absent.R"], ["a.R", "a.txt"], ["."], [3]])
def test_bad_paths_are_refused(arguments):
    if len(arguments) == 2:
        Path("a.R").write_text("1")
    with pytest.raises(PolyformulaError):
        port(*arguments)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_script_saved_on_windows(ported, encoding):
    source = '# Größe und Gewicht der Schüler\r\ncat("Größe\\n")\r\nx <- c(1,\r\n2)\r\nx\r\n'
    assert ported(source.encode(encoding)).run() == "Größe\n[1] 1 2\n"


@pytest.mark.parametrize(
    "path",
    ['"C:\\\\Users\\\\me\\\\Marks.csv"', '"~/x/marks.csv"', '"https://example.invalid/marks.csv"'],
)
def test_a_lost_path_uses_the_file_beside_the_script(ported, path):
    Path("marks.csv").write_text("x\n4\n")
    assert ported(f"setwd('D:/gone')\nread.csv({path})$x").run() == "[1] 4\n"


@pytest.mark.parametrize("path", ["file.choose()", '"C:/gone.csv"'])
def test_a_file_that_is_not_there_becomes_a_marked_variable(ported, path):
    text = ported(f"d <- read.csv({path})").text
    assert "# SET THIS" in text
    assert "read_csv(DATA_FILE" in text


def test_a_document_becomes_a_notebook():
    Path("a.Rmd").write_text(
        '---\ntitle: "Stopping"\n---\n\n## Data\n\nSome *prose*.\n\n'
        "```{r setup, echo=FALSE}\nx <- 1\n```\n\n```{r, eval=FALSE}\nunknown()\n```\n\n"
        "```{r}\n#| results: hide\nx\n```\n"
    )
    (done,) = port("a.Rmd")
    cells = json.loads(done.output.read_text())["cells"]
    assert [("".join(cell["source"]), cell["metadata"].get("tags")) for cell in cells] == [
        ("# Stopping\n\n## Data\n\nSome *prose*.", None),
        ("from polyformula import rprint", None),
        ("x = 1", ["remove-input"]),
        ("```r\nunknown()\n```", None),
        ("rprint(x)", ["remove-output"]),
    ]
    assert "# ## Data" in port("a.Rmd", "a.py")[0].output.read_text()


def test_check_lists_the_prints_that_differ():
    in_r = f"{MARK}1\n[1] 1\n{MARK}2\n{MARK}4\n[1] 2\n{MARK}5\nx.y\n"
    assert str(compared(Path("a.R"), in_r, "[1] 1\n[1] 3\nx_y\n")).splitlines() == [
        "a.R:4: The prints differ.",
        "  R      | [1] 2",
        "  Python | [1] 3",
        "a.R: 2 of 3 prints are R's.",
    ]


def test_check_without_r_says_so(monkeypatch, capsys):
    Path("a.R").write_text("1")
    monkeypatch.setenv("RSCRIPT", "no-such-program")
    assert main(["port", "a.R", "--check"]) == 2
    assert "needs R" in capsys.readouterr().err


def test_a_port_reads_the_rows_that_r_read(ported):
    Path("marks.csv").write_text("name,mark\na,1\nb,2\n,\n")
    done = ported('d <- read.csv("marks.csv")\nd[-nrow(d), ]$mark\nd$absent\nsum(d$mar[1:2])')
    assert done.run() == "[1] 1 2\nNULL\n[1] 3\n"


def test_a_port_that_was_written_again_shows_its_own_calls(ported):
    assert "data = cars" in ported("lm(dist ~ 1, cars)").run()
    assert "data = BOD[-1, ]" in ported("lm(Time ~ 1, BOD[-1, ])").run()


def test_check_runs_the_port_as_it_is_now():
    Path("course").mkdir()
    Path("course/d.csv").write_text("x\n4\n")
    Path("course/a.Rmd").write_text('```{r}\nd <- read.csv("d.csv")\nglimpse(d)\n```\n')
    notebook = port("course", "python")[0].output
    assert "r.glimpse(d);" in notebook.read_text()
    notebook.write_text(notebook.read_text().replace("r.glimpse(d);", "print(d.x.sum())"))
    assert printed_by_port(*planned("course", "python", True)) == "4\n"


def test_check_finds_data_in_a_folder_beside_the_scripts():
    for folder in "scripts", "data":
        Path(folder).mkdir()
    Path("data/m.csv").write_text("m\n1\n2\n")
    Path("scripts/a.R").write_text('mean(read.csv("../data/m.csv")$m)')
    port("scripts/a.R")
    assert printed_by_port(*planned("scripts/a.R", None, True)) == "[1] 1.5\n"
