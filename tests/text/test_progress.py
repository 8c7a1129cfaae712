import sys

import pytest

from polyformula.text import progress as module


@pytest.mark.parametrize(
    ("patience", "terminal", "shown"), [(0, True, True), (0, False, False), (1e9, True, False)]
)
def test_a_bar_shows_only_for_long_work_on_a_terminal(
    patience, terminal, shown, capsys, monkeypatch
):
    monkeypatch.setattr(module, "PATIENCE_SECONDS", patience)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert list(module.progress(range(5), "Folds")) == [0, 1, 2, 3, 4]
    written = capsys.readouterr()
    assert written.out == ""
    assert ("Folds" in written.err and "1/5" in written.err) if shown else written.err == ""
