import runpy
from types import SimpleNamespace

import pytest

from polyformula import port


@pytest.fixture
def ported(tmp_path, capsys, monkeypatch):
    """Port R source. The result has the Python's `text`, its `gaps`, and `run()` for its prints."""
    monkeypatch.chdir(tmp_path)

    def run():
        runpy.run_path("lesson.py", run_name="__main__")
        return capsys.readouterr().out

    def port_source(source, **settings):
        script = tmp_path / "lesson.R"
        script.write_bytes(source if isinstance(source, bytes) else source.encode())
        (done,) = port(script, force=True, **settings)
        text = done.output.read_text("utf-8")
        return SimpleNamespace(text=text, gaps=dict(done.gaps), run=run)

    return port_source
