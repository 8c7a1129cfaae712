"""Whole scripts: each ports with no gap, and prints what R printed."""

import runpy
import shutil
import subprocess
import sys

import matplotlib
import pytest
from matplotlib import pyplot

from polyformula import options, port, set_seed
from polyformula.design.evaluation.scope import ATTACHED
from tests.conformance.casefile import same_print
from tests.tools.record_ports import FOLDER, every_script


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("ports") / "course")
    return {
        script.name: port(folder / script.name, folder / f"{script.stem}.py")[0]
        for script in every_script()
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("script", every_script(), ids=lambda script: script.stem)
def test_a_port_prints_what_r_printed(script, ports, capsys, monkeypatch):
    done = ports[script.name]
    assert done.gaps == []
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


def test_no_port_has_an_undefined_or_unused_name(ports):
    files = [done.output for done in ports.values()]
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F"]
    checked = subprocess.run([*command, *files], capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
