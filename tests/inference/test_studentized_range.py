import numpy as np
import pytest
from scipy import stats

from polyformula.inference.variance.studentized_range import range_quantile, range_tail


@pytest.mark.parametrize(("means", "df"), [(2, 1), (3, 2), (10, 48), (300, 5), (5, 20000)])
def test_tail_agrees_with_adaptive_integration(means, df):
    q = np.array([7.0, 0.0, 3.0, 1.0])
    expected = stats.studentized_range.sf(q, means, df)
    assert range_tail(q, means, df) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
@pytest.mark.parametrize("df", [1, 4, 100, 10**7])
def test_quantiles(level, df):
    two_means = np.sqrt(2) * stats.t.isf((1 - level) / 2, df)
    assert range_quantile(level, 2, df) == pytest.approx(two_means, rel=1e-8)
    q = np.array([range_quantile(level, 200, df)])
    assert range_tail(q, 200, df) == pytest.approx([1 - level], rel=1e-8)
