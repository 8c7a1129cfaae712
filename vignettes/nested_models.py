# # Comparing nested models with anova
#
# One model is *nested* in another when the larger can fit every curve that the smaller can. An F
# test then asks whether the larger model's extra terms lower the residual sum of squares by more
# than chance would.
#
# ## A line, a parabola and a quintic

import warnings

import matplotlib.pyplot as plt

from polyformula import *

mtcars = dataset("mtcars")
line = lm("mpg ~ hp", data=mtcars)
parabola = lm("mpg ~ poly(hp, 2)", data=mtcars)
quintic = lm("mpg ~ poly(hp, 5)", data=mtcars)
print(anova(line, parabola, quintic))
plot_fit(line, parabola, quintic, interval="none")

# ![Three polynomials in horsepower](figures/nested_models.png)
#
# Each row tests a model against the one above it, using the largest model's residual variance. The
# square is needed, and the next three powers together are not.
#
# ## The terms of one model
#
# With one model, `anova` adds the terms in order, so each test depends on what came before. `Anova`
# tests each term after all the others.

fit = lm("mpg ~ factor(am) + poly(hp, 2) + wt", data=mtcars)
print(anova(fit))
print(Anova(fit))

# The transmission looks decisive when it enters first. Once power and weight are known it adds
# little, because the manual cars here are the light ones.
#
# ## Models that are not nested
#
# No parabola is a logarithm, so an F test between the two has no meaning. R prints one all the
# same. polyformula leaves it blank and warns. Compare such models by AIC, where lower is better.

logarithm = lm("mpg ~ log(hp)", data=mtcars)
with warnings.catch_warnings(record=True, action="always") as caught:
    print(anova(logarithm, parabola))
print(caught[0].message)
rprint(AIC(logarithm, parabola))

plt.show()
