"""What we assume of the way in which NumPy keeps its settings for floating-point errors."""

import numpy as np
import pytest

from polyformula import PolyformulaError, r
from polyformula.errors import silently, strictly


@pytest.mark.parametrize("call", [silently, strictly, lambda f: r.do_call(f, [])])
def test_errors_are_ignored_only_during_our_call(call):
    seen = []
    with np.errstate(all="raise"):
        call(lambda: seen.append(np.geterr()))
        assert set(np.geterr().values()) == {"raise"}
    assert set(seen[0].values()) == {"ignore"}


def test_the_users_settings_come_back_after_an_error():
    with np.errstate(all="raise"):
        with pytest.raises(PolyformulaError):
            r.log("text")
        assert set(np.geterr().values()) == {"raise"}
