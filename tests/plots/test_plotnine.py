import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import PolyformulaError, dataset, lm_smoother

p9 = pytest.importorskip("plotnine")
GROUPED = {"color": "factor(am)", "weight": "hp"}


def layer_data(axes, aesthetics, **settings):
    picture = p9.ggplot(dataset("mtcars"), p9.aes(*axes, **aesthetics)) + p9.stat_smooth(
        n=5, **settings
    )
    picture.draw()
    return picture._build_objs.layers[0].data


@pytest.mark.parametrize(
    ("name", "aesthetics", "settings"),
    [("plain", {}, {}), ("grouped", GROUPED, {"level": 0.8, "fullrange": True})],
)
@pytest.mark.filterwarnings("error::polyformula.errors.PolyformulaWarning")
def test_curves_and_bands_are_those_of_ggplot2(name, aesthetics, settings, recorded):
    found = layer_data(("wt", "mpg"), aesthetics, method=lm_smoother("y ~ poly(x, 2)"), **settings)
    for column, expected in recorded["smoothers"][name].items():
        assert_allclose(found[column], expected, 1e-7)


def test_a_variable_is_read_when_the_smoother_is_made():
    degree = 1
    method = lm_smoother("y ~ poly(x, degree)")
    degree = 3
    found = layer_data(("hp", "mpg"), {}, method=method, se=False, fullrange=True)
    assert "ymin" not in found
    assert_allclose(np.diff(found["y"], 2), [0, 0, 0], atol=1e-9)


@pytest.mark.parametrize("formula", ["mpg ~ wt", "log(y) ~ x"])
def test_the_response_must_be_y(formula):
    with pytest.raises(PolyformulaError, match="aesthetics x and y"):
        lm_smoother(formula)


def test_importing_loads_no_plotting_library():
    code = "import polyformula, sys; assert not {'plotnine', 'matplotlib'} & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
