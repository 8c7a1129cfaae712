"""The Shapiro-Wilk test."""

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.htest import HypothesisTest
from polyformula.inference.samples.reading import sample_values, written_as
from polyformula.models.arguments import Values


@r_function("shapiro.test", package="stats")
def shapiro_test(x: Values) -> HypothesisTest:
    """The Shapiro-Wilk test of normality, for 3 to 5,000 values. Missing ones are dropped."""
    from scipy.stats import shapiro

    values = sample_values(x, "x")
    values = values[~np.isnan(values)]
    if not 3 <= len(values) <= 5000:
        raise PolyformulaError(
            f"The sample size must be between 3 and 5000, not {len(values)}. Judge a larger sample "
            "with qqnorm()."
        )
    if not np.ptp(values):
        raise PolyformulaError("All the values of x are identical, so there is nothing to test.")
    w, p = map(float, shapiro(values / np.ptp(values)))  # SciPy takes a tiny range for none
    return HypothesisTest("Shapiro-Wilk normality test", written_as(Caller(), x=x), {"W": w}, p)
