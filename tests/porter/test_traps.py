"""Small scripts on which a guess goes wrong. Record them with record_ports."""

import runpy
import shutil
from pathlib import Path

import pytest

from polyformula import set_seed
from tests.conformance.casefile import same_print

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings("ignore")


def scripts(folder, ending="R"):
    found = sorted((HERE / folder).glob(f"*.{ending}"))
    return pytest.mark.parametrize("script", found, ids=lambda script: script.stem)


def agrees(printed, recording):
    """A `Call:` shows Python's name for a variable."""
    return same_print(printed.replace("_", "."), recording.read_text("utf-8").replace("_", "."))


@pytest.mark.parametrize("run", [True, False], ids=["plain", "careful"])
@scripts("traps")
def test_a_port_prints_what_r_printed(script, run, ported):
    if script.stem == "shown_arguments" and not run:
        pytest.skip("Only a trial shows which arguments are printed.")
    shutil.copy(HERE / "traps" / "d.Rdata", ".")
    done = ported(script.read_text("utf-8"), run=run)
    set_seed(1)
    assert done.gaps == {}
    assert agrees(done.run(), script.with_suffix(".out"))


@scripts("unsure")
def test_each_print_is_right_or_a_gap(script, ported):
    done = ported(script.read_text("utf-8"))
    set_seed(1)
    printed, remaining = done.run(), iter(script.with_suffix(".out").read_text("utf-8").split("\n"))
    assert all(line in remaining for line in printed.splitlines())
    assert done.gaps or agrees(printed, script.with_suffix(".out"))


@scripts("released", "txt")
def test_a_port_that_version_0_2_wrote_still_runs(script, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some save pictures
    runpy.run_path(str(script), run_name="__main__")
    assert agrees(capsys.readouterr().out, HERE / "scripts" / f"{script.stem}.out")
