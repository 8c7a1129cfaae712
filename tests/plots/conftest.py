import json
from pathlib import Path

import pytest
from matplotlib import pyplot

from polyformula import r

pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def no_open_figures():
    r.graphics_off()
    pyplot.close("all")
    yield
    r.graphics_off()
    r.palette("default")
    pyplot.close("all")


@pytest.fixture(scope="session")
def recorded():
    """What R draws, from tests/tools/record_plots.R."""
    return json.loads(Path(__file__).with_name("recorded.json").read_text())
