"""Whole scripts: each ports with no gap, and prints what R printed."""

import runpy
import shutil
import subprocess

import matplotlib
import pytest
import ruff
from matplotlib import pyplot

from polyformula import options, port, set_seed
from polyformula.design.evaluation.scope import ATTACHED
from tests.conformance.casefile import same_print
from tests.tools.record_ports import FOLDER, every_script


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(FOLDER, tmp_path_factory.mktemp("ports") / "course")


def faults_in(file):
    """Names that are undefined or unused."""
    command = [ruff.find_ruff_bin(), "check", "--isolated", "--no-cache", "--select", "F", "-q"]
    return subprocess.run([*command, file], capture_output=True, text=True, check=False).stdout


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("script", every_script(), ids=lambda script: script.stem)
def test_a_port_prints_what_r_printed(script, folder, capsys, monkeypatch):
    (done,) = port(folder / script.name, folder / f"{script.stem}.py")
    assert (done.gaps, faults_in(done.output)) == ([], "")
    matplotlib.use("Agg")
    monkeypatch.chdir(done.output.parent)
    set_seed(1)
    try:
        with options(digits=7):
            runpy.run_path(str(done.output), run_name="__main__")
    finally:
        pyplot.close("all")
        ATTACHED.clear()
    # A `Call:` shows Python's name for a variable.
    printed, expected = capsys.readouterr().out, script.with_suffix(".out").read_text("utf-8")
    printed, expected = printed.replace("_", "."), expected.replace("_", ".")
    assert same_print(printed, expected) or printed == expected
