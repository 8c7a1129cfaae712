"""Small scripts on the values that pandas has no form for. Record them with record_ports."""

import runpy
from pathlib import Path

import pytest

from polyformula import options, port, set_seed
from tests.conformance.casefile import same_print

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.R"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_careful_port_prints_what_r_printed(script, tmp_path, capsys):
    (done,) = port(script, tmp_path / "ported.py", run=False)
    assert done.gaps == []
    set_seed(1)
    with options():
        runpy.run_path(str(done.output), run_name="__main__")
    printed, expected = capsys.readouterr().out, script.with_suffix(".out").read_text("utf-8")
    assert same_print(printed.replace("_", "."), expected.replace("_", "."))
