import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from polyformula import binomial, glm, lm, predict
from polyformula.solver import rows
from polyformula.solver.threads import copied, on_two_cores


def test_two_threads_give_the_very_bits_of_one(monkeypatch):
    x, noise = np.random.default_rng(1).uniform(5, 9, (2, 150_000))
    data = pd.DataFrame({"x": x, "y": x**2 + noise, "g": noise > 7, "b": x + noise > 14})

    def results():
        fit = lm("y ~ x + I(x^2) + g", data, weights="1/x")
        odds = glm("b ~ x", binomial, data)
        return fit.coefficients, fit.residuals, predict(fit, data, True).se_fit, odds.coefficients

    shared = results()
    monkeypatch.setattr(rows, "_SHARED_FROM_ROWS", 10**9)
    for first, second in zip(shared, results()):
        assert first.equals(second)


@pytest.mark.parametrize("length", [0, 7, 400_001])
def test_a_copy_has_every_element_and_shares_no_memory(length):
    vector = np.arange(2.0 * length)[::2]
    copy = copied(vector)
    assert np.array_equal(copy, vector) and not np.shares_memory(copy, vector)


def test_the_second_thread_keeps_numpys_settings_and_reports_its_error():
    both = threading.Barrier(2, timeout=30)

    def work():
        both.wait()
        if threading.current_thread() is not threading.main_thread():
            np.log(np.zeros(1))

    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        on_two_cores(work)


def test_work_is_done_while_python_shuts_down():
    script = (
        "import atexit; from polyformula.solver.threads import on_two_cores\n"
        "atexit.register(on_two_cores, lambda: print('done'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "done\n"
