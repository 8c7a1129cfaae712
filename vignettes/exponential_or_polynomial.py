# # A polynomial, an exponential, or a logarithm
#
# Fuel economy falls with a car's weight, ever more slowly. Three models can bend that way:
#
# | Model | Curve | Errors |
# |---|---|---|
# | `lm` on `poly(wt, 2)` | a parabola | add to `mpg` |
# | `nls` | `a * exp(b * wt)` | add to `mpg` |
# | `lm` of `log(mpg)` | `a * exp(b * wt)` | multiply `mpg` |

import matplotlib.pyplot as plt
import numpy as np

from polyformula import *

mtcars = dataset("mtcars")
parabola = lm("mpg ~ poly(wt, 2)", data=mtcars)
logarithm = lm("log(mpg) ~ wt", data=mtcars)

# `nls` needs a first guess, and the fit to the logarithm gives a good one.

intercept, slope = coef(logarithm)
curve = nls("mpg ~ a * exp(b * wt)", data=mtcars, start={"a": np.exp(intercept), "b": slope})
rprint(coef(summary(curve)), digits=4)
rprint({"a": np.exp(intercept), "b": slope}, digits=4)

# The two exponentials differ, because the logarithm gives more weight to the cars of low `mpg`.
#
# ## Within the data they agree

plot_fit(parabola, curve, logarithm, interval="none", xlim=(1, 8))

# ![The three curves, dotted beyond the data](figures/exponential_or_polynomial.png)
#
# Beyond the data they part. The parabola turns upwards, as if a heavier car saved fuel:

rprint(turning_points(parabola)[["wt", "fitted", "kind", "within_data"]], digits=3)

# ## Compare them on one scale
#
# R-squared and AIC do not compare between `mpg` and `log(mpg)`. The log-likelihood of `mpg` under
# the logarithmic model is that of `log(mpg)`, less the sum of `log(mpg)`.

on_mpg = AIC(logarithm) + 2 * np.log(mtcars["mpg"]).sum()
rprint(data_frame(parabola=AIC(parabola), nls=AIC(curve), logarithm=on_mpg), digits=4)

# The logarithm does best, by too little to rule out the others. Transformed back, it predicts the
# median `mpg` with a spread that shrinks with it, where `nls` predicts the mean with a fixed
# spread.

heavy = data_frame(wt=5)
rprint(np.exp(predict(logarithm, heavy, interval="prediction")), digits=4)
rprint(predict(curve, heavy, interval="prediction"), digits=4)

plt.show()
