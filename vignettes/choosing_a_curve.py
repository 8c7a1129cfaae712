# # A polynomial, a spline or a lasso?
#
# Three ways to fit a curve each have a setting for how flexible it may be: the degree of a
# polynomial, the smoothness of a spline, and the penalty of a lasso. This vignette lets each method
# choose its own setting, and then compares the methods on rows that none of them saw.
#
# ## The data
#
# A signal that rises quickly and then levels off, with noise whose variance is 0.09. No method can
# have a smaller error than that in the long run.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from polyformula import *
from polyformula import r

set_seed(4)
x = r.runif(150, 0, 10)
d = data_frame(x=x, y=3 / (1 + np.exp(6 - 2 * x)) + r.rnorm(150, sd=0.3))

# ## Each method tunes itself
#
# The lasso gets a polynomial of degree 15, and shrinks the terms that it does not need.


def tuned(rows):
    return {
        "polynomial": select_degree("y ~ x", data=rows, max_degree=10).fit,
        "spline": smooth_spline("y ~ x", data=rows),
        "lasso": cv_glmnet("y ~ poly(x, 15)", data=rows),
    }


polynomial, spline, lasso = tuned(d).values()
terms = np.count_nonzero(coef(lasso)) - 1
print(f"degree {polynomial.rank - 1}, {spline.df:.1f} df, {terms} terms")
plot_fit(polynomial, spline, lasso, labels=["polynomial", "spline", "lasso"], interval="none")

# ![The three tuned curves](figures/choosing_a_curve.png)
#
# ## Compare them on held-out rows
#
# The error by which a method chose its setting flatters it, since it was the least of many. So the
# tuning is repeated inside each fold, and the fold's own rows only judge the result.

folds = r.sample(np.arange(150) % 5)
errors = []
for fold in range(5):
    training, held_out = d[folds != fold], d[folds == fold]
    polynomial, spline, lasso = tuned(training).values()
    predictions = {
        "polynomial": predict(polynomial, held_out),
        "spline": predict(spline, held_out).y,
        "lasso": predict(lasso, held_out).iloc[:, 0],
    }
    errors.append({name: np.mean((held_out["y"] - p) ** 2) for name, p in predictions.items()})
rprint(pd.DataFrame(errors).agg(["mean", "sem"]), digits=2)

# The spline has the least error, and the polynomial is within a standard error of it. The lasso is
# last: by default it takes the largest penalty that is nearly as good as the best, which flattens
# the rise. `s="lambda.min"` in `predict` shrinks less.

plt.show()
