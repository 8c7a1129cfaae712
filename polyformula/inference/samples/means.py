"""Normal samples: t tests of their means, the F test of variances, and Shapiro and Wilk's test."""

import math

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, RError, departs_from_r
from polyformula.inference.htest import Alternative, HypothesisTest, confidence_bounds, tail_p
from polyformula.inference.samples.reading import read_samples, sample_values, written_as
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction, Positive, Values
from polyformula.models.protocols.factorised import least_squares
from polyformula.models.protocols.model import Model
from polyformula.values.kinds import Floats


@r_function(
    "t.test",
    pairs=False,
    package="stats",
    evaluates=("x", "y"),
    ignores=("na.rm", "equal.var", "alpha"),
)
def t_test(
    x: str | Values,
    y: Values | Data = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: Level = 0.95,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest:
    """The t test of one sample, two samples or pairs. Missing values are dropped.

    Parameters
    ----------
    x, y
        Vectors; or "y ~ group" or "y ~ 1", with `data`.
    var_equal
        Pools the variance of two samples, which otherwise get Welch's test.

    Examples
    --------
    >>> round(t_test("len ~ supp", data=dataset("ToothGrowth")).p_value, 5)
    0.06063
    """
    samples, groups, name, paired = read_samples(
        Caller(), x, y, paired, data, subset, na_action, env
    )
    means, error, df = _moments(samples, var_equal)

    if len(samples) == 2:
        method = "Welch" * (not var_equal) + " Two Sample t-test"  # R leaves the space
        labels = [f"mean in {group}" for group in groups] or ["mean of x", "mean of y"]
        tested = "difference in means" + (" between " + " and ".join(groups) if groups else "")
    elif paired:
        method, labels, tested = "Paired t-test", ["mean difference"], "mean difference"
    else:
        method, labels, tested = "One Sample t-test", ["mean of x"], "mean"
    estimate = means[0] - sum(means[1:])
    t = (estimate - mu) / error
    p = tail_p(special.stdtr(df, t), special.stdtr(df, -t), alternative)
    interval = estimate + error * confidence_bounds(conf_level, df, alternative)
    claim = dict(zip(labels, means)), {tested: mu}, alternative
    return HypothesisTest(
        method, name, {"t": t}, p, {"df": df}, *claim, interval, conf_level, error
    )


@r_function("var.test", pairs=False, package="stats", evaluates=("x", "y"))
def var_test(
    x: str | Values | Model,
    y: Values | Data | Model = None,
    ratio: Positive = 1,
    alternative: Alternative = "two.sided",
    conf_level: Level = 0.95,
    *,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    env: ByName = None,
) -> HypothesisTest[pd.Series]:
    """The F test of the ratio of two variances: of samples, as for `t_test`, or of two fits."""
    if isinstance(x, Model):
        fits, name = (least_squares(x, "x"), least_squares(y, "y")), written_as(Caller(), x=x, y=y)
        if any(fit.weights is not None for fit in fits):
            departs_from_r("The variances allow for the weights, which R ignores.")
        top, bottom = (fit.df_residual for fit in fits)
        estimate = fits[0].dispersion / fits[1].dispersion
    else:
        samples, _, name, _ = read_samples(Caller(), x, y, False, data, subset, na_action, env)
        if len(samples) != 2 or not all(map(np.ptp, samples)):
            raise PolyformulaError("var_test() needs two samples, each with values that differ.")
        top, bottom = (len(each) - 1 for each in samples)
        estimate = float(samples[0].var(ddof=1) / samples[1].var(ddof=1))
    f, alpha = estimate / ratio, 1 - conf_level
    p = tail_p(special.fdtr(top, bottom, f), special.fdtrc(top, bottom, f), alternative)
    tails = {"less": [1, alpha], "greater": [conf_level, 0]}.get(alternative)
    interval = estimate / special.fdtri(top, bottom, tails or [1 - alpha / 2, alpha / 2])
    df, tested = {"num df": top, "denom df": bottom}, "ratio of variances"
    claim = {tested: estimate}, {tested: ratio}, alternative
    method = "F test to compare two variances"
    return HypothesisTest(method, name, {"F": f}, p, df, *claim, interval, conf_level)


def _moments(samples: list[Floats], pooled: bool) -> tuple[list[float], float, float]:
    """The means, the standard error of the mean or the difference, and its degrees of freedom."""
    sizes = [len(each) for each in samples]
    df: float = sum(sizes) - len(sizes)
    if min(sizes) < (1 if pooled else 2) or df < 1:
        raise PolyformulaError("There are not enough observations: a sample needs at least 2.")
    means = [float(each.sum()) / len(each) for each in samples]
    deviations = [each - mean for each, mean in zip(samples, means)]
    squares = [float(each @ each) for each in deviations]
    variances = [
        (sum(squares) / df if pooled else square / (size - 1)) / size
        for square, size in zip(squares, sizes)
    ]
    variance = sum(variances)
    if math.sqrt(variance) <= 10 * math.ulp(1) * max(map(abs, means)):
        raise RError(
            "The data are essentially constant, so there is nothing to test.",
            "data are essentially constant",
        )
    if len(samples) == 2 and not pooled:
        df = 1 / sum((part / variance) ** 2 / (size - 1) for part, size in zip(variances, sizes))
    return means, math.sqrt(variance), df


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
