import json

import numpy as np
import pytest

from polyformula import PolyformulaError, linest
from tests.tools.record_linest import RECORDING, inputs


@pytest.mark.parametrize("case", json.loads(RECORDING.read_text()))
def test_block_is_libreoffices(case):
    y, x = inputs(*case["model"])
    expected = np.array(case["block"], dtype=float)
    np.testing.assert_allclose(linest(y, x, case["const"], stats=True), expected, rtol=1e-10)
    np.testing.assert_allclose(linest(y, x, case["const"]), expected[0], rtol=1e-10)


def test_collinear_column_is_zero_and_gives_back_its_degree_of_freedom():
    y, x = [1, 4, 2, 5, 9], np.arange(5.0)
    block = linest(y, np.column_stack([x, 2 * x]), stats=True)
    alone = linest(y, x, stats=True)
    assert block[:2, 0].tolist() == [0, 0]
    np.testing.assert_allclose(block[:2, 1:], alone[:2])
    np.testing.assert_allclose(block[2:, :2], alone[2:])


@pytest.mark.parametrize("y, x", [([1, None], [1, 2]), ([1, 2, 3], [1, 2]), (["a"], [1]), ([], [])])
def test_bad_input(y, x):
    with pytest.raises(PolyformulaError):
        linest(y, x)
