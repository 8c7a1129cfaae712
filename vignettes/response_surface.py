# # A complete quadratic in two variables
#
# A reaction's yield is simulated at five temperatures and five reaction times, twice each. The true
# surface curves in both and has no interaction. Can the fit find that out?

import matplotlib.pyplot as plt

from polyformula import *

set_seed(11)
runs = data_frame(temp=rep(seq(150, 190, by=10), each=10), time=rep(seq(20, 60, by=10), 10))
runs["yield"] = (
    85 - 0.02 * (runs["temp"] - 174) ** 2 - 0.015 * (runs["time"] - 43) ** 2 + rnorm(50, sd=1.5)
)

full = lm("yield ~ temp * time + I(temp^2) + I(time^2)", data=runs)
print(summary(full))

# ## Reduce it to its significant terms
#
# `eliminate` drops the weakest term while its F test is not significant. It keeps `temp` for as
# long as `I(temp^2)` or `temp:time` stays, so the result does not depend on where zero is.

reduced = eliminate(full, alpha=0.05)
print(reduced)

# The five terms make 31 models. The hierarchical ones with the lowest BIC agree:

subsets = all_subsets(full, hierarchical=True)
rprint(subsets.sort_values("bic")[["formula", "adj_r_squared", "cp", "bic"]].head(3), digits=4)

# ## Read the surface

print(equation(reduced.fit))
rprint(turning_points(reduced.fit), digits=4)
plot_fit(reduced.fit)

# ![Contours of the fitted yield](figures/response_surface.png)
#
# The simulated optimum, at 174 degrees and 43 minutes, is close to the fitted one.
#
# ## The textbook's arithmetic
#
# The coefficients solve the normal equations. They are here to be seen: `lm` does not solve them
# in this form, which loses digits.

print(normal_equations(reduced.fit))

plt.show()
