"""A port reads the file that R read, and writes only where R would."""

import json
from functools import partial
from pathlib import Path

import pytest

import polyformula
from polyformula import PolyformulaError, PolyformulaWarning
from polyformula.porter.checking.comparing import printed_by_port
from polyformula.porter.checking.scratch import refuse_unless_confined
from polyformula.porter.porting import parts_of, planned
from polyformula.porter.projects.paths import Paths
from tests.tools.random_paths import RECORDING, agrees, changed_by_port
from tests.tools.record_documents import written

port = partial(polyformula.port, run=False)


@pytest.fixture
def ported(ported):
    return partial(ported, run=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(files):
    written({name: f"x\n{value}\n" for name, value in files.items()}, Path())


@pytest.mark.parametrize(("seed", "in_r"), json.loads(RECORDING.read_text()).items())
def test_no_port_changes_a_file_that_r_would_not(seed, in_r, tmp_path):
    assert agrees(*changed_by_port(int(seed), tmp_path), in_r)


def test_a_stand_in_is_named_in_a_comment(ported):
    put({"marks.csv": 4})
    done = ported('read.csv("C:/me/marks.csv")$x')
    assert "# marks.csv stands in for C:/me/marks.csv." in done.text
    assert done.run() == "[1] 4\n"


def test_stand_ins_keep_their_folders_apart(ported):
    put({"2019/d.csv": 1, "2020/d.csv": 2, "d.csv": 3})
    source = 'setwd("C:/me")\nread.csv("2019/d.csv")$x\nread.csv("D:/2020/d.csv")$x'
    assert ported(source).run() == "[1] 1\n[1] 2\n"


@pytest.mark.parametrize(
    "source",
    [
        'a <- read.csv("2019/d.csv"); b <- read.csv("d.csv")',
        'a <- read.csv("C:/raw/d.csv"); write.csv(a, "d.csv")',
        'a <- read.csv("https://a.invalid/d.csv?y=1"); b <- read.csv("https://a.invalid/d.csv?y=2")',
        'setwd("C:/a"); a <- read.csv("d.csv"); setwd("C:/b"); b <- read.csv("d.csv")',
        'a <- read.csv("C:/raw/d.csv"); for (f in "d") b <- read.csv(paste0(f, ".csv"))',
    ],
)
def test_a_file_that_two_paths_could_mean_stands_in_for_neither(ported, source):
    put({"d.csv": 1})
    assert "stands in" not in ported(source).text


def test_a_write_to_a_missing_folder_can_be_read_back_and_spares_the_data(ported):
    put({"d.csv": 1})
    done = ported(
        'setwd("C:/me")\nd <- read.csv("d.csv")\nd$x <- 2\n'
        'write.csv(d, "d.csv", row.names = FALSE)\nread.csv("d.csv")$x'
    )
    assert "# SET THIS" in done.text
    with pytest.warns(PolyformulaWarning, match="deleted"):
        assert done.run() == "[1] 2\n"
    assert Path("d.csv").read_text() == "x\n1\n"


@pytest.mark.parametrize("gap", ["setwd(unheard_of())", "source('absent.R')"])
def test_nothing_is_written_after_a_gap_that_may_change_the_folder(gap, ported):
    done = ported(f'{gap}\nwrite.csv(1, "d.csv")')
    done.run()
    assert "working folder" in done.gaps[2] and not Path("d.csv").exists()


def test_a_function_may_move_the_folder_again(ported, tmp_path):
    Path("out").mkdir()
    home = f'setwd("{tmp_path.as_posix()}")'
    ported(f'go <- function() setwd("out")\n{home}\ngo()\n{home}\nwrite.csv(1, "d.csv")').run()
    assert [x.name for x in tmp_path.glob("*.csv")] == ["d.csv"]


def test_a_file_that_a_gap_would_have_written_is_not_read(ported):
    put({"d.csv": 1})
    done = ported('write.csv(unheard_of(), "d.csv")\nread.csv("d.csv")$x')
    assert "line 1 writes" in done.gaps[2]


@pytest.mark.parametrize(
    "line",
    [
        'write.csv(cars, "{}/d.csv")',
        'setwd("{}")',
        'f <- "{}/d.csv"; other::keep(cars, f)',
        'write.csv(cars, Sys.getenv("OUT"))',
        "unlink(files)",
        'cat(1, file = "~/d.txt")',
        'system("ls")',
    ],
)
def test_check_refuses_a_line_that_may_write_outside_its_copy(line, tmp_path):
    written({"course/a.R": "1\n" + line.format(tmp_path.as_posix())}, Path())
    (job,) = planned("course/a.R", None, True)
    with pytest.raises(PolyformulaError, match=r"a\.R:2: --check cannot make sure"):
        refuse_unless_confined(Paths(parts_of(job.places), job.places))


def test_check_stops_an_edited_port_that_writes_outside_its_copy(tmp_path):
    put({"d.csv": 1})
    written({"course/a.R": "1"}, Path())
    (done,) = port("course/a.R")
    done.output.write_text(f"open('own.txt', 'w')\nopen({str(tmp_path / 'd.csv')!r}, 'w')")
    assert "line 2 may change a file" in printed_by_port(*planned("course/a.R", None, True))
    assert Path("d.csv").read_text() == "x\n1\n"
