"""Time fit + summary on a million rows beside the compiled peers. Needs polars-ds and glum.

usage: python -m benchmarks.compiled
"""

import warnings

import polars as pl
from glum import GeneralizedLinearRegressor
from polars_ds import lin_reg_report

from benchmarks.beside_r import median_seconds, row
from benchmarks.workloads import fit_and_summarise, make_frame
from polyformula import binomial, glm, summary


def beside_polars(formula, columns, data):
    frame = pl.from_pandas(data[["y", "x", "z1", "z2", "w"]])
    report = lin_reg_report(*columns, target="y", add_bias=True)
    ours = median_seconds(lambda: fit_and_summarise(formula, data))
    row(f"`{formula}`, beside polars-ds", ours, median_seconds(lambda: frame.select(report)))


def beside_glum(formula, data):
    peer = GeneralizedLinearRegressor(family="binomial", alpha=0, formula=formula, drop_first=True)
    ours = median_seconds(lambda: summary(glm(formula, binomial, data)).coefficients)
    theirs = median_seconds(lambda: peer.fit(data).coef_table(X=data, y=data.b, robust=False))
    row(f"logistic `{formula}`, beside glum", ours, theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Fit | polyformula (ms) | Peer (ms) | Lead |\n|---|--:|--:|--:|")
    data, (x, z1, z2, w) = make_frame(10**6, 0), map(pl.col, ["x", "z1", "z2", "w"])
    beside_polars("y ~ x + z1 + z2 + w", [x, z1, z2, w], data)
    raw = [x, (x**2).alias("a"), (x**3).alias("b"), z1, z2, (z1 * z2).alias("c")]
    beside_polars("y ~ x + I(x^2) + I(x^3) + z1 * z2", raw, data)
    beside_glum("b ~ x + z1 + z2 + g", data.assign(b=(data.y > data.y.median()).astype(int)))
