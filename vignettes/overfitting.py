# # Overfitting and extrapolation
#
# A crop's yield rises with fertiliser, and then falls. These plots are simulated from a parabola,
# so the right degree is known to be 2.

import matplotlib.pyplot as plt

from polyformula import *

set_seed(7)
field = data_frame(fert=runif(45, 0, 20))
field["yield"] = 16 + 10 * field["fert"] - 0.42 * field["fert"] ** 2 + rnorm(45, sd=7)

line = lm("yield ~ fert", data=field)
parabola = lm("yield ~ poly(fert, 2)", data=field)
ninth = lm("yield ~ poly(fert, 9)", data=field)
plot_fit(line, parabola, ninth, interval="none", xlim=(-2, 23), ylim=(-10, 110))

# ![Degrees 1, 2 and 9, dotted beyond the data](figures/overfitting_curves.png)
#
# The line misses the rise and fall. Degree 9 follows the noise within the data, and flies off just
# outside them. `predict` warns about a curve more than a tenth of the range beyond its data.
#
# ## Training error always falls
#
# R-squared cannot choose a degree, since it rises with each one. The error on held-out rows can.

choice = select_degree("yield ~ fert", data=field, max_degree=9, folds="loo")
print(choice)
plot(choice)

# ![Training and held-out error by degree](figures/overfitting_errors.png)
#
# ## Powers overlap, until they are centred
#
# Over positive values, `fert` and its square rise together, which inflates the variance of each
# coefficient.

raw = lm("yield ~ fert + I(fert^2)", data=field)
centred = lm("yield ~ I(fert - mean(fert)) + I((fert - mean(fert))^2)", data=field)
rprint(vif(raw))
rprint(vif(centred))

# Centring changes what the coefficients mean, and leaves the curve alone. All three ways of writing
# the parabola give one equation:

for fit in (raw, centred, parabola):
    print(equation(fit))

# ## The best dose

rprint(turning_points(parabola), digits=4)
rprint(slopes(parabola, at=[5, 12, 18]), digits=3)

plt.show()
