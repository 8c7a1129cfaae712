"""A ported document, run by Jupyter's own kernel."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import polyformula

CHUNKS = {
    "fit": "fit <- lm(dist ~ speed, cars)\ncoef(fit)",
    "diagnostics": "plot(fit)",
    "boxcox": "MASS::boxcox(fit)",
    "numbers": "MASS::boxcox(fit, lambda = c(0, 1), plotit = FALSE)",
    "kable": "knitr::kable(anova(fit))",
    "stargazer": "stargazer::stargazer(fit, type = 'html')",
}
TYPED = {
    "mistake": "from polyformula import lm\nlm('dist ~ sped', cars)",
    "curve": "from polyformula import plot_fit, r\nplot_fit(fit)",
    "method": "fit.predict({'sped': [1]})",
    "index": "r.at(cars)[:, 'sped']",
    "callback": "r.sapply([1], lambda k: lm('dist ~ sped', cars))",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    document = tmp_path_factory.mktemp("course") / "lesson.Rmd"
    document.write_text("".join(f"Text.\n\n```{{r}}\n{x}\n```\n\n" for x in CHUNKS.values()))
    (done,) = polyformula.port(document)
    assert not done.gaps
    notebook = nbformat.read(done.output, 4)
    notebook.cells += map(nbformat.v4.new_code_cell, TYPED.values())
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        patch.setenv("PYTHONPATH", str(Path(polyformula.__file__).parents[1]))
        patch.setenv("IPYTHONDIR", str(document.parent))
        NotebookClient(notebook, allow_errors=True, timeout=120).execute()
    _, *cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return {name: cell.outputs for name, cell in zip(CHUNKS | TYPED, cells, strict=True)}


def test_what_each_cell_shows(outputs):
    """One test, so that the kernel starts once however the tests are shared out."""
    assert "-17.579095" in outputs["fit"][0].text
    assert outputs["numbers"][0].text.startswith("$x\n[1] 0 1")
    for name in "diagnostics", "boxcox", "curve":
        assert ["image/png" in each.get("data", ()) for each in outputs[name]] == [True], name
    for name in "kable", "stargazer":
        assert [each.data["text/html"][:6] for each in outputs[name]] == ["<table"]
    for name in "mistake", "method", "index", "callback":
        (error,) = outputs[name]
        text = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
        assert (
            error.ename in ("PolyformulaError", "RError") and "Cell In[" in text and "sped" in text
        )
        assert len(text.splitlines()) <= 15 and "File " not in text, text
