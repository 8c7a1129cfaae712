# # Checking a fit
#
# The tests in a summary assume that the errors are independent, equally variable and roughly
# normal, and that the model has the right shape. This vignette checks a model of timber volume, and
# mends it.
#
# ## Look first

import matplotlib.pyplot as plt

from polyformula import *

trees = dataset("trees")
fit = lm("Volume ~ Girth + Height", data=trees)
plot(fit)

# ![Diagnostic panels of the additive model](figures/diagnostics_before.png)
#
# The residuals bend in the first panel, so the shape is wrong. Tree 31 lies beyond a Cook's
# distance of 0.5, so it moves the fit by itself.
#
# ## Then test
#
# RESET looks for a bend, the score test for a variance that grows with the mean, and Shapiro-Wilk
# for residuals that are not normal.

print(resettest(fit))
print(ncvTest(fit))
print(shapiro_test(residuals(fit)))

# Only the bend is clear. These are the rows that matter most, and the overlap of the predictors:

print(summary(influence_measures(fit)))
print(outlierTest(fit))
rprint(vif(fit))

# ## Mend the model
#
# Dropping tree 31 would hide the fault. A trunk is close to a cone, whose volume is a product of
# girth squared and height, and logarithms turn that product into a sum.

logs = lm("log(Volume) ~ log(Girth) + log(Height)", data=trees)
print(resettest(logs))
plot(logs)

# ![Diagnostic panels of the model in logarithms](figures/diagnostics_after.png)
#
# The bend is gone, and the exponents agree with a cone's 2 and 1:

print(linearHypothesis(logs, ["log(Girth) = 2", "log(Height) = 1"]))

# Where unequal variances remain, robust standard errors allow for them:

print(coeftest(logs, vcov=vcovHC))

plt.show()
